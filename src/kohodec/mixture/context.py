"""What the blocks around a block say about it, and the probabilities that follow."""

import numpy as np

from kohodec.mixture.geometry import CELL, LEVELS, TOP_LEVEL, area_of, corner_of
from kohodec.mixture.weights import (
    ABOVE,
    ACTIVITIES,
    FIRST_NEURON,
    GUIDE,
    LAYER_SIZES,
    LEFT,
    LOGIT_BITS,
    SPREAD_CLASSES,
)
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length
from kohodec.native.jit import inline
from kohodec.native.records import Record

# A cell is `density << 16 | depth << 8 | neuron`. Depth is TOP_LEVEL - level, and density is the
# sum of its block's absolute multiples per 4096 samples.
MAX_DENSITY = 0xFFFF
_DENSITY_SHIFTS = np.array([8, 7, 5, 3, 2, 6, 5, 4, 3, 2], np.uint8)
LOGIT_RANGE = 10  # In bits. Logits are clipped to it, so that every competitor can be coded.
MAX_COUPLED = 63  # Larger multiples widen spreads no further.
# How far each class of activity raises spreads. The classes are logarithmic, so it is convex.
RISES = (np.arange(ACTIVITIES) * (np.arange(ACTIVITIES) + 4) >> 4).astype(np.uint8)


def _spread_classes() -> np.ndarray:
    """Sort spreads, less their lowest three bits, into classes a quarter of an octave wide."""
    fractions, octaves = np.frexp(np.arange(1 << 13) + 4)
    return np.minimum(4 * octaves + 8 * fractions - 16, SPREAD_CLASSES - 1).astype(np.uint8)


_SPREAD_CLASSES = _spread_classes()


@inline
def cell_at(plane: Record, y: int, x: int) -> int:
    """Return the cell of a sample. Row and column -1 are empty."""
    return as_int(simd.lane(simd.load(plane.cells, (1 + (y >> 2), 1 + (x >> 2)), 1), 0))


@inline
def level_of(cell: int) -> int:
    return TOP_LEVEL - (cell >> 8 & 0xFF)


@inline
def mark_cells(plane: Record, block: Record, magnitude: int) -> None:
    """Record a coded block, whose absolute multiples sum to `magnitude`, for later blocks."""
    depth = TOP_LEVEL - block.level
    density = min(magnitude << 2 * depth, MAX_DENSITY)
    cell = density << 16 | depth << 8 | FIRST_NEURON[block.layer] + block.winner
    corner = (1 + (block.y >> 2), 1 + (block.x >> 2))
    if block.level == 0:
        simd.store_square(plane.cells, corner, simd.splat(cell, np.uint32, 1))
    elif block.level == 1:
        simd.store_square(plane.cells, corner, simd.splat(cell, np.uint32, 4))
    else:
        for row in range(corner[0], corner[0] + (1 << block.level), 4):
            for column in range(corner[1], corner[1] + (1 << block.level), 4):
                simd.store_square(plane.cells, (row, column), simd.splat(cell, np.uint32, 16))


@inline
def place_block(tile: Record, block: Record, superblock: tuple[int, int], order: int) -> bool:
    """Put a block at a place in a superblock's Z order, and say whether that is in the tile."""
    y, x = corner_of(order)
    block.order, block.y, block.x = order, superblock[0] + y, superblock[1] + x
    return block.y < tile.height and block.x < tile.width


@inline
def survey(tile: Record, block: Record, level: int) -> None:
    """Give a placed block its level, and fill in its step and all that its neighbours tell."""
    plane, y, x, side = tile.planes[np.uint32(tile.plane)], block.y, block.x, CELL << level
    # Each edge is sampled a quarter and three quarters of the way along.
    y1, y3 = min(y + (side >> 2), tile.height - 1), min(y + (3 * side >> 2), tile.height - 1)
    x1, x3 = min(x + (side >> 2), tile.width - 1), min(x + (3 * side >> 2), tile.width - 1)
    left, above = cell_at(plane, y1, x - 1), cell_at(plane, y - 1, x1)
    density = (left >> 16) + (cell_at(plane, y3, x - 1) >> 16)
    density += (above >> 16) + (cell_at(plane, y - 1, x3) >> 16)
    situation = as_int(level_of(left) < level) + as_int(level_of(above) < level)
    block.neighbours[LEFT], block.neighbours[ABOVE] = left & 0xFF, above & 0xFF
    if tile.plane == 0:
        block.layer, block.neighbours[GUIDE] = level, 0
        situation += 3 * (as_int(level_of(left) > level) + as_int(level_of(above) > level))
    else:
        guide = tile.planes[0]
        within = cell_at(guide, y1, x1)
        inner = (within >> 16) + (cell_at(guide, y3, x3) >> 16)
        inner += (cell_at(guide, y1, x3) >> 16) + (cell_at(guide, y3, x1) >> 16)
        density += inner >> 4
        block.layer, block.neighbours[GUIDE] = LEVELS + level, within & 0xFF
        situation += 3 * min(max(level - level_of(within), 0), 2)
    block.level, block.split_situation = level, situation
    # Half octaves, on a scale that suits the densities met around blocks of this layer.
    scaled = (density >> _DENSITY_SHIFTS[np.uint32(block.layer)]) + 2
    block.activity = min(bit_length(scaled * scaled) - 3, ACTIVITIES - 1)
    block.step = _step_of(tile, block)


@inline
def _step_of(tile: Record, block: Record) -> int:
    """Return the step of a block's area, or the least if it covers four."""
    area = area_of(as_int(block.y), as_int(block.x))
    if block.level < TOP_LEVEL:
        return as_int(tile.steps[area])
    return as_int(simd.least(simd.load_square(tile.steps, area, simd.splat(0, np.int16, 4))))


@inline
def winner_odds(weights: Record, block: Record, like: simd.Vector) -> simd.Vector:
    """Return each competitor's odds as int32, in as many lanes as `like` has.

    They are about `2 ** (logit + LOGIT_BITS)`: exact at whole logits, and linear between.
    """
    logits = simd.load_like(weights.activity_logits, (block.layer, block.activity), like)
    for relation in range(3):
        hint = (relation, block.level, block.neighbours[relation])
        logits += simd.load_like(weights.neighbour_logits, hint, like)
    logits = simd.minimum(simd.maximum(logits, 0), (LOGIT_RANGE << LOGIT_BITS) - 1)
    wide = simd.convert(logits, np.int32)
    odds = (wide & (1 << LOGIT_BITS) - 1 | 1 << LOGIT_BITS) << (wide >> LOGIT_BITS)
    return simd.select(simd.lane_numbers(odds) < LAYER_SIZES[block.layer], odds, 0)


@inline
def first_spreads(neuron: Record, activity: int) -> simd.Vector:
    """Return the absolute multiple that each axis expects before any is known."""
    return simd.load_row(neuron.spread, 0) + simd.load_row(neuron.spread, 1) * RISES[activity]


@inline
def widen_spreads(spreads: simd.Vector, neuron: Record, axis: int, magnitude: int) -> simd.Vector:
    """Take in the absolute multiple of one axis."""
    coupling = simd.convert(simd.load_row(neuron.coupling, axis), np.uint16)
    return simd.add_saturated(spreads, coupling * min(magnitude, MAX_COUPLED))


@inline
def spread_class(spread: int) -> int:
    return as_int(_SPREAD_CLASSES[np.uint32(spread >> 3)])
