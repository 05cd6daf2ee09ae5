"""Coding one tile of a canvas.

Each group of bands is a preamble and a stream. Each but the first is followed by its length, in
four bytes, so a tile starts with a preamble and is taken apart from its end.
"""

from typing import NamedTuple

import numpy as np

from kohodec.errors import FormatError
from kohodec.mixture.canvas import Box, Canvas, band_groups, window
from kohodec.mixture.colour import RUN, paint_bands, shift_for
from kohodec.mixture.decoder import decode_planes
from kohodec.mixture.encoder.efforts import EFFORTS
from kohodec.mixture.encoder.group import encode_group
from kohodec.mixture.geometry import MAX_SIDE
from kohodec.mixture.network import Network
from kohodec.mixture.preamble import Preamble, split_group
from kohodec.mixture.workspace import tile_memory

_LENGTH_BYTES = 4


class Settings(NamedTuple):
    step: float  # In the picture's own units.
    effort: int
    tune: str


def encode_tile(
    canvas: Canvas,
    box: Box,
    peak: int,
    settings: Settings,
    network: Network,
    reconstruction: Canvas | None = None,
) -> bytes:
    """Code a box of a canvas whose samples run from 0 to `peak`.

    The same box of `reconstruction`, if given, gets the pixels that the decoder will give.
    """
    if max(box[2:]) > MAX_SIDE:
        raise ValueError(f"a tile may have at most {MAX_SIDE} pixels on a side")
    groups = band_groups(canvas.shape[2])
    parts: list[bytes] = []
    for group in groups:
        source = canvas, box
        if len(groups) > 1:
            source = np.ascontiguousarray(window(canvas, box)[..., group]), (0, 0, *box[2:])
        preamble, data = encode_group(
            *source, peak, settings.step, settings.tune, EFFORTS[settings.effort], network
        )
        parts.append(data + len(data).to_bytes(_LENGTH_BYTES, "little") if parts else data)
        if reconstruction is not None:
            _paint(tile_memory.get(), preamble, network, reconstruction, box, group, peak)
    return b"".join(parts)


def decode_tile(data: bytes, canvas: Canvas, box: Box, peak: int, network: Network) -> int:
    """Fill a box of a canvas, and return the tile's seam strength."""
    _, _, height, width = box
    if height > MAX_SIDE or width > MAX_SIDE:
        raise FormatError("a tile is larger than the format allows")
    tiles, left_over = tile_memory.get(), len(data)
    for group in band_groups(canvas.shape[2])[::-1]:
        start, end = 0, left_over
        if group.start:
            end -= _LENGTH_BYTES
            start = left_over = end - int.from_bytes(data[end:left_over], "little")
            if start < 0:
                raise FormatError("a tile is cut short")
        preamble, stream = split_group(data[start:end])
        step, visual, shift, _ = preamble
        weights, shape = network.weights_for(visual), (height, width, group.stop - group.start)
        is_whole = decode_planes(stream, weights, tiles, shape, step, visual)
        if not is_whole or shift != shift_for(peak):
            raise FormatError("a tile is damaged")
        _paint(tiles, preamble, network, canvas, box, group, peak)
    return preamble.strength


def seam_strength(data: bytes) -> int:
    return split_group(data)[0].strength


def _paint(
    tiles: np.ndarray,
    preamble: Preamble,
    network: Network,
    canvas: Canvas,
    box: Box,
    group: slice,
    peak: int,
) -> None:
    """Write the planes of `tiles[0]` into a group of bands."""
    (_, _, shift, matrix), (_, _, height, width), bands = preamble, box, group.stop - group.start
    if bands == canvas.shape[2] and width >= RUN:
        paint_bands(tiles, network.filters, matrix, shift, peak, canvas, box)
    else:
        wide = np.empty((height, max(width, RUN), bands), canvas.dtype)
        _paint(tiles, preamble, network, wide, (0, 0, height, wide.shape[1]), slice(0, bands), peak)
        window(canvas, box)[..., group] = wide[:, :width]
