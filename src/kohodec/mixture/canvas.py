"""The array that a tile is a box of, and how its bands are grouped."""

import functools
from typing import Any

from numpy.typing import NDArray

Canvas = NDArray[Any]  # uint8 or uint16, C-contiguous, `(height, width, bands)`.
Box = tuple[int, int, int, int]  # Top, left, height, width.


@functools.lru_cache(16)
def band_groups(bands: int) -> tuple[slice, ...]:
    """Bands are coded by threes, and the rest singly."""
    by_threes = bands - bands % 3
    threes = [slice(start, start + 3) for start in range(0, by_threes, 3)]
    return *threes, *(slice(band, band + 1) for band in range(by_threes, bands))


def window(canvas: Canvas, box: Box) -> Canvas:
    top, left, height, width = box
    return canvas[top : top + height, left : left + width]
