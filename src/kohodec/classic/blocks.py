"""Between a picture and the vectors that the classic networks learn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.settings import Classic
from kohodec.errors import InputError

_CHUNK = 1 << 13


def block_grid(shape: tuple[int, ...], block: int) -> tuple[int, int, int]:
    """Return the planes, rows and columns of blocks that cover an `(H, W, C)` picture."""
    height, width, planes = shape
    return planes, -(-height // block), -(-width // block)


def split_blocks(pixels: NDArray[Any], block: int = 8) -> NDArray[Any]:
    """Cut `(H, W, C)` or `(H, W)` pixels into one vector for each block of each plane.

    The order is plane, row, column. The last row and column of pixels repeat to fill their blocks.
    """
    height, width = pixels.shape[:2]
    planes = pixels.reshape(height, width, -1).transpose(2, 0, 1)
    padded = np.pad(planes, ((0, 0), (0, -height % block), (0, -width % block)), mode="edge")
    tiles = padded.reshape(len(planes), -1, block, padded.shape[2] // block, block)
    return np.ascontiguousarray(tiles.transpose(0, 1, 3, 2, 4)).reshape(-1, block * block)


def join_blocks(vectors: NDArray[Any], shape: tuple[int, ...], block: int = 8) -> NDArray[Any]:
    """Undo `split_blocks` for a picture of this shape."""
    planes, rows, columns = block_grid((*shape, 1)[:3], block)
    tiles = vectors.reshape(planes, rows, columns, block, block).transpose(1, 3, 2, 4, 0)
    padded = tiles.reshape(rows * block, columns * block, planes)
    return np.ascontiguousarray(padded[: shape[0], : shape[1]]).reshape(shape)


def in_chunks(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Give a few thousand rows at a time, so that a large picture is never held in floats."""
    return (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))


def blocks_to_learn(pixels: NDArray[Any], classic: Classic) -> NDArray[np.uint8]:
    """Return the blocks of an `(H, W, C)` page, or refuse one that these methods cannot take."""
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((1,), (3,)) or not pixels.size:
        raise InputError(
            f"the method {classic.name} takes 8-bit grey or RGB, not {pixels.dtype} of shape "
            f"{pixels.shape}: use the default method, mixture"
        )
    return split_blocks(pixels, classic.block)
