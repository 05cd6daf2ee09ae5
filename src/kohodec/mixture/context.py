"""What the blocks around a block say about it, and the probabilities that follow."""

import numpy as np

from kohodec.entropy.rans import TOTAL
from kohodec.mixture.geometry import CELL, LEVELS, STEP_AREA, TOP_LEVEL, corner_of
from kohodec.mixture.weights import (
    ABOVE,
    ACTIVITIES,
    FIRST_NEURON,
    GUIDE,
    LAYER_SIZES,
    LEFT,
    LOGIT_BITS,
    MAX_COMPETITORS,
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
LOGIT_RANGE = 16  # In bits: logits are clipped to 0..LOGIT_RANGE.
MAX_COUPLED = 63  # Larger multiples widen spreads no further.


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
    row, column = np.uint32(block.y // STEP_AREA), np.uint32(block.x // STEP_AREA)
    if block.level < TOP_LEVEL:
        return as_int(tile.steps[row, column])
    return as_int(
        simd.least(simd.load_square(tile.steps, (row, column), simd.splat(0, np.int16, 4)))
    )


@inline
def winner_logits(weights: Record, block: Record) -> simd.Vector:
    """Return each competitor's base-2 logit, from 0 to LOGIT_RANGE, as int16 lanes."""
    logits = simd.load_row(weights.activity_logits, (block.layer, block.activity))
    for relation in range(3):
        hint = (relation, block.level, block.neighbours[relation])
        logits += simd.load_row(weights.neighbour_logits, hint)
    return simd.minimum(simd.maximum(logits, 0), (LOGIT_RANGE << LOGIT_BITS) - 1)


@inline
def winner_odds(logits: simd.Vector, layer: int) -> simd.Vector:
    """Return about `2 ** (logit + LOGIT_BITS)`, exact at whole logits and linear between."""
    wide = simd.convert(logits, np.int32)
    odds = (wide & (1 << LOGIT_BITS) - 1 | 1 << LOGIT_BITS) << (wide >> LOGIT_BITS)
    return simd.select(simd.lane_numbers(odds) < LAYER_SIZES[layer], odds, 0)


@inline
def winner_table(weights: Record, block: Record) -> simd.Vector:
    """Return the probability table of a block's winner."""
    running = simd.running_total(winner_odds(winner_logits(weights, block), block.layer))
    whole = simd.lane(running, MAX_COMPETITORS - 1)
    # Sixteen bits of the sums are kept, so that scaling them fits 32.
    spare = max(bit_length(whole) - 16, 0)
    scale = np.uint32(TOTAL - MAX_COMPETITORS << 16) // np.uint32(whole >> spare)
    shares = simd.reinterpret(running >> spare, np.uint32) * scale >> 16
    numbers = simd.lane_numbers(shares)
    ends = simd.select(numbers < LAYER_SIZES[block.layer] - 1, shares + numbers + 1, TOTAL)
    return simd.convert(ends, np.uint16)


@inline
def first_spreads(neuron: Record, activity: int) -> simd.Vector:
    """Return the absolute multiple that each axis expects before any is known."""
    return simd.load_row(neuron.spread, 0) + simd.load_row(neuron.spread, 1) * activity


@inline
def widen_spreads(spreads: simd.Vector, neuron: Record, axis: int, magnitude: int) -> simd.Vector:
    """Take in the absolute multiple of one axis."""
    coupling = simd.convert(simd.load_row(neuron.coupling, axis), np.uint16)
    return simd.add_saturated(spreads, coupling * min(magnitude, MAX_COUPLED))


@inline
def spread_class(spread: int) -> int:
    """Sort a spread into classes a quarter of an octave wide."""
    raised = spread + 32
    octave = bit_length(raised) - 3
    return min(4 * octave + (raised >> octave) - 16, SPREAD_CLASSES - 1)
