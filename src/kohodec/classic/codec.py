"""Between a page of pixels and the payload of a classic method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.settings import METHODS, Classic, Progress

__all__ = ["METHODS", "Classic", "Progress", "decode_page", "describe", "encode_page"]


def encode_page(
    pixels: NDArray[np.uint8], classic: Classic, progress: Progress | None = None
) -> bytes:
    """Train a network on `(H, W, 1 or 3)` pixels and return it with the coded blocks."""
    raise NotImplementedError


def decode_page(data: bytes, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the `(H, W, C)` pixels of a payload, or raise `FormatError`."""
    raise NotImplementedError


def describe(data: bytes) -> dict[str, Any]:
    """Return a payload's settings, and how its bytes divide, without decoding it."""
    raise NotImplementedError
