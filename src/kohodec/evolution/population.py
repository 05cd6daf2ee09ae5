"""Scored individuals, and the budget of evaluations that scoring them spends."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from kohodec.errors import InputError

Fitness = Callable[[np.ndarray], np.ndarray]
Seed = int | np.random.Generator | None


@dataclass(slots=True)
class Population:
    """Individuals, along the first axis, and the fitness of each."""

    individuals: np.ndarray
    fitness: np.ndarray

    def __len__(self) -> int:
        return len(self.fitness)

    def __getitem__(self, rows: np.ndarray | slice) -> "Population":
        return Population(self.individuals[rows], self.fitness[rows])

    def __add__(self, other: "Population") -> "Population":
        return Population(
            np.concatenate([self.individuals, other.individuals]),
            np.concatenate([self.fitness, other.fitness]),
        )

    def best(self, count: int | None = None) -> "Population":
        """Give the fittest, best first; among equals the earlier one leads."""
        return self[(-self.fitness).argsort(kind="stable")[:count]]

    def replace(self, slots: np.ndarray, newcomers: "Population") -> None:
        """Put newcomers in these slots, in order; there may be fewer of them than slots."""
        self.individuals[slots[: len(newcomers)]] = newcomers.individuals
        self.fitness[slots[: len(newcomers)]] = newcomers.fitness

    def species(self) -> list[list[int]]:
        """Group the slots that hold equal genotypes, the largest group first."""
        groups: dict[bytes, list[int]] = {}
        for slot, individual in enumerate(self.individuals):
            groups.setdefault(individual.tobytes(), []).append(slot)
        return sorted(groups.values(), key=len, reverse=True)


class Budget:
    """The only caller of a fitness function, so no algorithm can spend more than `limit`."""

    def __init__(self, fitness: Fitness, limit: int) -> None:
        self._fitness = fitness
        self.limit = limit
        self.spent = 0

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def score(self, individuals: np.ndarray) -> Population:
        """Evaluate as many of the individuals as the budget allows."""
        individuals = individuals[: self.left]
        if not len(individuals):
            return Population(individuals, np.empty(0))
        self.spent += len(individuals)
        return Population(individuals, self._fitness(individuals))

    def score_all(self, individuals: np.ndarray) -> np.ndarray:
        """Give a fitness for every individual: minus infinity for those beyond the budget."""
        fitness = self.score(individuals).fitness
        if unpaid := len(individuals) - len(fitness):
            return np.concatenate([fitness, np.full(unpaid, -np.inf)])
        return fitness


def as_fitness(values: ArrayLike, count: int) -> np.ndarray:
    """Check what a user's function gave for `count` individuals. NaN counts as the worst."""
    given = np.asarray(values)
    if given.shape != (count,) or given.dtype.kind not in "biuf":
        raise InputError(
            f"the function must give one real number for each of {count} points, "
            f"but gave {given.dtype} values of shape {given.shape}"
        )
    return np.fmax(given, -np.inf, dtype=np.float64)


def check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_range(name: str, value: object, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be between {low} and {high}, not {value!r}")
