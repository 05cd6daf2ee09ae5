"""What individuals are made of, and the operators that all the algorithms share.

A batch of individuals is an array whose first axis counts individuals and whose second counts
genes. A gene may itself be a vector.
"""

from typing import Protocol

import numpy as np
from numpy.random import Generator


class Genome(Protocol):
    """A kind of individual. Implement these three methods to evolve your own."""

    def draw(self, count: int, rng: Generator) -> np.ndarray:
        """Make `count` random individuals."""

    def swapped_genes(self, pairs: int, rng: Generator) -> np.ndarray:
        """Say which genes each pair exchanges, as a mask that broadcasts over the mothers."""

    def mutate(self, individuals: np.ndarray, rows: np.ndarray, rng: Generator) -> None:
        """Apply the standard mutation, a change to one gene, to these rows in place."""


class GrayCode:
    """Points of the unit cube as strings of bits, with one-point crossover.

    Neighbouring grid points differ in one bit, so a single flip can always refine a solution.
    """

    def __init__(self, dimensions: int, bits: int = 20) -> None:
        self.dimensions = dimensions
        self.bits = bits
        self._positions = np.arange(dimensions * bits)
        self._place_values = 2.0 ** np.arange(bits - 1, -1, -1)

    def draw(self, count: int, rng: Generator) -> np.ndarray:
        return rng.random((count, len(self._positions))) < 0.5

    def swapped_genes(self, pairs: int, rng: Generator) -> np.ndarray:
        return self._positions > rng.random((pairs, 1)) * (len(self._positions) - 1)

    def mutate(self, individuals: np.ndarray, rows: np.ndarray, rng: Generator) -> None:
        individuals[rows, pick(len(self._positions), len(rows), rng)] ^= True

    def decode(self, individuals: np.ndarray) -> np.ndarray:
        """Turn individuals into `(n, dimensions)` points in [0, 1]."""
        binary = np.logical_xor.accumulate(individuals.reshape(-1, self.bits), axis=1)
        return (binary @ self._place_values).reshape(-1, self.dimensions) / (2**self.bits - 1)

    def encode(self, points: np.ndarray) -> np.ndarray:
        """Give the individuals nearest to points of the unit cube."""
        levels = np.rint(points * (2**self.bits - 1)).astype(np.int64)
        gray = (levels ^ (levels >> 1))[..., None] & self._place_values.astype(np.int64)
        return gray.reshape(len(points), len(self._positions)) != 0


class Codebooks:
    """Whole codebooks, `(size, n)` each, drawn from `vectors`, with uniform crossover.

    A gene is one codeword. The standard mutation adds Gaussian noise of deviation `noise` to it.
    """

    def __init__(self, vectors: np.ndarray, size: int, noise: float = 8.0) -> None:
        self.vectors = np.asarray(vectors, np.result_type(vectors, np.float32))
        self.size = size
        self.noise = noise

    def draw(self, count: int, rng: Generator) -> np.ndarray:
        total = len(self.vectors)
        rows = [rng.choice(total, self.size, replace=total < self.size) for _ in range(count)]
        return self.vectors[np.array(rows, np.intp).reshape(count, self.size)]

    def swapped_genes(self, pairs: int, rng: Generator) -> np.ndarray:
        return rng.random((pairs, self.size, 1)) < 0.5

    def mutate(self, individuals: np.ndarray, rows: np.ndarray, rng: Generator) -> None:
        noise = rng.normal(0, self.noise, (len(rows), self.vectors.shape[1]))
        individuals[rows, pick(self.size, len(rows), rng)] += noise


def pick(limit: int, count: int, rng: Generator) -> np.ndarray:
    """Draw integers below `limit`: on small batches, several times faster than `rng.integers`."""
    return (rng.random(count) * limit).astype(np.intp)


def cross(genome: Genome, mothers: np.ndarray, fathers: np.ndarray, rng: Generator) -> np.ndarray:
    """Give the first child of every pair, then the second child of every pair."""
    swapped = genome.swapped_genes(len(mothers), rng)
    return np.concatenate(
        [np.where(swapped, fathers, mothers), np.where(swapped, mothers, fathers)]
    )


def mutate_globally(
    genome: Genome, individuals: np.ndarray, fraction: float, rng: Generator
) -> np.ndarray:
    """Give copies of the individuals with this fraction of each one's genes drawn anew."""
    mutants = genome.draw(len(individuals), rng)
    genes = individuals.shape[1]
    if kept := int(genes * (1 - fraction)):
        rows = np.arange(len(individuals))[:, None]
        columns = rng.random((len(individuals), genes)).argsort(axis=1)[:, :kept]
        mutants[rows, columns] = individuals[rows, columns]
    return mutants
