"""Between counts, probability tables and code lengths."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kohodec.entropy.rans import PRECISION, TOTAL


def table_from_counts(counts: ArrayLike) -> NDArray[np.uint16]:
    """Turn weights along the last axis into tables in which every symbol can be coded."""
    running = np.cumsum(np.asarray(counts, np.float64), axis=-1)
    symbols = running.shape[-1]
    shares = np.rint(running / running[..., -1:] * (TOTAL - symbols))
    return (shares + np.arange(1, symbols + 1)).astype(np.uint16)


def frequencies(tables: NDArray[np.uint16]) -> NDArray[np.int64]:
    return np.diff(tables, axis=-1, prepend=0).astype(np.int64)


def code_lengths(tables: NDArray[np.uint16]) -> NDArray[np.float32]:
    """Return the bits that each symbol of each table costs."""
    return (PRECISION - np.log2(frequencies(tables))).astype(np.float32)


def are_tables(tables: NDArray[np.uint16]) -> bool:
    """Check tables from outside: each must end at `TOTAL` and leave room for every symbol."""
    return bool((tables[..., -1] == TOTAL).all() and (frequencies(tables) > 0).all())
