"""From a stream to a tile's planes."""

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy.rans import read_to_end, start_reading
from kohodec.mixture.geometry import SUPERBLOCK
from kohodec.mixture.steps import code_steps
from kohodec.mixture.syntax import code_superblock
from kohodec.mixture.workspace import size_tile
from kohodec.native.jit import kernel


@kernel
def decode_planes(
    data: NDArray[np.uint8],
    networks: NDArray[np.void],
    tiles: NDArray[np.void],
    shape: tuple[int, int, int],
    step: int,
    step_varies: bool,
) -> bool:
    """Fill the planes of `tiles[0]`, and say whether the stream held exactly those."""
    weights, tile = networks[0], tiles[0]
    size_tile(tile, shape)
    reader = code_steps(start_reading(data), tile, step, step_varies)
    for plane in range(shape[2]):
        tile.plane = plane
        for y in range(0, tile.height, SUPERBLOCK):
            for x in range(0, tile.width, SUPERBLOCK):
                reader = code_superblock(reader, weights, tile, (y, x))
    return read_to_end(reader)
