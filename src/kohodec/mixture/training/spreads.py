"""Fitting what a neuron expects of each multiple, given the activity and the later multiples.

The expectation is linear, with weights that are never negative. One matrix holds them: a row for
the constant, a row for the activity, and then the couplings.
"""

import numpy as np

from kohodec.mixture.context import MAX_COUPLED, RISES
from kohodec.mixture.training.layers import Layer, Memory
from kohodec.mixture.weights import SPREAD_BITS

_PASSES = 5
_MOST_BLOCKS = 5000
_SHRINKAGE = 40.0  # Towards the layer's average, which fills in what a neuron has rarely seen.
_FLOOR = 2.0**-SPREAD_BITS / 8  # Keeps a weight alive: the fit only multiplies.


def _allowed(inputs: int) -> np.ndarray:
    """A multiple widens the spreads of the axes before it, all but the nearest."""
    return np.concatenate([np.ones((2, inputs)), np.tri(inputs, k=-2)]).astype(np.float32)


def usual_spreads(inputs: int) -> np.ndarray:
    axes = np.arange(inputs)
    coupling = 0.12 * 0.85 ** np.abs(axes[:, None] - axes) + 0.005
    return np.vstack([1 / np.sqrt(1 + axes), np.full(inputs, 0.01), coupling]) * _allowed(inputs)


def read_spreads(neuron: np.void) -> np.ndarray:
    return np.vstack([neuron["spread"], neuron["coupling"]]).astype(np.float32) / (1 << SPREAD_BITS)


def store_spreads(neuron: np.void, matrix: np.ndarray) -> None:
    scaled = np.rint(matrix * (1 << SPREAD_BITS))
    neuron["spread"] = np.minimum(scaled[:2], 3600)  # So that no activity overflows 16 bits.
    neuron["coupling"] = np.minimum(scaled[2:], 255)


def reorder_spreads(layer: Layer, place: int, order: np.ndarray, memory: Memory) -> None:
    """Follow a sorting of a neuron's axes."""
    rows = np.concatenate([[0, 1], 2 + order])
    matrix = read_spreads(layer.neurons[place])
    matrix[2:] += matrix[2:].T.copy()  # Where two axes swap, each takes the other's coupling.
    store_spreads(layer.neurons[place], matrix[np.ix_(rows, order)] * _allowed(layer.inputs))
    if (key := ("spreads", layer.number, place)) in memory.sums:
        memory.sums[key] = memory.sums[key][:, rows][:, :, order] * _allowed(layer.inputs)


def _as_sums(matrix: np.ndarray, weight: float) -> np.ndarray:
    """Return the credit and the exposure that `weight` blocks' worth of a matrix stand for."""
    return weight * np.stack([matrix, np.ones_like(matrix)])


def _fit(matrix: np.ndarray, blocks: np.ndarray, earlier: np.ndarray) -> tuple[np.ndarray, ...]:
    """Expectation maximisation: credit each multiple to the weights that predicted it."""
    inputs = matrix.shape[1]
    sizes = np.minimum(np.abs(blocks["multiples"][:, :inputs]), MAX_COUPLED).astype(np.float32)
    known = np.column_stack([np.ones(len(sizes)), RISES[blocks["activity"]], sizes]).astype(
        np.float32
    )
    predicted, allowed = np.arange(inputs) < blocks["count"][:, None] - 1, _allowed(inputs)
    for _ in range(_PASSES):
        expected = known @ matrix
        trust = predicted / (2 + expected)  # A large multiple varies more than a count would.
        credit = matrix * (known.T @ (trust * sizes / expected))
        exposure = known.T @ trust * allowed
        matrix = ((credit + earlier[0]) / (exposure + earlier[1]) * allowed).astype(np.float32)
    return matrix, np.stack([credit, exposure])


def refit_spreads(
    layer: Layer, blocks_by_place: list[np.ndarray], memory: Memory, stiffness: float
) -> None:
    pooled = memory.sums.get(("spreads", layer.number), 0) + _as_sums(
        usual_spreads(layer.inputs), 1
    )
    average = _as_sums((pooled[0] / pooled[1]).astype(np.float32), _SHRINKAGE)
    all_sums = []
    for place, blocks in enumerate(blocks_by_place):
        key = ("spreads", layer.number, place)
        matrix = (read_spreads(layer.neurons[place]) + _FLOOR) * _allowed(layer.inputs)
        earlier = memory.faded(key) + (average + _as_sums(matrix, stiffness))
        telling = np.flatnonzero(blocks["count"] > 1)[:_MOST_BLOCKS]
        matrix, sums = _fit(matrix, blocks[telling], earlier)
        store_spreads(layer.neurons[place], matrix)
        all_sums.append(memory.add(key, sums))
    memory.sums["spreads", layer.number] = np.sum(all_sums, axis=0)
