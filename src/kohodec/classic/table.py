"""What a table method learns about a picture, in the units of its network."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.lookup import GAIN_BITS, MOST_VALUE, Lookup, with_room


class Table(NamedTuple):
    """Weights are pixels; or directions, if there are gains or a scale to give them a length."""

    block: int
    weights: NDArray[np.float64]  # (neurons, block * block)
    winners: NDArray[np.intp]  # One for each block, by plane, row and column.
    gains: NDArray[np.uint8] | None = None  # Each block's length, divided by `block`.
    scale: float | None = None  # One length for all blocks.
    spreads: NDArray[np.float64] | None = None  # Like weights.
    seed: int = 0

    def without_dead_neurons(self) -> "Table":
        """Keep the neurons that won something, from dark to bright."""
        alive = np.flatnonzero(np.bincount(self.winners))
        kept = alive[np.argsort(self.weights[alive].sum(axis=1), kind="stable")]
        numbers = np.zeros(len(self.weights), np.intp)
        numbers[kept] = np.arange(kept.size)
        spreads = None if self.spreads is None else self.spreads[kept]
        return self._replace(
            weights=self.weights[kept], winners=numbers[self.winners], spreads=spreads
        )

    def in_integers(self) -> Lookup:
        """Round for the decoder. One product and one rounding are the same on every machine."""
        unit: float = 1 if self.scale is None else self.scale
        if self.gains is not None:
            unit = self.block << GAIN_BITS

        def rounded(rows: NDArray[np.float64]) -> NDArray[np.uint16]:
            return with_room(np.rint(rows * unit).clip(0, MOST_VALUE))

        code = Lookup(self.block, rounded(self.weights), self.winners.astype(np.uint16))
        if self.gains is not None:
            code = code._replace(gains=self.gains.astype(np.uint16))
        if self.spreads is not None:
            code = code._replace(spreads=rounded(self.spreads), seed=self.seed)
        return code
