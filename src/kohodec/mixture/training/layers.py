"""A network seen layer by layer, as training needs it."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from kohodec.mixture.geometry import LEVELS, unit_shift
from kohodec.mixture.network import Network
from kohodec.mixture.weights import (
    FIRST_LARGE,
    FIRST_NEURON,
    GUIDE,
    LAYER_SIZES,
    LAYERS,
    WEIGHT_BITS,
    pair_rows,
    unpair_rows,
)


class Layer(NamedTuple):
    """Views into a network: writing to them changes it."""

    number: int
    neurons: np.ndarray
    prices: np.ndarray

    @property
    def level(self) -> int:
        return self.number % LEVELS

    @property
    def unit(self) -> int:
        """The side of a unit, in samples."""
        return 1 << unit_shift.py_func(self.level)  # type: ignore[attr-defined]

    @property
    def inputs(self) -> int:
        return self.prices.shape[1]

    def neighbours(self, relation: int) -> np.ndarray:
        """Return the numbers of the neurons that can stand in a relation to this layer's."""
        kind = self.number // LEVELS - (relation == GUIDE)
        layers = np.flatnonzero(np.arange(LAYERS) // LEVELS == kind)
        return np.array([FIRST_NEURON[n] + i for n in layers for i in range(LAYER_SIZES[n])], int)


def layers_of(network: Network) -> list[Layer]:
    layers = []
    for number in range(LAYERS):
        size, base = ("large", FIRST_LARGE) if number % LEVELS else ("small", 1)
        members = slice(
            FIRST_NEURON[number] - base, FIRST_NEURON[number] - base + LAYER_SIZES[number]
        )
        layers.append(
            Layer(
                number,
                network.weights[size][0, members],
                network.hints[f"{size}_prices"][0, members],
            )
        )
    return layers


def read_matrix(stored: np.ndarray, bits: int = WEIGHT_BITS) -> np.ndarray:
    return unpair_rows(stored).astype(np.float32) / (1 << bits)


def stored_matrix(matrix: np.ndarray, bits: int = WEIGHT_BITS) -> np.ndarray:
    return pair_rows(np.clip(np.rint(matrix * (1 << bits)), -0x7FFF, 0x7FFF)).astype(np.int16)


class Memory:
    """Sums that fade from round to round, so that a fit rests on more than one batch."""

    def __init__(self) -> None:
        self.keep = 0.0  # The share of the old sums that the next round keeps.
        self.sums: dict[Hashable, np.ndarray] = {}

    def faded(self, key: Hashable) -> np.ndarray | float:
        return self.sums[key] * self.keep if key in self.sums else 0.0

    def add(self, key: Hashable, value: np.ndarray) -> np.ndarray:
        self.sums[key] = self.faded(key) + value
        return self.sums[key]

    def forget(self, layer: int, place: int) -> None:
        """Drop what has been summed for one neuron's geometry."""
        for topic in ("borders", "turning", "use"):
            self.sums.pop((topic, (layer, place)), None)
