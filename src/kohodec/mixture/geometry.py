"""The sizes of tiles, blocks and cells, and the order in which blocks are coded."""

import numpy as np

from kohodec.native.bits import lowest_bit
from kohodec.native.jit import inline

MAX_SIDE = 768  # Of a tile.
CELL = 4  # The side of the smallest block.
LEVELS = 5  # A block of level L has a side of CELL << L.
TOP_LEVEL = LEVELS - 1
SUPERBLOCK = CELL << TOP_LEVEL
SUPERBLOCK_CELLS = 1 << 2 * TOP_LEVEL
STEP_AREA = 32  # The side of the squares that may each have their own step.

# A neuron sees a block as 8x8 units (4x4 at level 0), so larger blocks are reduced first.
UNITS = 8
SMALL_INPUTS = CELL * CELL
LARGE_INPUTS = UNITS * UNITS

_ORDER = np.arange(SUPERBLOCK_CELLS)
_COLUMN = sum((_ORDER >> 2 * bit & 1) << bit for bit in range(TOP_LEVEL))
_ROW = sum((_ORDER >> 2 * bit + 1 & 1) << bit for bit in range(TOP_LEVEL))
_CORNERS = (np.stack([_ROW, _COLUMN], axis=1) * CELL).astype(np.uint8)


def _neighbours_coded_earlier() -> np.ndarray:
    """For each level and first cell: is the block above-right coded? And the one below-left?"""
    side = SUPERBLOCK // CELL
    # The order of the cells around a superblock: -1 for earlier superblocks, and the end for later.
    order = np.full((2 * side + 1, 2 * side + 1), SUPERBLOCK_CELLS)
    order[0], order[: side + 1, 0] = -1, -1
    order[1 + _ROW, 1 + _COLUMN] = _ORDER
    earlier = [
        [order[_ROW, 1 + _COLUMN + cells] < _ORDER, order[1 + _ROW + cells, _COLUMN] < _ORDER]
        for cells in 1 << np.arange(LEVELS)
    ]
    return np.ascontiguousarray(np.transpose(earlier, (0, 2, 1)), np.uint8)


CODED_EARLIER = _neighbours_coded_earlier()


@inline
def corner_of(order: int) -> tuple[int, int]:
    """Return where in its superblock the cell with this place in the Z order lies."""
    return _CORNERS[order, 0] + 0, _CORNERS[order, 1] + 0


@inline
def area_of(y: int, x: int) -> tuple[np.uint32, np.uint32]:
    return np.uint32(y // STEP_AREA), np.uint32(x // STEP_AREA)


@inline
def largest_level_at(order: int) -> int:
    """Return the level of the largest block that starts at this place in the Z order."""
    return lowest_bit(order | SUPERBLOCK_CELLS) >> 1


@inline
def unit_shift(level: int) -> int:
    """Return log2 of the side of a unit, in samples."""
    return max(level - 1, 0)


@inline
def round_up(value: int, multiple: int) -> int:
    """Round up to a multiple of a power of two."""
    return value + multiple - 1 & -multiple
