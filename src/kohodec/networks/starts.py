"""The weights that competitive training starts from."""

import numpy as np
from numpy.typing import ArrayLike

from kohodec.errors import InputError
from kohodec.networks.search import ROWS, copy_scores, make_panel, read_only
from kohodec.networks.vectors import (
    Floats,
    check_magnitude,
    first_distinct,
    lengths_of,
    some_rows,
    unit_vectors,
)

STARTS = ("k-means++", "sample", "random")
_CANDIDATES_PER_NEURON = 16
_MANY_CANDIDATES = 8192  # Seeding costs candidates times neurons, so large layers get fewer each.


def start_weights(
    vectors: Floats, count: int, init: str | ArrayLike, rng: np.random.Generator
) -> Floats:
    """Return `count` rows of weights. If too few vectors differ, some rows are repeats."""
    shape = count, vectors.shape[1]
    if not isinstance(init, str):
        return _given(init, shape, vectors)
    if init == "random":
        directions = unit_vectors(rng.random(shape))
        return (directions * lengths_of(vectors).mean()).astype(vectors.dtype)
    if init == "sample":
        chosen = vectors[first_distinct(vectors, rng.permutation(len(vectors)), count)]
    else:
        most = min(_CANDIDATES_PER_NEURON * count, max(_MANY_CANDIDATES, 2 * count))
        chosen = _spaced_out(some_rows(vectors, most, rng), count, rng)
        if len(chosen) < count and len(vectors) > most:  # The other rows may hold rare vectors.
            chosen = _spaced_out(np.unique(vectors, axis=0), count, rng)
    return np.resize(chosen, shape)


def _given(init: ArrayLike, shape: tuple[int, int], vectors: Floats) -> Floats:
    weights = np.array(init, vectors.dtype, order="C")
    if weights.shape != shape:
        raise InputError(f"start weights must have the shape {shape}, not {weights.shape}")
    check_magnitude(weights)
    return weights


def _spaced_out(vectors: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: draw a few vectors by their error, and keep the one that mends most."""
    panel, vectors = make_panel(vectors), read_only(vectors)
    distances = np.empty((ROWS, len(vectors)), vectors.dtype)
    errors = np.full(len(vectors), np.inf, vectors.dtype)
    drawn = rng.integers(len(vectors), size=ROWS)
    chosen = []
    for draws in rng.random((count, ROWS)):
        copy_scores(panel, vectors, drawn, distances)
        np.minimum(distances, errors, out=distances)
        best = distances.mean(axis=1).argmin()
        chosen.append(drawn[best])
        errors[:] = distances[best]
        running = errors.cumsum(dtype=np.float64)
        if running[-1] == 0:
            break
        drawn = running[:-1].searchsorted(draws * running[-1], side="right")
    return vectors[chosen]
