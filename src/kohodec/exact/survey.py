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


def new_patterns(sheet: Sheet) -> NDArray[np.int32]:
    """Count each block's pixels that neither repeat a neighbour nor an earlier pattern."""
    counts = np.zeros(sheet.grid, np.int32)
    seen = np.zeros(1 << min(sheet.padded.size.bit_length(), 18), np.uint32)
    _count_new(sheet.padded, seen, counts)
    return counts


def recorded_blocks(new: NDArray[np.int32]) -> Blocks:
    return (new > _BUSY) & (mean_around(new) > _BUSY_AROUND)


def mean_around(values: NDArray[Any]) -> NDArray[np.float64]:
    """Average each block with its eight neighbours."""
    padded = np.pad(values.astype(np.float64), 1, "edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9


@kernel
def _count_new(
    padded: NDArray[np.uint32], seen: NDArray[np.uint32], counts: NDArray[np.int32]
) -> None:
    for y in range(TOP_MARGIN, padded.shape[0]):
        for span in range(counts.shape[1]):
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
                key = simd.lane(keys, lowest_bit(busy))
                slot = np.uint64(key >> 33 - bit_length(seen.size))
                counts[(y - TOP_MARGIN) // BLOCK, span] += seen[slot] != key
                seen[slot] = key
                busy &= busy - 1
