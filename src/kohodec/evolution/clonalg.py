"""CLONALG, the clonal selection algorithm of artificial immune systems."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from kohodec.evolution.genomes import GrayCode
from kohodec.evolution.population import Budget, Population, check_count, check_range

# The worst antibody flips this share of its bits, the best exp(-DECAY) times as many.
FLIP_CHANCE = 0.3
DECAY = 2.0


@dataclass(frozen=True)
class Clonalg:
    """Settings of CLONALG.

    Attributes:
        population: The number of antibodies, and so the most peaks that a run can hold.
        clones: Mutated copies of each antibody in each generation.
        redrawn: The share of the population, the worst, drawn anew in each generation.
    """

    population: int = 50
    clones: int = 10
    redrawn: float = 0.0

    def __post_init__(self) -> None:
        check_count("population", self.population, 1)
        check_count("clones", self.clones, 1)
        check_range("redrawn", self.redrawn, 0, 1)


def mature(genome: GrayCode, settings: Clonalg, budget: Budget, rng: Generator) -> Population:
    """Spend the budget, and give the last antibodies."""
    antibodies = budget.score(genome.draw(settings.population, rng))
    redrawn = min(int(settings.redrawn * len(antibodies)), len(antibodies) - 1)
    while budget.left:
        _select_clones(antibodies, settings.clones, budget, rng)
        if redrawn:
            worst = antibodies.fitness.argsort()[:redrawn]
            antibodies.replace(worst, budget.score(genome.draw(redrawn, rng)))
    return antibodies


def _select_clones(antibodies: Population, clones: int, budget: Budget, rng: Generator) -> None:
    """Replace each antibody by the best of its own clones, if that is better."""
    count, bits = antibodies.individuals.shape
    chance = np.maximum(FLIP_CHANCE * np.exp(-DECAY * _affinity(antibodies.fitness)), 1 / bits)
    flips = rng.random((clones, count, bits), np.float32) < chance.astype(np.float32)[:, None]
    mutants = antibodies.individuals ^ flips
    fitness = budget.score_all(mutants.reshape(-1, bits)).reshape(clones, count)
    slots = (fitness.max(axis=0) > antibodies.fitness).nonzero()[0]
    winners = fitness.argmax(axis=0)[slots], slots
    antibodies.replace(slots, Population(mutants[winners], fitness[winners]))


def _affinity(fitness: np.ndarray) -> np.ndarray:
    """Scale fitness to [0, 1] within the population; 0 for all if all are equal."""
    finite = fitness[np.isfinite(fitness)]
    if not len(finite) or finite.min() == finite.max():
        return np.zeros(len(fitness))
    return np.clip((fitness - finite.min()) / np.ptp(finite), 0, 1)
