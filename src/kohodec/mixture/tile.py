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
from kohodec.mixture.preamble import Preamble, read_preamble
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
            _paint(preamble, network, reconstruction, box, group, peak)
    return b"".join(parts)


def decode_tile(
    data: bytes | memoryview, canvas: Canvas, box: Box, peak: int, network: Network
) -> int:
    """Fill a box of a canvas, and return the tile's seam strength."""
    if box[2] > MAX_SIDE or box[3] > MAX_SIDE:
        raise FormatError("a tile is larger than the format allows")
    rest = memoryview(data).toreadonly()
    for group in reversed(band_groups(canvas.shape[2])):
        part = rest
        if group.start:
            end = len(rest) - _LENGTH_BYTES
            start = end - int.from_bytes(rest[end:], "little")
            if start < 0:
                raise FormatError("a tile is cut short")
            rest, part = rest[:start], rest[start:end]
        preamble, length = read_preamble(part)
        stream = np.frombuffer(part[length:], np.uint8)
        weights, shape = network.weights_for(preamble.visual), (*box[2:], group.stop - group.start)
        is_whole = decode_planes(
            stream, weights, tile_memory.get(), shape, preamble.step, preamble.visual
        )
        if not is_whole or preamble.shift != shift_for(peak):
            raise FormatError("a tile is damaged")
        _paint(preamble, network, canvas, box, group, peak)
    return _strength(preamble)


def seam_strength(data: bytes | memoryview) -> int:
    """Return the step of a tile's first group, in sixteenths of the picture's unit."""
    return _strength(read_preamble(data)[0])


def _strength(preamble: Preamble) -> int:
    return preamble.step << 7 >> preamble.shift + 3


def _paint(
    preamble: Preamble, network: Network, canvas: Canvas, box: Box, group: slice, peak: int
) -> None:
    """Write this thread's tile into a group of bands."""
    arguments = tile_memory.get(), network.filters, preamble.matrix, preamble.shift, peak
    height, width, bands = box[2], box[3], group.stop - group.start
    if bands == canvas.shape[2] and width >= RUN:
        paint_bands(*arguments, canvas, box)
    else:
        wide = np.empty((height, max(width, RUN), bands), canvas.dtype)
        paint_bands(*arguments, wide, (0, 0, height, wide.shape[1]))
        window(canvas, box)[..., group] = wide[:, :width]
