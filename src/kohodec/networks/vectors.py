"""Preparing and summarising sets of vectors, one to a row."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kohodec.errors import InputError

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return float32 for the types that it holds exactly, and float64 for the rest."""
    return np.dtype(np.float32 if np.can_cast(dtype, np.float32) else np.float64)


def as_floats(vectors: ArrayLike) -> Floats:
    array = np.asarray(vectors)
    return np.ascontiguousarray(array, working_type(array.dtype))


def squared_lengths(vectors: NDArray[Any]) -> NDArray[np.float64]:
    return np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)


def lengths_of(vectors: NDArray[Any]) -> NDArray[np.float64]:
    return np.sqrt(squared_lengths(vectors))


def unit_vectors(vectors: ArrayLike) -> Floats:
    """Scale each row to length 1. A row of zeros gets the direction of a constant row."""
    rows = as_floats(vectors)
    lengths = lengths_of(rows).astype(rows.dtype)[:, None]
    flat = np.full_like(rows, rows.shape[1] ** -0.5)
    return np.divide(rows, lengths, out=flat, where=lengths > 0)


def lift(vectors: ArrayLike, length: float) -> Floats:
    """Append the input that gives each row this length; for a longer row it is 0."""
    rows = as_floats(vectors)
    extra = np.sqrt(np.maximum(length**2 - squared_lengths(rows), 0))
    return np.column_stack([rows, extra.astype(rows.dtype)])


def group_means(vectors: NDArray[Any], groups: NDArray[Any], count: int) -> NDArray[np.float64]:
    """Return the mean row of each of `count` groups, and the mean of all for an empty one."""
    sizes = np.bincount(groups, minlength=count)[:, None]
    sums = np.stack([np.bincount(groups, column, count) for column in vectors.T], axis=1)
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), sums.sum(axis=0) / len(vectors))


def some_rows(vectors: NDArray[Any], most: int, rng: np.random.Generator) -> NDArray[Any]:
    """Return all rows, or `most` of them at random if there are more."""
    if len(vectors) <= most:
        return vectors
    return vectors[np.sort(rng.choice(len(vectors), most, replace=False))]


def first_distinct(vectors: NDArray[Any], candidates: Indices, count: int) -> Indices:
    """Return the first `count` candidates whose rows differ, or fewer if there are no more."""
    found: dict[bytes, int] = {}
    for candidate in candidates:
        if len(found) == count:
            break
        found.setdefault(vectors[candidate].tobytes(), candidate)
    return np.fromiter(found.values(), np.intp)


def check_magnitude(vectors: Floats) -> None:
    """Refuse values that are not finite, or whose squared distances would not be."""
    most = float(np.sqrt(np.finfo(vectors.dtype).max / max((1, *vectors.shape[1:]))) / 4)
    largest = max(float(vectors.max(initial=0)), -float(vectors.min(initial=0)))
    if not np.isfinite(largest):
        raise InputError("the data contains NaN or infinity: drop or fill those rows")
    if largest > most:
        raise InputError(
            f"a value of {largest:.3g} is too large to square in {vectors.dtype}: "
            f"scale the data to below {most:.3g}"
        )
