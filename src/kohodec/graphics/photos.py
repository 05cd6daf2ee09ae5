"""The blocks of a graphic tile that go to the mixture codec.

The tile is cut into cells. In each, the least box around such blocks is one mixture tile.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.exact.sheet import BLOCK, Blocks, pixels_of
from kohodec.exact.streams import split_part, with_length
from kohodec.exact.tile import Box, window_of
from kohodec.graphics.filling import fill_hidden
from kohodec.mixture import tile as mixture
from kohodec.mixture.network import Network
from kohodec.mixture.seams import mend_seam

_CELL = 32  # In blocks. The last cell of a row or column is up to 47, so that none is a sliver.


def encode_photos(
    pixels: NDArray[Any], blocks: Blocks, peak: int, settings: mixture.Settings, network: Network
) -> tuple[bytes, NDArray[Any]]:
    """Return the bytes for the flagged blocks, and what `decode_photos` will make of them."""
    hidden = ~pixels_of(blocks, *pixels.shape[:2])[..., None]
    source, decoded = pixels.copy(), np.zeros(pixels.shape, pixels.dtype)
    parts = {}
    for box in _boxes(blocks, pixels.shape):
        fill_hidden(window_of(source, box), window_of(hidden, box))
        parts[box] = mixture.encode_tile(source, box, peak, settings, network, decoded)
    _mend_seams(decoded, blocks, {box: mixture.seam_strength(part) for box, part in parts.items()})
    return b"".join(map(with_length, parts.values())), decoded


def decode_photos(
    data: bytes, blocks: Blocks, like: NDArray[Any], peak: int, network: Network
) -> tuple[NDArray[Any], bytes]:
    """Return a canvas `like` another with the flagged blocks, and the bytes that follow them."""
    canvas = np.zeros(like.shape, like.dtype)
    strengths = {}
    for box in _boxes(blocks, like.shape):
        part, data = split_part(data)
        strengths[box] = mixture.decode_tile(part, canvas, box, peak, network)
    _mend_seams(canvas, blocks, strengths)
    return canvas, data


def _boxes(blocks: Blocks, shape: tuple[int, ...]) -> Iterator[Box]:
    cuts = ([*range(0, max(side - _CELL // 2 + 1, 1), _CELL), side] for side in blocks.shape)
    for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
        rows, columns = np.nonzero(blocks[top:bottom, left:right])
        if rows.size:
            y, x = BLOCK * (top + int(rows.min())), BLOCK * (left + int(columns.min()))
            height = min(BLOCK * (top + int(rows.max()) + 1), shape[0]) - y
            yield y, x, height, min(BLOCK * (left + int(columns.max()) + 1), shape[1]) - x


def _mend_seams(canvas: NDArray[Any], blocks: Blocks, strengths: dict[Box, int]) -> None:
    """Deblock the boxes' left edges and then their top edges, where both sides are flagged."""
    for (top, left, height, _), strength in strengths.items():
        for y in range(top, top + height, BLOCK):
            if left and blocks[y // BLOCK, left // BLOCK - 1 : left // BLOCK + 1].all():
                mend_seam(canvas, (y, left, BLOCK, BLOCK), "left", strength)
    for (top, left, _, width), strength in strengths.items():
        for x in range(left, left + width, BLOCK):
            if top and blocks[top // BLOCK - 1 : top // BLOCK + 1, x // BLOCK].all():
                mend_seam(canvas, (top, x, BLOCK, BLOCK), "top", strength)
