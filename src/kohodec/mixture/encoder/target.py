"""What a block's neurons must match: its source, less the mean and guide's part, in units."""

import numpy as np

from kohodec.mixture.border import guided_part
from kohodec.mixture.geometry import (
    CELL,
    LARGE_INPUTS,
    LEVELS,
    SMALL_INPUTS,
    SUPERBLOCK,
    UNITS,
    unit_shift,
)
from kohodec.mixture.lanes import clip, round_to_samples
from kohodec.mixture.rebuild import STRIP, UNIT_LIMIT, interpolation
from kohodec.mixture.workspace import SIDE, TOP
from kohodec.native import simd
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record


def _reducing_weights() -> np.ndarray:
    weights = np.zeros((LEVELS, SUPERBLOCK, UNITS), np.float32)
    for level in range(2, LEVELS):
        weights[level, : CELL << level] = interpolation(CELL << level) * UNITS / (CELL << level)
    return weights


_REDUCE = _reducing_weights()
_STRIP_UNITS = UNITS * STRIP
# Each weight of a sample's row, once for every column of a strip; and of its column, for every row.
_each_for_a_strip = simd.shuffler(np.repeat(np.arange(UNITS), STRIP))
_each_for_a_row = simd.shuffler(np.repeat(np.arange(UNITS), UNITS))
_eight_times = simd.shuffler(lambda lanes: np.tile(np.arange(lanes), UNITS))
_by_column = simd.shuffler(np.arange(UNITS * STRIP).reshape(UNITS, STRIP).T.ravel())


@inline
def _less_known(
    values: simd.Vector, guide: simd.Vector, block: Record, guided: bool
) -> simd.Vector:
    values -= block.mean
    if guided:
        values -= guided_part(guide, block)
    return values


@inline
def _reduce(search: Record, tile: Record, node: Record) -> None:
    """Reduce a large block down and then across, and weigh the detail that this loses."""
    block, guided = node.block, tile.plane > 0
    source, guide = search.sources[np.uint32(tile.plane)], tile.planes[0].samples
    level, top, left = block.level, TOP + block.y, SIDE + block.x
    energy, units = simd.splat(0, np.float32, STRIP), simd.splat(0, np.float32, LARGE_INPUTS)
    for strip in range(0, CELL << level, STRIP):
        rows = simd.splat(0, np.float32, _STRIP_UNITS)
        for y in range(CELL << level):
            at = (top + y, left + strip)
            line = _less_known(
                simd.load(source, at, STRIP), simd.load(guide, at, STRIP), block, guided
            )
            values, weights = simd.convert(line, np.float32), simd.load(_REDUCE, (level, y), UNITS)
            energy = simd.multiply_add(values, values, energy)
            rows = simd.multiply_add(
                _eight_times(values, values), _each_for_a_strip(weights, weights), rows
            )
        simd.store(search.columns, 0, _by_column(rows, rows))
        for x in range(STRIP):
            column = simd.load(search.columns, x * UNITS, UNITS)
            weights = simd.load(_REDUCE, (level, strip + x), UNITS)
            units = simd.multiply_add(
                _each_for_a_row(column, column), _eight_times(weights, weights), units
            )
    excess = units - clip(units, UNIT_LIMIT)
    kept = simd.total(units * units - excess * excess) * (1 << 2 * unit_shift(level))
    lost = max(simd.total(energy) - kept, 0)
    node.detail = lost * search.error_weight / (block.step * block.step)
    simd.store(node.target, 0, round_to_samples(units, UNIT_LIMIT))


@inline
def _copy(search: Record, tile: Record, node: Record, like: simd.Vector) -> None:
    corner = (TOP + node.block.y, SIDE + node.block.x)
    values = simd.load_square(search.sources[np.uint32(tile.plane)], corner, like)
    guide = simd.load_square(tile.planes[0].samples, corner, like)
    simd.store(node.target, 0, _less_known(values, guide, node.block, tile.plane > 0))
    node.detail = 0


@routine
def take_target(search: Record, tile: Record, node: Record) -> None:
    """Fill in the target and the detail of a node that has its border."""
    if node.block.level == 0:
        _copy(search, tile, node, simd.splat(0, np.int16, SMALL_INPUTS))
    elif node.block.level == 1:
        _copy(search, tile, node, simd.splat(0, np.int16, LARGE_INPUTS))
    else:
        _reduce(search, tile, node)
