"""The blocks of a graphic tile that go to the mixture codec.

The tile is cut into cells. In each, the least box around such blocks is one mixture tile.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.coding.hidden import fill_hidden
from kohodec.exact.sheet import BLOCK, Blocks, pixels_of
from kohodec.exact.streams import split_part, with_length
from kohodec.exact.tile import Box
from kohodec.mixture import tile as mixture
from kohodec.mixture.network import Network
from kohodec.mixture.seams import mend_seam

_CELL = 32  # In blocks. The last cell of a row or column is up to half as long again.


def encode_photos(
    pixels: NDArray[Any], blocks: Blocks, peak: int, settings: mixture.Settings, network: Network
) -> tuple[bytes, NDArray[Any]]:
    """Return the bytes for the flagged blocks, and what `decode_photos` will make of them."""
    canvas = np.zeros(pixels.shape, pixels.dtype)
    data, strengths = b"", {}
    for box in _boxes(blocks, pixels.shape):
        top, left, height, width = box
        place = np.s_[top : top + height, left : left + width]
        source = pixels[place].copy()
        shown = pixels_of(blocks[top // BLOCK :, left // BLOCK :][: 2 * _CELL], height, width)
        fill_hidden(source, ~shown[..., None])
        decoded = np.empty_like(source)
        part = mixture.encode_tile(source, (0, 0, height, width), peak, settings, network, decoded)
        canvas[place], strengths[box] = decoded, mixture.seam_strength(part)
        data += with_length(part)
    _mend_seams(canvas, blocks, strengths)
    return data, canvas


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
    cuts = ([*range(0, max(side - _CELL // 2, 1), _CELL), side] for side in blocks.shape)
    for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
        rows, columns = np.nonzero(blocks[top:bottom, left:right])
        if rows.size:
            y, x = BLOCK * (top + int(rows.min())), BLOCK * (left + int(columns.min()))
            height = min(BLOCK * (top + int(rows.max()) + 1), shape[0]) - y
            yield y, x, height, min(BLOCK * (left + int(columns.max()) + 1), shape[1]) - x


def _mend_seams(canvas: NDArray[Any], blocks: Blocks, strengths: dict[Box, int]) -> None:
    """Deblock each box's edges along the blocks that are flagged on both sides."""
    for side, flags in (("left", blocks), ("top", blocks.T)):
        for box, strength in strengths.items():
            start, edge, length = (
                (box[0], box[1], box[2]) if side == "left" else (box[1], box[0], box[3])
            )
            for along in range(start, start + length, BLOCK) if edge else ():
                if flags[along // BLOCK, edge // BLOCK - 1 : edge // BLOCK + 1].all():
                    corner = (along, edge) if side == "left" else (edge, along)
                    mend_seam(canvas, (*corner, BLOCK, BLOCK), side, strength)
