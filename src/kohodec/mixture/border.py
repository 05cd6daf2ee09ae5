"""The decoded samples around a block, which its neurons predict it from.

A border is two lines deep. It runs along the top from the corner, and down the left, in units. A
unit of several samples is the mean of two, a quarter and three quarters of the way along it. For
each distance from the corner come the far and near line above, then those to the left.
"""

import numpy as np

from kohodec.mixture.geometry import CELL, CODED_EARLIER, UNITS, unit_shift
from kohodec.mixture.lanes import clip
from kohodec.mixture.weights import LARGE_BORDER, SMALL_BORDER
from kohodec.mixture.workspace import SAMPLE_LIMIT, SIDE, TOP
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length
from kohodec.native.jit import inline
from kohodec.native.records import Record

SLOPE_BITS = 14
_LEFT_UNITS = LARGE_BORDER // 4

_DISTANCE, _ROLE = np.divmod(np.arange(64), 4)
# For level 0 and for the others: the values that touch the block, and those that are read.
_TOUCHING = np.array(
    [
        (_ROLE == 1) & (_DISTANCE >= 1) & (side >= _DISTANCE) | (_ROLE == 3) & (side > _DISTANCE)
        for side in (CELL, UNITS)
    ],
    np.int16,
)
_READ = -(np.arange(64) < [[SMALL_BORDER], [LARGE_BORDER]]).astype(np.int16)


@inline
def _middle(first: simd.Vector, second: simd.Vector) -> simd.Vector:
    return first + second + 1 >> 1


@inline
def _line_above(samples: np.ndarray, row: int, column: int, shift: int) -> simd.Vector:
    """Return 16 units of one row, from the corner on."""
    start = (row, column - (1 << shift))
    if shift == 0:
        return simd.load(samples, start, 16)
    if shift == 1:
        twos = simd.load(samples, start, 32)
        return _middle(simd.take(twos, 0, 16, 2), simd.take(twos, 1, 16, 2))
    if shift == 2:
        fours = simd.load(samples, start, 64)
        return _middle(simd.take(fours, 1, 16, 4), simd.take(fours, 3, 16, 4))
    eights = simd.load(samples, start, 128)
    return _middle(simd.take(eights, 2, 16, 8), simd.take(eights, 6, 16, 8))


@inline
def _pairs_to_the_left(samples: np.ndarray, row: int, column: int, stride: int) -> simd.Vector:
    pairs = simd.splat(0, np.int32, 16)
    for i in range(_LEFT_UNITS):
        pair = simd.reinterpret(simd.load(samples, (row + i * stride, column - 2), 2), np.int32)
        pairs = simd.with_lane(pairs, i, simd.lane(pair, 0))
    return simd.reinterpret(pairs, np.int16)


@inline
def _lines_to_the_left(samples: np.ndarray, row: int, column: int, shift: int) -> simd.Vector:
    """Return the units of both columns, far and near in turn."""
    if shift == 0:
        return _pairs_to_the_left(samples, row, column, as_int(1))
    unit = 1 << shift
    first = _pairs_to_the_left(samples, row + (unit >> 2), column, unit)
    return _middle(first, _pairs_to_the_left(samples, row + (3 * unit >> 2), column, unit))


@inline
def _repeat_after(pairs: simd.Vector, last: int) -> simd.Vector:
    return simd.select(simd.lane_numbers(pairs) <= last, pairs, simd.lane(pairs, last))


@inline
def _near_value_twice(pairs: simd.Vector, index: int) -> simd.Vector:
    near = simd.lane(pairs, index) >> 16
    return simd.reinterpret(simd.splat(near, np.int16, 32), np.int32)


@inline
def _read_border(tile: Record, samples: np.ndarray, block: Record) -> tuple[simd.Vector, int]:
    """Return a block's border less its mean, and the mean. Units not yet coded repeat the last."""
    shift, large = unit_shift(block.level), min(block.level, 1)
    row, column, side = TOP + block.y, SIDE + block.x, CELL << large
    far, near = (
        _line_above(samples, row - 2, column, shift),
        _line_above(samples, row - 1, column, shift),
    )
    above = simd.reinterpret(simd.interleave(far, near), np.int32)
    left = simd.reinterpret(_lines_to_the_left(samples, row, column, shift), np.int32)

    earlier = simd.load(CODED_EARLIER, (block.level, block.order), 2)
    units_above = min(side << simd.lane(earlier, 0), tile.width - block.x >> shift, 15)
    units_left = min(side << simd.lane(earlier, 1), tile.height - block.y >> shift, _LEFT_UNITS)
    above, left = _repeat_after(above, units_above), _repeat_after(left, units_left - 1)
    if block.x == 0:
        left = _near_value_twice(above, as_int(1)) if block.y else simd.splat_like(0, left)
        above = simd.select(simd.lane_numbers(above) == 0, left, above)
    if block.y == 0:
        above = _near_value_twice(left, as_int(0))

    border = simd.reinterpret(simd.interleave(above, left), np.int16)
    mean = simd.total(simd.dot_pairs(border, simd.load(_TOUCHING, large, 64))) + side >> 3 + large
    return border - mean & simd.load(_READ, large, 64), mean


@inline
def _slope(guide: simd.Vector, border: simd.Vector, step: int) -> int:
    """Fit a border to the guide's, and shrink the slope by how well it fits and how sure it is."""
    guide, border = guide >> 2, border >> 2  # So that the sums fit 31 bits.
    cross = as_int(simd.total(simd.dot_pairs(guide, border)))
    guide_energy = as_int(simd.total(simd.dot_pairs(guide, guide)))
    energy = as_int(simd.total(simd.dot_pairs(border, border)))
    # Sizes only, and cut to 15 bits' worth of the largest, so that divisions are short.
    size = np.uint64(abs(cross))
    doubt = np.uint64(guide_energy + (step * step >> 2) + 1)
    slope = (size << np.uint64(SLOPE_BITS)) // doubt
    spare = max(bit_length(guide_energy * energy) - 50, 0)
    fit = np.uint64(cross * cross >> spare << 12) // np.uint64((guide_energy * energy >> spare) + 1)
    shrunk = min(as_int(slope * fit) >> 12, (2 << SLOPE_BITS) - 1)
    return shrunk if cross > 0 else -shrunk


@inline
def guided_part(guide_samples: simd.Vector, block: Record) -> simd.Vector:
    """Return what the guide's samples, or its border, predict of a later plane's."""
    return _scale_by_slope(guide_samples - block.guide_mean, block.slope)


@inline
def _scale_by_slope(differences: simd.Vector, slope: int) -> simd.Vector:
    """The result is limited, so that any difference less this still fits 16 bits."""
    return clip(simd.multiply_high(differences << 1, slope), SAMPLE_LIMIT) << 1


@inline
def take_border(tile: Record, block: Record) -> None:
    """Fill in a surveyed block's border, mean and, in later planes, its slope on the guide."""
    border, block.mean = _read_border(tile, tile.planes[np.uint32(tile.plane)].samples, block)
    if tile.plane > 0:
        guide, block.guide_mean = _read_border(tile, tile.planes[0].samples, block)
        block.slope = _slope(guide, border, block.step)
        border -= _scale_by_slope(guide, block.slope)
    simd.store(block.border, 0, border)
