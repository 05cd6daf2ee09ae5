"""Chooses the coder of each tile. A canvas here is one whole tile, and the encoder's own."""

from typing import NamedTuple

import numpy as np

from kohodec.container.header import HASH_BYTES
from kohodec.container.pages import Mode, Tile
from kohodec.exact import tile as exact
from kohodec.graphics import tile as graphics
from kohodec.mixture import tile as mixture
from kohodec.mixture.network import Network

# A photo's lossy tile that takes this many bits for a sample may be no smaller than the exact one.
_BITS_NEAR_EXACT = 2


def exact_tile(canvas: np.ndarray, peak: int, effort: int) -> Tile:
    return Tile(Mode.EXACT, exact.encode_tile(canvas, _whole(canvas), peak, effort))


class LossyCoder(NamedTuple):
    settings: mixture.Settings
    network: Network
    is_graphic: bool

    def tile(self, canvas: np.ndarray, peak: int, keep_decoded: bool) -> Tile:
        """Return the cheapest tile. With `keep_decoded`, leave what it decodes to on the canvas."""
        decoded = np.empty_like(canvas) if keep_decoded else None
        arguments = canvas, _whole(canvas), peak, self.settings, self.network, decoded
        if self.is_graphic:
            data, is_exact = graphics.encode_tile(*arguments)
            tile = Tile(Mode.EXACT if is_exact else Mode.GRAPHIC, data)
        else:
            tile = Tile(Mode.MIXTURE, mixture.encode_tile(*arguments))
            if 8 * len(tile.data) >= _BITS_NEAR_EXACT * canvas.size:
                rival = exact_tile(canvas, peak, self.settings.effort)
                if len(rival.data) <= len(tile.data) + HASH_BYTES:
                    return rival
        if decoded is not None:
            canvas[...] = decoded
        return tile


def _whole(canvas: np.ndarray) -> tuple[int, int, int, int]:
    return 0, 0, canvas.shape[0], canvas.shape[1]
