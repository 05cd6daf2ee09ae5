"""The step of each 32x32 area of a tile: the tile's own, moved by quarters of an octave."""

import numpy as np

from kohodec.entropy.rans import Coder, code_symbol
from kohodec.entropy.tables import table_from_counts
from kohodec.mixture.geometry import STEP_AREA, SUPERBLOCK, round_up
from kohodec.mixture.weights import TAP_BITS
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import inline
from kohodec.native.records import Record

MIN_STEP = 4
MAX_STEP = 16383
STEP_INDICES = 32
PLAIN_STEP = STEP_INDICES // 2  # The index that leaves the tile's step as it is.

_QUARTER_OCTAVES = np.array([256, 304, 362, 431])
_CHANGES = np.minimum(np.arange(STEP_INDICES), STEP_INDICES - np.arange(STEP_INDICES))
_CHANGE_TABLE = table_from_counts(
    np.array([1500, 600, 160, 50, 20, 8, 4, 2])[np.minimum(_CHANGES, 7)]
)


@inline
def code_steps(coder: Coder, tile: Record, step: int, varies: bool) -> Coder:
    """Code `tile.step_indices`, if the step varies, and fill in the steps and their scales."""
    indices = tile.step_indices
    for row in range(round_up(tile.height, SUPERBLOCK) // STEP_AREA):
        for column in range(round_up(tile.width, SUPERBLOCK) // STEP_AREA):
            left = above = as_int(PLAIN_STEP)
            if column:
                left = above = as_int(indices[row, column - 1])
            if row:
                above = as_int(indices[row - 1, column])
            index = left + above + 1 >> 1 if column else above
            if varies and row * STEP_AREA < tile.height and column * STEP_AREA < tile.width:
                change = indices[row, column] - index & STEP_INDICES - 1
                coder, change = code_symbol(
                    coder, simd.load(_CHANGE_TABLE, 0, STEP_INDICES), change
                )
                index = index + change & STEP_INDICES - 1
            indices[row, column] = index
            scaled = step * _QUARTER_OCTAVES[index & 3] << (index >> 2) >> 8 + PLAIN_STEP // 4
            area_step = min(max(scaled, MIN_STEP), MAX_STEP)
            tile.steps[row, column] = area_step
            tile.tap_scales[row, column] = min((1 << 14 + TAP_BITS) // area_step, 0x7FFF)
    return coder
