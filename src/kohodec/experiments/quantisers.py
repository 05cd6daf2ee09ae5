"""The published table codecs and their controls, put together from the public estimators.

They learn as the texts say: one vector at a time, from sampled vectors, with dead neurons left
dead. Their size is a table of bytes plus packed indices, without a header or entropy coding.
"""

import warnings
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from kohodec.experiments.coded import Coded, blocks_of, from_blocks
from kohodec.experiments.plan import Trial
from kohodec.networks import CounterPropagation, Kohonen, NeuralGas, NormalizingInput, unit_vectors

NEURONS = 64
INPUTS = 64
LENGTH = 2040  # Of a white block, the longest there is.
TEXTBOOK: dict[str, Any] = {"init": "sample", "epochs": 10, "batch_size": 1, "revive": False}


def textbook_kohonen(neurons: int, seed: int, **changes: Any) -> Kohonen:
    return Kohonen(neurons, random_state=seed, **TEXTBOOK | changes)


def textbook_gas(neurons: int, seed: int) -> NeuralGas:
    return NeuralGas(neurons, reach=neurons / 2, random_state=seed, **TEXTBOOK)


def packed_size(neurons: int, blocks: int) -> int:
    return neurons * INPUTS + -(-blocks * (neurons - 1).bit_length() // 8)


def look_up(trial: Trial, table: np.ndarray, winners: np.ndarray) -> Coded:
    return from_blocks(table[winners, :INPUTS], trial.pixels, packed_size(len(table), len(winners)))


def lifted(
    trial: Trial,
    length: float = LENGTH,
    winner: str = "distance",
    dtype: type = np.float64,
) -> Coded:
    """Kohonen with the normalising input."""
    vectors = NormalizingInput(length, strict=False).fit_transform(
        blocks_of(trial.pixels).astype(dtype)
    )
    network = textbook_kohonen(NEURONS, trial.seed, winner=winner, renormalize=winner == "dot")
    return look_up(trial, network.fit(vectors).cluster_centers_, network.labels_)


def lifted_gas(trial: Trial) -> Coded:
    vectors = NormalizingInput(LENGTH, strict=False).fit_transform(blocks_of(trial.pixels))
    network = textbook_gas(NEURONS, trial.seed).fit(vectors)
    return look_up(trial, network.cluster_centers_, network.labels_)


def raw(trial: Trial) -> Coded:
    """Kohonen on the pixels as they are, the nearest neuron winning."""
    network = textbook_kohonen(NEURONS, trial.seed).fit(blocks_of(trial.pixels))
    return look_up(trial, network.cluster_centers_, network.labels_)


def k_means(trial: Trial) -> Coded:
    model = KMeans(NEURONS, init="random", n_init=1, max_iter=50, random_state=trial.seed)
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # Few distinct blocks.
        model.fit(blocks_of(trial.pixels))
    return look_up(trial, model.cluster_centers_, model.labels_)


def unit(trial: Trial, gains: bool) -> Coded:
    """Kohonen on vectors of length 1, decoded at their mean length or with a byte for each."""
    blocks = blocks_of(trial.pixels)
    network = textbook_kohonen(NEURONS, trial.seed, winner="dot", renormalize=True)
    shapes = network.fit(unit_vectors(blocks)).cluster_centers_[network.labels_]
    lengths = np.linalg.norm(blocks, axis=1, keepdims=True)
    # Unit weights need two bytes each.
    size = packed_size(NEURONS, len(blocks)) + NEURONS * INPUTS + gains * len(blocks)
    scale = np.rint(lengths / 8) * 8 if gains else lengths.mean()
    return from_blocks(shapes.astype(np.float16) * scale, trial.pixels, size)


def counter_propagation(trial: Trial, winners: int = 1) -> Coded:
    blocks = blocks_of(trial.pixels)
    network = CounterPropagation(NEURONS, n_winners=winners, random_state=trial.seed, **TEXTBOOK)
    indices, shares = network.fit(blocks, blocks).winners(blocks)
    shares = np.rint(shares * 255) / 255
    shares[:, 0] = 1 - shares[:, 1:].sum(axis=1)
    table = np.rint(network.outputs_)
    # A mix can need rows beyond 0..255, and then the table takes two bytes a weight.
    wide = table.min() < 0 or table.max() > 255
    size = packed_size(NEURONS, indices.size) + wide * table.size + shares[:, 1:].size
    return from_blocks(np.einsum("km,kmn->kn", shares, table[indices]), trial.pixels, int(size))
