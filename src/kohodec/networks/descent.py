"""Gradient descent in batches, for the networks that learn by back-propagation."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from kohodec.networks.vectors import Floats

SOLVERS = ("adam", "sgd")
_MOMENTUM, _SQUARES_DECAY, _LEAST_SIZE = 0.9, 0.999, 1e-8  # Adam's usual constants.


class Model(Protocol):
    """A network as two functions of its parameters."""

    def outputs(self, parameters: list[Floats], inputs: Floats) -> Floats: ...

    def gradients(self, parameters: list[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
        """Differentiate half the squared error, averaged over the rows, by each parameter."""


class Descent(NamedTuple):
    solver: str  # "adam" lets the rate fall to 0 over the epochs; "sgd" keeps it.
    epochs: int
    batch_size: int
    rate: float
    progress: Callable[[int, int], object] | None


def descend(
    model: Model,
    start: list[Floats],
    pairs: tuple[Floats, Floats],
    descent: Descent,
    rng: np.random.Generator,
) -> tuple[list[Floats], list[float]]:
    """Return the best parameters seen, and the mean squared error at the start and each epoch.

    Keeping the best means that a rate which diverges still leaves a finite model.
    """
    inputs, targets = pairs
    flat = _flatten(start)
    parameters = _views(flat, start)
    adam = _Adam(flat)
    best, errors = flat.copy(), [_error(model, parameters, pairs)]
    starts = range(0, len(inputs), descent.batch_size)
    for epoch in range(descent.epochs):
        order = rng.permutation(len(inputs))
        with np.errstate(all="ignore"):
            for first in starts:
                rows = order[first : first + descent.batch_size]
                gradient = _flatten(model.gradients(parameters, inputs[rows], targets[rows]))
                if descent.solver == "adam":
                    stage = (epoch + first / len(inputs)) / descent.epochs
                    gradient = adam.direction(gradient) * (1 - stage)
                flat -= descent.rate * gradient
            error = _error(model, parameters, pairs)
        if not (np.isfinite(error) and np.isfinite(flat).all()):
            break
        if error < min(errors):
            best = flat.copy()
        errors.append(error)
        if descent.progress:
            descent.progress(epoch + 1, descent.epochs)
    return _views(best, start), errors


def _error(model: Model, parameters: list[Floats], pairs: tuple[Floats, Floats]) -> float:
    misses = model.outputs(parameters, pairs[0]) - pairs[1]
    return float(np.square(misses).sum(dtype=np.float64)) / len(misses)


def _flatten(arrays: list[Floats]) -> Floats:
    return np.concatenate([array.ravel() for array in arrays])


def _views(flat: Floats, shaped_like: list[Floats]) -> list[Floats]:
    parts = np.split(flat, np.cumsum([array.size for array in shaped_like])[:-1])
    return [part.reshape(array.shape) for part, array in zip(parts, shaped_like, strict=True)]


class _Adam:
    """Turns gradients into steps of about unit size (Kingma and Ba, 2015)."""

    def __init__(self, parameters: Floats) -> None:
        self._mean: Any = np.zeros_like(parameters)
        self._squares: Any = np.zeros_like(parameters)
        self._steps = 0

    def direction(self, gradient: Floats) -> Floats:
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._squares += (1 - _SQUARES_DECAY) * (gradient * gradient - self._squares)
        unbias = (1 - _SQUARES_DECAY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        return self._mean * unbias / (np.sqrt(self._squares) + _LEAST_SIZE)


def standardize(vectors: Floats) -> tuple[Floats, Floats, float]:
    """Return the vectors centred and scaled to a range of 1, with that centre and scale."""
    centre = vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
    scale = float(np.ptp(vectors, axis=0).max()) or 1.0
    return (vectors - centre) / scale, centre, scale
