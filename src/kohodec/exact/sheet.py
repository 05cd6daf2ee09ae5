"""A tile as one 32-bit colour for each pixel, with margins of zeros above and at the sides."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.native.jit import kernel

COLOUR_BITS = 32
BLOCK = 16
MARGIN = 16
TOP_MARGIN = 8

Planes = NDArray[np.uint16]  # By band, row and column.
Blocks = NDArray[np.bool_]  # A flag for each block.


class Sheet(NamedTuple):
    """Band `i` is in the `depth` bits from `i * depth` up."""

    padded: NDArray[np.uint32]
    bands: int
    depth: int

    @property
    def pixels(self) -> NDArray[np.uint32]:
        return self.padded[TOP_MARGIN:, MARGIN:-MARGIN]

    @property
    def grid(self) -> tuple[int, int]:
        return grid_of(*self.pixels.shape)

    def planes(self, peak: int) -> Planes:
        planes = np.empty((self.bands, *self.pixels.shape), np.uint16)
        _unpack(self.padded, self.depth, peak, planes)
        return planes


def fits(bands: int, peak: int) -> bool:
    return 0 < bands * peak.bit_length() <= COLOUR_BITS


def grid_of(height: int, width: int) -> tuple[int, int]:
    return -(-height // BLOCK), -(-width // BLOCK)


def pixels_of(blocks: Blocks, height: int, width: int) -> NDArray[np.bool_]:
    """Repeat each block's flag for its pixels."""
    return blocks.repeat(BLOCK, 1)[:, :width].repeat(BLOCK, 0)[:height]


def blank_sheet(shape: tuple[int, ...], peak: int) -> Sheet:
    bands, height, width = shape
    padded = np.zeros((TOP_MARGIN + height, width + 2 * MARGIN), np.uint32)
    return Sheet(padded, bands, peak.bit_length())


def sheet_of(planes: Planes, peak: int) -> Sheet:
    sheet = blank_sheet(planes.shape, peak)
    _pack(planes, sheet.depth, sheet.padded)
    return sheet


@kernel
def _pack(planes: Planes, depth: int, padded: NDArray[np.uint32]) -> None:
    for y in range(planes.shape[1]):
        row = padded[TOP_MARGIN + y][MARGIN:]
        for band in range(planes.shape[0]):
            for x in range(planes.shape[2]):
                row[x] |= np.uint32(planes[band, y, x]) << np.uint32(band * depth)


@kernel
def _unpack(padded: NDArray[np.uint32], depth: int, peak: int, planes: Planes) -> None:
    for y in range(planes.shape[1]):
        row = padded[TOP_MARGIN + y][MARGIN:]
        for band in range(planes.shape[0]):
            for x in range(planes.shape[2]):
                planes[band, y, x] = min(row[x] >> band * depth & (1 << depth) - 1, peak)
