"""Repaints a sheet with the colours of a codebook.

A colour always gets the same new colour, so whatever repeated exactly still does.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.exact.sheet import BLOCK, Blocks, Sheet, pixels_of
from kohodec.graphics.codebook import Tally, nearest_colours


class Painting(NamedTuple):
    sheet: Sheet
    errors: NDArray[np.float64]  # The sum of squares for each block.


class Runs:
    """A sheet as runs of one colour, which are some ten times fewer than its pixels."""

    def __init__(self, sheet: Sheet, marks: NDArray[np.uint16], photos: Blocks) -> None:
        """`marks` are the sheet's new patterns. The pixels of `photos` are not kept."""
        self._sheet = sheet
        pixels = sheet.pixels
        starts = np.empty(pixels.shape, np.bool_)
        np.not_equal(pixels[:, 1:], pixels[:, :-1], starts[:, 1:])
        if photos.any():
            starts &= pixels_of(~photos, *pixels.shape)
        starts[:, ::BLOCK] = True  # So that each run lies in one block.
        places = np.flatnonzero(starts)
        rows, columns = np.divmod(places, pixels.shape[1])
        self._lengths = np.diff(places, append=pixels.size)
        self._colours = pixels[rows, columns]
        self._blocks = rows // BLOCK * sheet.grid[1] + columns // BLOCK
        self._is_new = marks[rows, columns // BLOCK] >> columns % BLOCK & 1

    def repainted(self, price: float, left_out: Blocks) -> Painting:
        """Fit a codebook to all blocks that are not `left_out`, and repaint them."""
        sheet, chosen = self._sheet, ~left_out.reshape(-1)[self._blocks]
        distinct, which = np.unique(self._colours[chosen], return_inverse=True)
        shifts = sheet.depth * np.arange(sheet.bands, dtype=np.uint32)
        tally = Tally(
            (distinct[:, None] >> shifts & (1 << sheet.depth) - 1).astype(np.float32),
            np.bincount(which, self._lengths[chosen]).astype(np.float32),
            np.bincount(which, self._is_new[chosen]).astype(np.float32),
        )
        nearest = nearest_colours(tally, price)
        colours = self._colours.copy()
        colours[chosen] = np.bitwise_or.reduce(nearest.astype(np.uint32) << shifts, 1)[which]
        painted = sheet._replace(padded=np.zeros_like(sheet.padded))
        painted.pixels[...] = colours.repeat(self._lengths).reshape(sheet.pixels.shape)
        errors = np.square(nearest - tally.colours).sum(1)[which] * self._lengths[chosen]
        by_block = np.bincount(self._blocks[chosen], errors, left_out.size)
        return Painting(painted, by_block.astype(np.float64).reshape(left_out.shape))
