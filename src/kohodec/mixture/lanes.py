"""Vector steps that several of the codec's stages share."""

import numpy as np

from kohodec.native import simd
from kohodec.native.jit import inline

_evens = simd.shuffler(lambda lanes: range(0, lanes, 2))
_odds = simd.shuffler(lambda lanes: range(1, lanes, 2))


@inline
def pair_sums(values: simd.Vector) -> simd.Vector:
    return _evens(values, values) + _odds(values, values)


@inline
def clip(values: simd.Vector, limit: int) -> simd.Vector:
    return simd.minimum(simd.maximum(values, -limit), limit)


@inline
def saturate(values: simd.Vector) -> simd.Vector:
    """Narrow to int16, giving the nearest value to those that do not fit."""
    return simd.convert(simd.minimum(simd.maximum(values, -0x8000), 0x7FFF), np.int16)


@inline
def round_to_samples(values: simd.Vector, limit: int) -> simd.Vector:
    """Round floats to int16, within plus and minus a limit."""
    return simd.convert(
        simd.convert(clip(values, limit) + (limit + 0.5), np.int32) - limit, np.int16
    )


@inline
def repeat_pair(values: np.ndarray, index: int | tuple[int, ...], like: simd.Vector) -> simd.Vector:
    """Return two neighbouring int16 values, repeated to fill as many bits as the int32 `like`."""
    pair = simd.lane(simd.reinterpret(simd.load(values, index, 2), np.int32), 0)
    return simd.reinterpret(simd.splat_like(pair, like), np.int16)


@inline
def weigh(matrix: np.ndarray, inputs: np.ndarray, pairs: int) -> simd.Vector:
    """Return `inputs @ matrix` as int32, over the first `pairs` of a matrix's paired rows."""
    sums = simd.splat_like(0, simd.reinterpret(simd.load_row(matrix, 0), np.int32))
    for i in range(pairs):
        sums += simd.dot_pairs(simd.load_row(matrix, i), repeat_pair(inputs, 2 * i, sums))
    return sums
