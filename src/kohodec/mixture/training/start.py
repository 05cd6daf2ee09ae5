"""An untrained network: each neuron is the best coder of one Gaussian model of pictures."""

import math

import numpy as np
from scipy.fft import dct

from kohodec.entropy.tables import table_from_counts
from kohodec.mixture.encoder.aids import HINTS
from kohodec.mixture.network import Network
from kohodec.mixture.training.emphasis import set_emphasis
from kohodec.mixture.training.layers import Layer, layers_of, stored_matrix
from kohodec.mixture.training.probabilities import (
    USUAL_LOGIT,
    multiple_tables_from,
    usual_multiples,
)
from kohodec.mixture.training.spreads import store_spreads, usual_spreads
from kohodec.mixture.weights import COUNT_SYMBOLS, LOGIT_BITS, WEIGHTS
from kohodec.native.records import new_records

_REACH = 20  # In units: how far the models' samples are alike.
_NOISE = 0.01  # The share of a border's variance that tells nothing.


def _places(layer: Layer, border: int) -> np.ndarray:
    """Return `(y, x)` of each border value and then of each unit of the block."""
    along, role = np.divmod(np.arange(border), 4)
    behind = np.where(role % 2, -0.5, -1.5) / layer.unit
    outside = np.where(role < 2, [behind, along - 0.5], [along + 0.5, behind]).T
    side = math.isqrt(layer.inputs)
    return np.concatenate([outside, np.argwhere(np.ones((side, side))) + 0.5])


def _models(count: int) -> list[tuple[float, float, float, bool]]:
    """Return each neuron's angle, elongation and smoothness, and whether its axes are cosines."""
    plain: list[tuple[float, float, float]] = [
        (0, 1, 1.3),
        (0, 4, 1.0),
        (np.pi / 2, 4, 1.0),
        (0, 1, 0.4),
        (0, 20, 0.7),
        (np.pi / 2, 20, 0.7),
    ]
    plain = plain[: 6 if count > 16 else 4 if count > 4 else 3]
    turns = count - len(plain)
    turned = [
        (np.pi * (i + 0.5 * (turns < 8)) / turns, *((10, 1.2), (4, 1.0))[i % 2])
        for i in range(turns)
    ]
    return [(*model, True) for model in plain] + [(*model, False) for model in turned]


def _start_layer(layer: Layer) -> None:
    border = 2 * layer.neurons["predictor"].shape[1]
    places = _places(layer, border)
    down, across = np.moveaxis(places[:, None] - places, 2, 0)
    cosines = dct(np.eye(math.isqrt(layer.inputs)), norm="ortho", axis=0)
    for neuron, (angle, elongation, smoothness, plain) in zip(
        layer.neurons, _models(len(layer.neurons)), strict=True
    ):
        along = (across * np.cos(angle) + down * np.sin(angle)) / elongation
        distance = np.hypot(along, down * np.cos(angle) - across * np.sin(angle))
        covariance = np.exp(-((distance / _REACH) ** smoothness))
        known, shared = covariance[:border, :border], covariance[:border, border:]
        predictor = np.linalg.solve(known + _NOISE * np.eye(border), shared)
        unexplained = covariance[border:, border:] - shared.T @ predictor
        axes = np.kron(cosines, cosines) if plain else np.linalg.eigh(unexplained)[1].T
        variances = np.einsum("ij,jk,ik->i", axes, unexplained, axes)
        neuron["predictor"] = stored_matrix(predictor)
        neuron["axes"] = stored_matrix(axes[np.argsort(-variances, kind="stable")])
        store_spreads(neuron, usual_spreads(layer.inputs))
    layer.neurons["count_tables"] = table_from_counts(0.85 ** np.arange(COUNT_SYMBOLS))
    layer.prices[:] = 3.5 + 0.6 * np.log2(1 + np.arange(layer.inputs))


def untrained_network() -> Network:
    network = Network(new_records(WEIGHTS), new_records(HINTS))
    for layer in layers_of(network):
        _start_layer(layer)
    network.weights["split_tables"] = table_from_counts([1, 1])
    network.weights["activity_logits"] = USUAL_LOGIT << LOGIT_BITS
    network.weights["multiple_tables"] = multiple_tables_from(usual_multiples())
    set_emphasis(network)
    return network
