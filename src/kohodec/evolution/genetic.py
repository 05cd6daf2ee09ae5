"""The genetic algorithm, classic or with apoptosis (R. Bobnev, 2014), on any genome."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from kohodec.evolution.genomes import Genome, cross, mutate_globally, pick
from kohodec.evolution.population import (
    Budget,
    Fitness,
    Population,
    Seed,
    as_fitness,
    check_count,
    check_range,
)


@dataclass(frozen=True)
class Genetic:
    """Settings of the genetic algorithm. The defaults are the apoptosis hybrid as published.

    Attributes:
        population: Individuals alive at one time.
        crossover: Parents chosen in each generation, as a share of the population.
        mutation: The chance that a child gets the standard mutation.
        apoptosis: Whether a pair of identical parents is mutated instead of crossed.
        threshold: The saturation above which the dominant genotypes are archived and the
            population is renewed. Saturation cannot pass 0.5, so 0.5 means never.
        fraction: The share of genes that a global mutation draws anew.
        max_copies: Apoptosis at selection: copies of a genotype beyond this are mutated globally.
        gate: Apoptosis at crossover acts only while saturation is above this.
        elitist: Whether children must beat parents to survive, or always replace the worst.
    """

    population: int = 50
    crossover: float = 0.8
    mutation: float = 0.3
    apoptosis: bool = True
    threshold: float = 0.25
    fraction: float = 1.0
    max_copies: int | None = None
    gate: float = 0.0
    elitist: bool = True

    def __post_init__(self) -> None:
        check_count("population", self.population, 2)
        check_range("crossover", self.crossover, 0, 1)
        check_range("mutation", self.mutation, 0, 1)
        check_range("threshold", self.threshold, 0, 0.5)
        check_range("fraction", self.fraction, 0.5, 1)
        check_range("gate", self.gate, 0, 0.5)
        if self.max_copies is not None:
            check_count("max_copies", self.max_copies, 1)

    @classmethod
    def classic(cls, population: int = 50) -> Self:
        """The textbook algorithm: no apoptosis and no renewal."""
        return cls(population, apoptosis=False, threshold=0.5)

    @property
    def pairs(self) -> int:
        return max(1, int(self.crossover * self.population / 2 + 1e-9))


class Generation(NamedTuple):
    """The state after one generation. `saturation` is half the share of identical pairs."""

    evaluations: int
    best_fitness: float
    saturation: float


@dataclass(frozen=True)
class Evolution:
    """The best individual ever met, the archived solutions and the last population."""

    best: np.ndarray
    best_fitness: float
    archive: Population
    population: Population
    evaluations: int


def evolve(
    genome: Genome,
    fitness: Fitness,
    settings: Genetic,
    *,
    budget: int,
    seed: Seed = None,
    progress: Callable[[Generation], object] | None = None,
) -> Evolution:
    """Maximise `fitness`, which maps a batch of individuals to one number each.

    Exactly `budget` individuals are evaluated. `progress` is called after every generation.
    """
    check_count("budget", budget, 1)
    rng = np.random.default_rng(seed)
    purse = Budget(lambda batch: as_fitness(fitness(batch), len(batch)), budget)
    population = purse.score(genome.draw(settings.population, rng))
    archive = population[:0]
    record = -np.inf
    while purse.left:
        population, saturation = next_generation(genome, population, settings, purse, rng)
        if saturation > settings.threshold and purse.left >= settings.population:
            archive += dominant(population)
            record = max(record, population.fitness.max())
            population = purse.score(genome.draw(settings.population, rng))
        if progress:
            record = max(record, population.fitness.max())
            progress(Generation(purse.spent, float(record), saturation))
    best = (archive + population).best(1)
    return Evolution(best.individuals[0], float(best.fitness[0]), archive, population, purse.spent)


def next_generation(
    genome: Genome, population: Population, settings: Genetic, budget: Budget, rng: Generator
) -> tuple[Population, float]:
    """Breed once, using up `population`. Give the survivors and the parents' saturation."""
    pairs = settings.pairs
    slots = _tournaments(population.fitness, 2 * pairs, rng).reshape(2, pairs)
    mothers, fathers = population.individuals[slots]
    identical = (mothers == fathers).reshape(pairs, -1).all(axis=1) & (slots[0] != slots[1])
    saturation = np.count_nonzero(identical) / (2 * pairs)

    children = cross(genome, mothers, fathers, rng)
    mutated = rng.random(2 * pairs) < settings.mutation
    if settings.apoptosis and saturation > settings.gate:
        # One child of an identical pair refines the solution; the other child and one parent
        # start afresh. The later slot dies, so the first copy of a genotype always lives.
        twins = identical.nonzero()[0]
        mutated[twins], mutated[pairs + twins] = True, False
        children[pairs + twins] = mutate_globally(genome, mothers[twins], settings.fraction, rng)
        dying = np.bincount(slots[:, twins].max(axis=0)).nonzero()[0]
        _recycle(genome, population, dying, settings, budget, rng)
    genome.mutate(children, mutated.nonzero()[0], rng)

    offspring = budget.score(children)
    size = len(population)
    if not settings.elitist:
        population = population.best(max(1, size - len(offspring)))
    # Children win ties, or equally fit genotypes would hold their slots and never saturate.
    survivors = (offspring + population).best(size)
    if settings.max_copies is not None:
        excess = [slot for group in survivors.species() for slot in group[settings.max_copies :]]
        _recycle(genome, survivors, np.array(excess, np.intp), settings, budget, rng)
    return survivors, saturation


def dominant(population: Population) -> Population:
    """Give the two most frequent genotypes and the fittest one, each once."""
    slots = {group[0] for group in population.species()[:2]} | {int(population.fitness.argmax())}
    return population[np.array(sorted(slots))]


def _tournaments(fitness: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    first, second = pick(len(fitness), 2 * count, rng).reshape(2, count)
    return np.asarray(np.where(fitness[first] >= fitness[second], first, second))


def _recycle(
    genome: Genome,
    population: Population,
    slots: np.ndarray,
    settings: Genetic,
    budget: Budget,
    rng: Generator,
) -> None:
    """Replace the individuals in these slots by global mutants of themselves."""
    mutants = mutate_globally(genome, population.individuals[slots], settings.fraction, rng)
    population.replace(slots, budget.score(mutants))
