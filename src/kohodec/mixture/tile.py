"""Coding one tile of a canvas.

Bands are coded in groups: by threes, then singly. Each group is a preamble and a stream, and
each but the last is preceded by its length in four bytes.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.errors import FormatError
from kohodec.mixture.colour import MATRIX_BITS, RUN, join_bands, shift_for, split_bands
from kohodec.mixture.decoder import decode_planes
from kohodec.mixture.encoder.efforts import EFFORTS, Effort
from kohodec.mixture.encoder.memory import NODE, search_memory
from kohodec.mixture.encoder.planes import encode_planes
from kohodec.mixture.encoder.tuning import principal_matrix
from kohodec.mixture.geometry import MAX_SIDE
from kohodec.mixture.network import Network
from kohodec.mixture.preamble import VIDEO_MATRIX, Preamble, read_preamble
from kohodec.mixture.quality import TRELLIS_SHARE
from kohodec.mixture.steps import MAX_STEP, MIN_STEP
from kohodec.mixture.workspace import tile_memory

Canvas = NDArray[np.unsignedinteger]
Box = tuple[int, int, int, int]

ERROR_WEIGHT = 1 / 0.31
STRENGTH_BITS = 4
_LENGTH_BYTES = 4
_NO_JOURNAL = np.empty(0, NODE)


class Settings(NamedTuple):
    step: float  # In the picture's own units.
    effort: int
    tune: str


def band_groups(bands: int) -> list[slice]:
    by_threes = bands - bands % 3
    threes = [slice(start, start + 3) for start in range(0, by_threes, 3)]
    return threes + [slice(band, band + 1) for band in range(by_threes, bands)]


def _window(canvas: Canvas, box: Box, group: slice) -> Canvas:
    top, left, height, width = box
    return canvas[top : top + height, left : left + width, group]


def _suits_kernels(canvas: Canvas, box: Box) -> bool:
    return canvas.shape[2] in (1, 3) and box[3] >= RUN


def _paint(preamble: Preamble, canvas: Canvas, box: Box, group: slice, peak: int) -> None:
    """Write this thread's planes into a group of bands."""
    arguments = tile_memory.get(), preamble.matrix, preamble.shift, peak
    if _suits_kernels(canvas, box):
        join_bands(*arguments, canvas, box)
        return
    window = _window(canvas, box, group)
    height, width, bands = window.shape
    wide = np.empty((height, max(width, RUN), bands), canvas.dtype)
    join_bands(*arguments, wide, (0, 0, *wide.shape[:2]))
    window[...] = wide[:, :width]


def encode_group(
    canvas: Canvas,
    box: Box,
    group: slice,
    peak: int,
    step: float,
    tune: str,
    effort: Effort,
    network: Network,
    journal=_NO_JOURNAL,
) -> tuple[Preamble, bytes]:
    shape = (box[2], box[3], group.stop - group.start)
    if not _suits_kernels(canvas, box):
        canvas = np.ascontiguousarray(
            np.pad(_window(canvas, box, group), ((0, 0), (0, max(RUN - box[3], 0)), (0, 0)), "edge")
        )
        box = (0, 0, *canvas.shape[:2])
    canvas = canvas.view()
    canvas.flags.writeable = False  # So that the kernels are compiled for one kind of array.
    shift = shift_for(peak)
    matrix = principal_matrix(canvas, box) if shape[2] == 3 and tune == "psnr" else VIDEO_MATRIX
    analysis = np.linalg.inv(matrix / (1 << MATRIX_BITS)) if shape[2] == 3 else np.eye(3)
    searches = search_memory.get()
    search = searches[0]
    split_bands(
        canvas, box, peak + 1 >> 1, (analysis * 2.0**shift).astype(np.float32), search["sources"]
    )
    preamble = Preamble(
        min(max(round(step * TRELLIS_SHARE * 2.0**shift), MIN_STEP), MAX_STEP), False, shift, matrix
    )
    search["error_weight"] = ERROR_WEIGHT
    search["shortlist"], search["guess_margin"], search["trellis_margin"] = effort[:3]
    search["split_gain"] = math.log2(effort.split_gain) if effort.split_gain else -math.inf
    start = encode_planes(
        searches,
        network.weights,
        network.aids,
        tile_memory.get(),
        shape,
        preamble.step,
        preamble.step_varies,
        journal,
    )
    return preamble, preamble.pack() + search["stream"][start:].tobytes()


def encode_tile(
    canvas: Canvas,
    box: Box,
    peak: int,
    settings: Settings,
    network: Network,
    reconstruction: Canvas | None = None,
) -> bytes:
    """Code the box `(top, left, height, width)` of a C-contiguous `(H, W, C)` canvas.

    The same box of `reconstruction`, if given, gets the pixels that the decoder will give.
    """
    if max(box[2:]) > MAX_SIDE:
        raise ValueError(f"a tile may have at most {MAX_SIDE} pixels on a side")
    parts = []
    for group in band_groups(canvas.shape[2]):
        preamble, data = encode_group(
            canvas,
            box,
            group,
            peak,
            settings.step,
            settings.tune,
            EFFORTS[settings.effort],
            network,
        )
        if reconstruction is not None:
            _paint(preamble, reconstruction, box, group, peak)
        parts += [data, len(data).to_bytes(_LENGTH_BYTES, "little")]
    return b"".join(
        parts[:1] + [part for i in range(2, len(parts), 2) for part in (parts[i], parts[i + 1])]
    )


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
        shape = (box[2], box[3], group.stop - group.start)
        stream = np.frombuffer(part[length:], np.uint8)
        if not decode_planes(
            stream, network.weights, tile_memory.get(), shape, preamble.step, preamble.step_varies
        ):
            raise FormatError("a tile is damaged")
        _paint(preamble, canvas, box, group, peak)
    return _strength(preamble)


def _strength(preamble: Preamble) -> int:
    return preamble.step << STRENGTH_BITS + 3 >> preamble.shift + 3


def seam_strength(data: bytes | memoryview) -> int:
    """Return the step of a tile's first group, in sixteenths of the picture's unit."""
    return _strength(read_preamble(data)[0])
