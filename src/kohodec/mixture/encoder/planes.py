"""From a tile's source planes to a stream."""

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy.rans import finish_writing, start_writing
from kohodec.mixture.encoder.quadtree import search_superblock
from kohodec.mixture.geometry import SUPERBLOCK
from kohodec.mixture.steps import code_steps
from kohodec.mixture.syntax import code_superblock
from kohodec.mixture.workspace import fill_superblocks, size_tile
from kohodec.native.bits import as_int
from kohodec.native.jit import kernel


@kernel
def encode_planes(
    searches: NDArray[np.void],
    networks: NDArray[np.void],
    aids: NDArray[np.void],
    tiles: NDArray[np.void],
    shape: tuple[int, int, int],
    step: int,
    step_varies: bool,
    journal: NDArray[np.void],
) -> int:
    """Code the sources of `searches[0]`, and return where in its `stream` the result starts.

    The planes of `tiles[0]` end up as the decoder's will.
    """
    search, weights, tile = searches[0], networks[0], tiles[0]
    size_tile(tile, shape)
    search.journalled = 0
    writer = code_steps(start_writing(search.tokens), tile, step, step_varies)
    for plane in range(shape[2]):
        tile.plane = plane
        for y in range(0, tile.height, SUPERBLOCK):
            for x in range(0, tile.width, SUPERBLOCK):
                search_superblock(search, weights, aids[0], tile, (y, x), journal)
                writer = code_superblock(writer, weights, tile, (y, x))
        if plane == 0:
            fill_superblocks(tile.planes[0].samples, as_int(tile.height), as_int(tile.width))
    return finish_writing(writer, search.stream)
