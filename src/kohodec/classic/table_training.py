"""The five table methods: each prepares the blocks, trains a codebook and picks the winners.

They train the `Layer` that the estimators wrap, because importing scikit-learn would take longer
than the whole job.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.blocks import in_chunks
from kohodec.classic.settings import Classic, Progress
from kohodec.classic.table import Table
from kohodec.networks.competition import Layer, Recipe, gas_recipe
from kohodec.networks.search import find_winners
from kohodec.networks.vectors import (
    Floats,
    Indices,
    as_floats,
    first_distinct,
    group_means,
    lengths_of,
    lift,
    some_rows,
    unit_vectors,
)

_MOST_SAMPLE = 1 << 17  # A larger picture is learnt from this many blocks.
_PUBLISHED_EPOCHS = 10
_GENERATIONS, _POPULATION, _FITNESS_BLOCKS = 50, 20, 1 << 14
_DECIMALS = 5  # Directions are rounded as the text format prints them, so both decode alike.


class Job(NamedTuple):
    classic: Classic
    blocks: NDArray[np.uint8]
    sample: NDArray[np.uint8]  # The blocks to train on.
    neurons: int  # As asked for, or as many as there are different blocks.
    rng: np.random.Generator
    progress: Progress | None

    def train(self, recipe: Recipe, vectors: Floats) -> NDArray[np.float64]:
        """Return the weights that a recipe learns, with the user's epochs and rate if given."""
        epochs, rate = self.classic.epochs or recipe.epochs, self.classic.rate or recipe.rate
        layer = Layer(replace(recipe, epochs=epochs, rate=rate), vectors, self.rng)
        layer.train(vectors, self.progress)
        return layer.weights.astype(np.float64)


def _pixel_table(job: Job, weights: Floats) -> Table:
    """Round the weights to pixels first, so that each block gets the best row that is stored."""
    rows = np.rint(weights.astype(np.float64)).clip(0, 255)
    return Table(
        job.classic.block, rows, find_winners(job.blocks, rows.astype(np.float32))[0][:, 0]
    )


def _with_normalizing_input(job: Job, recipe: Recipe) -> Table:
    weights = job.train(recipe, lift(job.sample, 255 * job.classic.block))
    return _pixel_table(job, weights[:, :-1])


def _kohonen(job: Job) -> Table:
    return _with_normalizing_input(job, Recipe(job.neurons))


def _gas(job: Job) -> Table:
    return _with_normalizing_input(job, gas_recipe(job.neurons))


def _directions(job: Job) -> tuple[NDArray[np.float64], Indices]:
    """Train on blocks of length 1, and return the weights and each block's winner."""
    recipe = Recipe(job.neurons, by_dot=True, renormalize=True)
    if job.classic.as_published:
        recipe = Recipe(
            job.classic.neuron_count,
            init="random",
            epochs=_PUBLISHED_EPOCHS,
            batch_size=1,
            by_dot=True,
            revive=False,
        )
    weights = job.train(recipe, unit_vectors(job.sample))
    neurons = weights.astype(np.float32)
    winners = [
        find_winners(unit_vectors(chunk), neurons, by_dot=True)[0][:, 0]
        for chunk in in_chunks(job.blocks)
    ]
    return weights.round(_DECIMALS), np.concatenate(winners)


def _unit(job: Job) -> Table:
    table, lengths = Table(job.classic.block, *_directions(job)), lengths_of(job.blocks)
    if job.classic.as_published:
        return table._replace(scale=round(float(lengths.mean()), 2))
    return table._replace(gains=np.rint(lengths / table.block).astype(np.uint8))


def _counterprop(job: Job) -> Table:
    weights, winners = _directions(job)
    grossberg = group_means(job.blocks, winners, len(weights))
    return Table(job.classic.block, np.rint(grossberg), winners)


def _genetic(job: Job) -> Table:
    from kohodec.evolution import Codebooks, Generation, Genetic, evolve

    judges = as_floats(some_rows(job.sample, _FITNESS_BLOCKS, job.rng))
    settings = Genetic(population=_POPULATION)
    budget = _POPULATION + 2 * settings.pairs * (job.classic.epochs or _GENERATIONS)

    def fitness(codebooks: Floats) -> Floats:
        return np.array([-find_winners(judges, book)[1].mean(dtype=float) for book in codebooks])

    def report(generation: Generation) -> None:
        if job.progress:
            job.progress(generation.evaluations, budget)

    genome = Codebooks(np.unique(job.sample, axis=0), job.neurons)
    found = evolve(genome, fitness, settings, budget=budget, seed=job.rng, progress=report)
    return _pixel_table(job, found.best)


_METHODS: dict[str, Callable[[Job], Table]] = {
    "kohonen": _kohonen,
    "unit": _unit,
    "gas": _gas,
    "counterprop": _counterprop,
    "genetic": _genetic,
}


def _spreads(blocks: NDArray[np.uint8], table: Table) -> NDArray[np.float64]:
    """Return each group's standard deviation at each input, in the units of the weights."""
    are_pixels = table.gains is None and table.scale is None
    moments: Any = 0
    for chunk, winners in zip(in_chunks(blocks), in_chunks(table.winners), strict=True):
        vectors = (chunk if are_pixels else unit_vectors(chunk)).astype(np.float64)
        sizes = np.bincount(winners, minlength=len(table.weights))[:, None]
        moments += sizes * group_means(np.hstack([vectors, vectors**2]), winners, len(sizes))
    sizes = np.bincount(table.winners, minlength=len(table.weights))[:, None]
    means, squares = np.hsplit(moments / np.maximum(sizes, 1), 2)
    return np.sqrt(np.maximum(squares - means**2, 0)).round(2 if are_pixels else _DECIMALS)


def train_table(blocks: NDArray[np.uint8], classic: Classic, progress: Progress | None) -> Table:
    rng = np.random.default_rng(classic.seed)
    sample = some_rows(blocks, _MOST_SAMPLE, rng)
    neurons = first_distinct(sample, np.arange(len(sample)), classic.neuron_count).size
    table = _METHODS[classic.name](Job(classic, blocks, sample, neurons, rng, progress))
    if classic.spread:
        return table._replace(spreads=_spreads(blocks, table), seed=classic.seed)
    return table
