"""The short way through the commonest small file: one lossy tile of 8-bit grey or RGB.

A thumbnail decodes so quickly that the general way's Python would add a tenth to its time.
"""

import math

import numpy as np

from kohodec.coding.finder import Places, find_network
from kohodec.container.fields import pack_numbers
from kohodec.container.pages import Mode
from kohodec.container.reader import Reader
from kohodec.mixture.geometry import MAX_SIDE
from kohodec.mixture.tile import decode_tile
from kohodec.picture import ONE_PAGE

_ONE_PLAIN_TILE = pack_numbers(1, 1), [Mode.MIXTURE]
_BYTE = np.dtype(np.uint8)


def decode_small(reader: Reader, places: Places, max_samples: int) -> np.ndarray | None:
    """Return the pixels of such a file, or None for any other."""
    method, network, _, _, series, sections = reader.header
    shape, dtype, axes, _ = series[0]
    if method != "mixture" or not network or len(series) > 1 or axes not in ONE_PAGE:
        return None
    height, width = shape[:2]
    if dtype != _BYTE or height > MAX_SIDE or width > MAX_SIDE or math.prod(shape) > max_samples:
        return None
    page = reader.page(0)
    if (page.description, page.modes) != _ONE_PLAIN_TILE:
        return None
    if sections:
        reader.check_sections()
    pixels = np.empty(shape, _BYTE)
    canvas = pixels if len(shape) == 3 else pixels.reshape(height, width, 1)
    decode_tile(
        page.tile_data(0), canvas, (0, 0, height, width), 255, find_network(network, places)
    )
    return pixels
