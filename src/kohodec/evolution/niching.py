"""The apoptosis hybrid with polished peaks and steered renewals: the default of `maximize`.

As published, a renewal forgets everything, so the population keeps returning to the widest hills
and spends most of its budget on the last digits. Here evolution only has to find a hill:

1. Founders are drawn at random or bred from archived peaks. Those on archived hills die.
2. The rest evolve, with apoptosis, on a grid coarse enough for saturation to come early.
3. The dominant genotypes and the fittest founders climb their hills and join the archive.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from kohodec.evolution.genetic import Genetic, dominant, next_generation
from kohodec.evolution.genomes import GrayCode
from kohodec.evolution.hills import climb, climb_cost, on_new_hills
from kohodec.evolution.population import Budget, Population, check_range

BITS = 8
FOUNDERS = 12  # Points drawn for each slot of a renewed population.
GENERATIONS = 10  # For each dimension; a population that has not saturated by then is renewed.
CLIMBERS = 12
LARGEST_STEP = 0.02


@dataclass(frozen=True)
class Niching:
    """Settings of the improved apoptosis hybrid.

    Attributes:
        genetic: How each population evolves until it is renewed.
        bred: The share of founders that are bred from archived peaks; the rest are random.
    """

    genetic: Genetic = field(default_factory=Genetic)
    bred: float = 0.5

    def __post_init__(self) -> None:
        check_range("bred", self.bred, 0, 1)


def find_peaks(dimensions: int, settings: Niching, budget: Budget, rng: Generator) -> Population:
    """Spend a budget that scores points of the unit cube, and give the peaks, best first."""
    size = settings.genetic.population
    # With many variables, several rounds of breeding gain more than one round of many climbs.
    patience = max(1, dimensions - 2)
    peaks = Population(np.empty((0, dimensions)), np.empty(0))
    while budget.left:
        count = max(1, min(FOUNDERS * size, budget.left // 20))
        bred = int(settings.bred * count) if len(peaks) else 0
        drawn = np.concatenate([_breed(peaks, bred, rng), rng.random((count - bred, dimensions))])
        founders, _ = on_new_hills(budget.score(drawn), peaks, budget)

        spares = rng.random((size, dimensions))
        first = np.concatenate([founders.individuals, spares])[:size]
        evolved = _evolve_to_saturation(first, settings.genetic, budget, rng)

        climbers = int(np.clip(budget.left // (climb_cost(dimensions) * patience), 1, CLIMBERS))
        starts, room = on_new_hills(evolved + founders[: 2 * CLIMBERS], peaks, budget)
        steps = np.minimum(room[:climbers] / 10, LARGEST_STEP)
        tops, _ = on_new_hills(climb(starts[:climbers], steps, budget, rng), peaks, budget)
        peaks = (peaks + tops).best()
    return peaks


def _breed(peaks: Population, count: int, rng: Generator) -> np.ndarray:
    """Cross pairs of peaks variable by variable, and now and then draw a variable anew."""
    dimensions = peaks.individuals.shape[1]
    # Cubing sends half of the draws to the best eighth of the archive.
    mothers, fathers = peaks.individuals[(rng.random((2, count)) ** 3 * len(peaks)).astype(np.intp)]
    swapped, redrawn, fresh = rng.random((3, count, dimensions))
    return np.where(redrawn < 0.5 / dimensions, fresh, np.where(swapped < 0.5, fathers, mothers))


def _evolve_to_saturation(
    points: np.ndarray, settings: Genetic, budget: Budget, rng: Generator
) -> Population:
    """Evolve these points on a fifth of what is left at most, and give the dominant ones."""
    genome = GrayCode(points.shape[1], BITS)
    share = Budget(lambda bits: budget.score(genome.decode(bits)).fitness, budget.left // 5)
    if share.left < 2 * len(points):
        return budget.score(points[:0])
    population = share.score(genome.encode(points))
    for _ in range(GENERATIONS * genome.dimensions):
        population, saturation = next_generation(genome, population, settings, share, rng)
        if saturation > settings.threshold or not share.left:
            break
    leaders = dominant(population)
    return Population(genome.decode(leaders.individuals), leaders.fitness)
