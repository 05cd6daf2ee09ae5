"""Codes one tile exactly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.errors import FormatError

Box = tuple[int, int, int, int]


def encode_tile(canvas: NDArray[Any], box: Box, peak: int, effort: int) -> bytes:
    """Code the samples of `canvas` in `box`, which are in `0..peak`."""
    top, left, height, width = box
    pixels = canvas[top : top + height, left : left + width]
    return pixels.astype("u1" if peak < 256 else "<u2").tobytes()


def decode_tile(data: bytes, canvas: NDArray[Any], box: Box, peak: int) -> None:
    """Fill `box` of `canvas` with samples in `0..peak`, or raise `FormatError`."""
    top, left, height, width = box
    pixels = canvas[top : top + height, left : left + width]
    dtype = np.dtype("u1" if peak < 256 else "<u2")
    if len(data) != pixels.size * dtype.itemsize:
        raise FormatError("an exact tile is damaged")
    pixels[...] = np.minimum(np.frombuffer(data, dtype), peak).reshape(pixels.shape)
