"""Tells drawn content, which repeats itself exactly, from recorded content, which does not."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.exact.decisions import GOLDEN
from kohodec.exact.sheet import BLOCK, MARGIN, TOP_MARGIN, Blocks, Sheet
from kohodec.native import simd
from kohodec.native.bits import bit_length, lowest_bit
from kohodec.native.jit import kernel

# Photos have 150 to 250 new patterns in a block, and text that is seen for the first time has
# up to 150. A lone busy block, such as an icon, is left with its surroundings.
_BUSY, _BUSY_AROUND = 160, 128
_LEAST_RECORDED = 0.04  # A smaller share of the blocks does not pay for a second layer.


def new_patterns(sheet: Sheet) -> NDArray[np.uint16]:
    """Mark the pixels that repeat neither a neighbour nor an earlier pattern, 16 to a number."""
    marks = np.zeros((sheet.grid[0] * BLOCK, sheet.grid[1]), np.uint16)
    seen = np.zeros(1 << min(sheet.padded.size.bit_length(), 18), np.uint32)
    _mark_new(sheet.padded, seen, marks)
    return marks


def per_block(marks: NDArray[np.uint16]) -> NDArray[np.int32]:
    return np.bitwise_count(marks).reshape(-1, BLOCK, marks.shape[1]).sum(1, np.int32)


def recorded_blocks(marks: NDArray[np.uint16]) -> Blocks:
    new = per_block(marks)
    return (new > _BUSY) & (mean_around(new) > _BUSY_AROUND)


def is_mixed(recorded: Blocks) -> bool:
    return bool(recorded.mean() > _LEAST_RECORDED)


def mean_around(values: NDArray[Any]) -> NDArray[np.float64]:
    """Average each block with its eight neighbours."""
    padded = np.pad(values.astype(np.float64), 1, "edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9


@kernel
def _mark_new(
    padded: NDArray[np.uint32], seen: NDArray[np.uint32], marks: NDArray[np.uint16]
) -> None:
    for y in range(TOP_MARGIN, padded.shape[0]):
        for span in range(marks.shape[1]):
            x = MARGIN + span * BLOCK
            here = simd.load(padded, (y, x), BLOCK)
            west, north = simd.load(padded, (y, x - 1), BLOCK), simd.load(padded, (y - 1, x), BLOCK)
            busy = simd.mask_bits((here != west) & (here != north))
            if not busy:
                continue
            keys = here
            for down, right in ((0, -1), (0, -2), (-1, -1), (-1, 0), (-1, 1), (-2, 0)):
                keys *= GOLDEN
                keys = (keys ^ keys >> 15) + simd.load(padded, (y + down, x + right), BLOCK)
            keys *= GOLDEN
            while busy:
                lane = lowest_bit(busy)
                key = simd.lane(keys, lane)
                slot = np.uint64(key >> 33 - bit_length(seen.size))
                marks[y - TOP_MARGIN, span] |= (seen[slot] != key) << lane
                seen[slot] = key
                busy &= busy - 1
