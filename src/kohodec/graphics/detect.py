"""Which pages get the graphics tools."""

from typing import Any

from numpy.typing import NDArray

from kohodec.exact.glance import glance
from kohodec.exact.sheet import COLOUR_BITS

#: Copies reach only within a tile, so a drawn page has large ones. A screen is one tile.
TILE_SIDE = 2816


def is_graphic(canvas: NDArray[Any]) -> bool:
    """Say from a few rows whether `(height, width, bands)` integers hold text or line art."""
    if canvas.dtype.kind not in "bui" or 8 * canvas.itemsize * canvas.shape[2] > COLOUR_BITS:
        return False
    return glance(canvas).is_drawn
