"""From a block's winner and multiples to its samples. Encoder and decoder both do it here."""

import numpy as np

from kohodec.mixture.border import guided_part
from kohodec.mixture.geometry import CELL, LARGE_INPUTS, LEVELS, SUPERBLOCK, UNITS, unit_shift
from kohodec.mixture.lanes import clip, repeat_pair, saturate, weigh
from kohodec.mixture.weights import WEIGHT_BITS
from kohodec.mixture.workspace import SAMPLE_LIMIT, SIDE, TOP
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record

UNIT_LIMIT = 14336  # Stretching one way overshoots by up to 2.27 times, and must fit 16 bits.
STRIP = 16  # Large blocks are resampled this many columns at a time.
_STRIP_PAIRS = 2 * STRIP


def interpolation(side: int) -> np.ndarray:
    """Return the `(side, 8)` matrix that stretches 8 values, keeping their cosine series."""
    frequencies = np.arange(UNITS)
    fine, coarse = (
        np.cos(np.pi * np.outer(np.arange(n) + 0.5, frequencies) / n) for n in (side, UNITS)
    )
    return fine * np.where(frequencies, 2, 1) / UNITS @ coarse.T


def _stretching_weights() -> np.ndarray:
    weights = np.zeros((LEVELS, SUPERBLOCK, UNITS), np.int16)
    for level in range(2, LEVELS):
        weights[level, : CELL << level] = np.rint(interpolation(CELL << level) * (1 << WEIGHT_BITS))
    return weights


_DOWN = _stretching_weights()
_ACROSS = np.ascontiguousarray(_DOWN.reshape(LEVELS, SUPERBLOCK, UNITS // 2, 2).swapaxes(1, 2))


@inline
def unweighted(sums: simd.Vector) -> simd.Vector:
    """Round the weights' fractional bits away."""
    return sums + (1 << WEIGHT_BITS - 1) >> WEIGHT_BITS


@inline
def predict(neuron: Record, block: Record) -> simd.Vector:
    """Return a neuron's codeword for a block, with the weights' fractional bits."""
    return weigh(neuron.predictor, block.border, len(neuron.predictor))


@inline
def _stretch_pair_of_rows(tile: Record, level: int, row: int, x: int) -> simd.Vector:
    """Stretch two rows of units across one strip, and interleave them."""
    upper = lower = simd.splat(0, np.int32, STRIP)
    for pair in range(UNITS // 2):
        weights = simd.load(_ACROSS, (level, pair, x), _STRIP_PAIRS)
        upper += simd.dot_pairs(weights, repeat_pair(tile.units, row * UNITS + 2 * pair, upper))
        lower += simd.dot_pairs(
            weights, repeat_pair(tile.units, (row + 1) * UNITS + 2 * pair, upper)
        )
    return simd.reinterpret(unweighted(upper) & 0xFFFF | unweighted(lower) << 16, np.int16)


@inline
def _to_samples(
    values: simd.Vector, guide: simd.Vector, block: Record, guided: bool
) -> simd.Vector:
    """Add back the guide's part and the mean."""
    if guided:
        values = simd.add_saturated(values, guided_part(guide, block))
    return clip(simd.add_saturated(values, block.mean), SAMPLE_LIMIT)


@routine
def _stretch(tile: Record, block: Record) -> None:
    """Stretch `tile.units` to a large block's size, across and then down, into the plane."""
    samples, guide = tile.planes[np.uint32(tile.plane)].samples, tile.planes[0].samples
    level, top, left, guided = block.level, TOP + block.y, SIDE + block.x, tile.plane > 0
    for x in range(0, CELL << level, STRIP):
        rows = (
            _stretch_pair_of_rows(tile, level, as_int(0), x),
            _stretch_pair_of_rows(tile, level, as_int(2), x),
            _stretch_pair_of_rows(tile, level, as_int(4), x),
            _stretch_pair_of_rows(tile, level, as_int(6), x),
        )
        for y in range(CELL << level):
            sums = simd.splat(0, np.int32, STRIP)
            for pair in range(UNITS // 2):
                sums += simd.dot_pairs(rows[pair], repeat_pair(_DOWN, (level, y, 2 * pair), sums))
            at, values = (top + y, left + x), saturate(unweighted(sums))
            simd.store(samples, at, _to_samples(values, simd.load(guide, at, STRIP), block, guided))


@inline
def rebuild_with(neuron: Record, tile: Record, block: Record) -> None:
    """Write a block's samples, given its border and its winner's weights."""
    mend = weigh(neuron.axes, block.multiples, block.count + 1 >> 1) >> unit_shift(block.level)
    units = saturate(unweighted(predict(neuron, block) + mend * block.step))
    if simd.lane_count(units) == LARGE_INPUTS and block.level > 1:
        simd.store(tile.units, 0, clip(units, UNIT_LIMIT))
        _stretch(tile, block)
    else:
        corner = (TOP + block.y, SIDE + block.x)
        guide = simd.load_square(tile.planes[0].samples, corner, units)
        samples = _to_samples(units, guide, block, tile.plane > 0)
        simd.store_square(tile.planes[np.uint32(tile.plane)].samples, corner, samples)
