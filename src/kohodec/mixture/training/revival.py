"""Putting idle neurons back to work. A winner's price falls with its use, so the rare get rarer."""

import numpy as np

from kohodec.mixture.encoder.guess import SPARE
from kohodec.mixture.network import Network
from kohodec.mixture.training.layers import Layer, Memory
from kohodec.mixture.weights import LOGIT_BITS

_IDLE_SHARE = 0.2  # Of an even share of the layer's cost.
_FEWEST_TO_DIVIDE = 400


def revive_idle(network: Network, layer: Layer, leaves: np.ndarray, memory: Memory) -> None:
    """Make each idle neuron a copy of a busy one, and give it half of that one's leaves."""
    winners = leaves["block"]["winner"]
    # Large blocks cost much whoever wins them, so their cost counts by its root.
    work = np.bincount(winners, np.sqrt(leaves["cost"]), len(layer.neurons))
    ranking = np.argsort(work, kind="stable")
    for idle, busy in zip(ranking, ranking[::-1], strict=True):
        shared = np.flatnonzero(winners == busy)
        if work[idle] > _IDLE_SHARE * work.mean() or work[busy] < 1.5 * work.mean():
            break
        if len(shared) >= _FEWEST_TO_DIVIDE:
            winners[winners == idle] = -1
            winners[shared[_one_half(leaves["features"][shared, SPARE + 1 :])]] = idle
            _copy_neuron(network, layer, busy, idle)
            memory.forget(layer.number, idle)
            memory.forget(layer.number, busy)


def _one_half(features: np.ndarray) -> np.ndarray:
    """Divide blocks by the way in which their directions, not their contrasts, differ most."""
    shapes = features - features.mean(axis=1, keepdims=True)
    along = shapes @ np.linalg.eigh(np.cov(shapes.T))[1][:, -1]
    return along > np.median(along)


def _copy_neuron(network: Network, layer: Layer, source: int, copy: int) -> None:
    layer.neurons[copy], layer.prices[copy] = layer.neurons[source], layer.prices[source]
    by_activity = network.weights["activity_logits"][0, layer.number]
    by_activity[:, source] -= 1 << LOGIT_BITS
    by_activity[:, copy] = by_activity[:, source]
    for relation, table in enumerate(network.weights["neighbour_logits"][0, :, layer.level]):
        rows = layer.neighbours(relation)
        table[rows, copy] = table[rows, source]
