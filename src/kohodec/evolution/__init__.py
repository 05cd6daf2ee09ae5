"""Evolutionary optimisers that look for every peak of a function, not only the highest."""

from kohodec.evolution.clonalg import Clonalg
from kohodec.evolution.genetic import Evolution, Generation, Genetic, evolve
from kohodec.evolution.genomes import Codebooks, Genome, GrayCode
from kohodec.evolution.niching import Niching
from kohodec.evolution.search import Result, maximize

__all__ = [
    "Clonalg",
    "Codebooks",
    "Evolution",
    "Generation",
    "Genetic",
    "Genome",
    "GrayCode",
    "Niching",
    "Result",
    "evolve",
    "maximize",
]
