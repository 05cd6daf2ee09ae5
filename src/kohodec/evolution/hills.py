"""Telling the hills of a function apart, and climbing them. Points lie in the unit cube."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from kohodec.evolution.population import Budget, Population

SAME_POINT = 1e-6
ROUNDING = 1e-13  # A dip of less than this share of the value is no valley.
NEIGHBOURS = 3  # How many better points a point is compared with, nearest first.
# Where a path between two points is probed; uneven, so as not to fall in step with a period.
PROBES = (0.47, 0.19, 0.77)
FINAL_STEP = 1e-8
SETTLED_STEP = 1e-3  # A climb that is cut short counts as a peak if its steps are this small.


def on_new_hills(
    points: Population, known: Population, budget: Budget
) -> tuple[Population, np.ndarray]:
    """Keep the points that a valley parts from their nearest betters, `known` ones included.

    Give them best first, with each one's distance to the nearest better point. A point that the
    budget cannot test is dropped.
    """
    points = points[points.fitness > -np.inf].best()
    if not len(points):
        return points, np.empty(0)
    others = known + points
    rivals, distances = _nearest_betters(points, others)
    floors = points.fitness * (1 - ROUNDING * np.sign(points.fitness))
    alive = (distances[:, 0] > SAME_POINT).nonzero()[0]
    for rank in range(rivals.shape[1]):
        unsure = alive[np.isfinite(distances[alive, rank])]
        for share in PROBES:
            start, end = points.individuals[unsure], others.individuals[rivals[unsure, rank]]
            probed = budget.score(start + share * (end - start)).fitness
            valley = (probed < floors[unsure[: len(probed)]]).nonzero()[0]
            unsure = np.delete(unsure, valley)
        alive = alive[~np.isin(alive, unsure)]
    return points[alive], distances[alive, 0]


def _nearest_betters(points: Population, others: Population) -> tuple[np.ndarray, np.ndarray]:
    """Give rows of `others`, which ends with `points`, and their distances; infinite for none."""
    ranks = (-others.fitness).argsort(kind="stable").argsort()
    own_ranks = ranks[-len(points) :]
    count = min(NEIGHBOURS, len(others))
    rivals = np.empty((len(points), count), np.intp)
    distances = np.empty((len(points), count))
    for first in range(0, len(points), 256):
        rows = slice(first, first + 256)
        table = cdist(points.individuals[rows], others.individuals)
        table[(ranks >= own_ranks[rows, None]) & (table > SAME_POINT)] = np.inf
        table[:, -len(points) :][own_ranks >= own_ranks[rows, None]] = np.inf
        each = np.arange(len(table))
        for rank in range(count):
            rivals[rows, rank] = nearest = table.argmin(axis=1)
            distances[rows, rank] = table[each, nearest]
            table[each, nearest] = np.inf
    return rivals, distances


def climb_cost(dimensions: int) -> int:
    """Give the evaluations that one climb usually takes."""
    return dimensions * (90 + 20 * dimensions)


def climb(starts: Population, steps: np.ndarray, budget: Budget, rng: Generator) -> Population:
    """Take every point to the top of its hill, and give those that got there.

    Each climber is a (1+1) evolution strategy that learns the size and the shape of its steps.
    It only compares values, so kinks and the function's scale do not matter. All climbers move
    together, which keeps a vectorized function busy.
    """
    count, dimensions = starts.individuals.shape
    tops = starts[np.arange(count)]
    shapes = steps[:, None, None] * np.eye(dimensions)
    sizes = steps.copy()
    # Steps hold their size when one trial in five succeeds.
    grow = np.exp(0.8 / (1 + dimensions / 2))
    shrink = grow**-0.25
    stretch = 2 / (dimensions**2 + 6)
    active = np.arange(count)
    for _ in range(10 * dimensions * (dimensions + 2)):
        points, fitness, shape = tops.individuals[active], tops.fitness[active], shapes[active]
        for normal in rng.standard_normal((10, len(active), dimensions, 1)):
            move = shape @ normal
            trials = (points + move[..., 0]).clip(0, 1)
            values = budget.score_all(trials)
            better = values > fitness
            points = np.where(better[:, None], trials, points)
            fitness = np.maximum(values, fitness)
            won = better[:, None, None]
            shape = np.where(
                won, grow * (shape + stretch * (move * normal.mT - shape)), shrink * shape
            )
            if not budget.left:
                break
        tops.replace(active, Population(points, fitness))
        shapes[active] = shape
        sizes[active] = np.abs(shape).max(axis=(1, 2))
        active = active[sizes[active] > FINAL_STEP]
        if not len(active) or not budget.left:
            break
    return tops[sizes < SETTLED_STEP]
