"""Teaching the encoder's guessers what the full search found."""

from collections.abc import Callable

import numpy as np

from kohodec.mixture.encoder.aids import FEATURE_BITS, GUESS_BITS
from kohodec.mixture.encoder.guess import COST, SPARE
from kohodec.mixture.encoder.memory import FEATURES
from kohodec.mixture.network import Network
from kohodec.mixture.training.layers import Layer, read_matrix, stored_matrix

_BATCH = 256
_RATE = 0.01
_SOFTNESS = 1.5  # In bits: neurons this near the winner's cost are half as good an answer.
_BIAS_SCALE = 1 << GUESS_BITS + FEATURE_BITS

# Given a batch's numbers and its outputs, how the loss changes with each output.
Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _whitening(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the features' mean and a matrix that evens them out: raw, they are nearly equal."""
    variances, axes = np.linalg.eigh(np.cov(features.T))
    return features.mean(axis=0), (axes / np.sqrt(variances + 0.01)).astype(np.float32)


def _descend(
    guesser: np.void, features: np.ndarray, gradient: Gradient, steps: int, rng: np.random.Generator
) -> None:
    """Adam with a falling rate, from the guesser's present weights if it has any."""
    mean, whiten = _whitening(features)
    inputs = (features - mean) @ whiten
    hidden = read_matrix(guesser["hidden"], GUESS_BITS)
    weights = [
        np.linalg.solve(whiten, hidden)
        if hidden.any()
        else rng.normal(0, FEATURES**-0.5, hidden.shape),
        guesser["hidden_bias"] / _BIAS_SCALE + mean @ hidden,
        read_matrix(guesser["output"], GUESS_BITS),
        guesser["output_bias"] / _BIAS_SCALE,
    ]
    weights = [each.astype(np.float32) for each in weights]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    for step in range(1, steps + 1):
        batch = rng.integers(len(inputs), size=_BATCH)
        given = inputs[batch]
        active = np.maximum(given @ weights[0] + weights[1], 0)
        outer = gradient(batch, active @ weights[2] + weights[3])
        inner = outer @ weights[2].T * (active > 0)
        slopes = given.T @ inner, inner.sum(axis=0), active.T @ outer, outer.sum(axis=0)
        rate = _RATE * (1 - step / (steps + 1)) * (1 - 0.99**step) ** 0.5 * min(step / 20, 1)
        for weight, slope, first, second in zip(weights, slopes, means, squares, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            weight -= rate * first / (np.sqrt(second) + 1e-6)
    guesser["hidden"] = stored_matrix(whiten @ weights[0], GUESS_BITS)
    guesser["hidden_bias"] = (
        weights[1] - mean @ read_matrix(guesser["hidden"], GUESS_BITS)
    ) * _BIAS_SCALE
    guesser["output"] = stored_matrix(weights[2], GUESS_BITS)
    guesser["output_bias"] = weights[3] * _BIAS_SCALE


def _features(nodes: np.ndarray) -> np.ndarray:
    return nodes["features"].astype(np.float32) / (1 << FEATURE_BITS)


def teach_winners(
    network: Network, layer: Layer, leaves: np.ndarray, steps: int, rng: np.random.Generator
) -> None:
    """Fit logits that, added to the winners' prior, favour the neurons that cost least."""
    features = _features(leaves)
    features[:, COST : SPARE + 1] = 0  # Not known yet when this guesser is asked.
    wanted = np.exp2(
        np.maximum((leaves["costs"].min(axis=1, keepdims=True) - leaves["costs"]) / _SOFTNESS, -60)
    )
    wanted /= wanted.sum(axis=1, keepdims=True)
    prior = np.where(np.arange(FEATURES) < len(layer.neurons), -leaves["winner_bits"], -60)

    def gradient(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        logits = outputs + prior[batch]
        odds = np.exp2(np.maximum(logits - logits.max(axis=1, keepdims=True), -60))
        return odds / odds.sum(axis=1, keepdims=True) - wanted[batch]

    _descend(network.hints["winner_guessers"][0, layer.number], features, gradient, steps, rng)


def teach_splits(
    network: Network,
    layer: Layer,
    nodes: np.ndarray,
    split: np.ndarray,
    steps: int,
    rng: np.random.Generator,
) -> None:
    """Fit log2 of the bits that splitting saves, by Poisson regression."""
    gains = np.where(
        split, np.minimum(nodes["cost"] - nodes["split_cost"], 4 << 2 * layer.level), 0
    )

    def gradient(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        slopes, expected = np.zeros_like(outputs), np.exp2(np.minimum(outputs[:, 0], 12))
        # Only small gains are ever near a threshold, so large ones count for less.
        slopes[:, 0] = (expected - gains[batch]) / (1 + expected / 4**layer.level * 2)
        return slopes

    _descend(
        network.hints["split_guessers"][0, layer.number], _features(nodes), gradient, steps, rng
    )


def reprice(layer: Layer, place: int, blocks: np.ndarray) -> None:
    """Set the rough price of a multiple on each axis from how often the axis is used."""
    used = np.count_nonzero(blocks["multiples"][:, : layer.inputs], axis=0)
    share = np.clip((used + 0.5) / (np.count_nonzero(blocks["count"]) + 2), 1e-3, 0.5)
    layer.prices[place] = 2.2 + 0.45 * np.log2((1 - share) / share)
