"""`maximize`: every algorithm behind one call, on functions of real variables in a box."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from kohodec.errors import InputError
from kohodec.evolution.clonalg import Clonalg, mature
from kohodec.evolution.genetic import Genetic, evolve
from kohodec.evolution.genomes import GrayCode
from kohodec.evolution.hills import SETTLED_STEP, climb, climb_cost, on_new_hills
from kohodec.evolution.niching import Niching, find_peaks
from kohodec.evolution.population import Budget, Population, Seed, as_fitness, check_count

Method = Niching | Genetic | Clonalg

METHODS: dict[str, Method] = {
    "apoptosis": Niching(),
    "published": Genetic(),
    "classic": Genetic.classic(),
    "clonalg": Clonalg(),
}
RESERVE = 0.04  # The share of the budget that is kept for telling the final points' hills apart.


@dataclass(frozen=True)
class Result:
    """What `maximize` found.

    Attributes:
        x: The best point that was evaluated, `(d,)`.
        fun: Its value.
        optima: The distinct peaks, `(k, d)`, best first. Lower peaks are included.
        values: Their values, `(k,)`.
        archive: Every solution saved at a renewal, `(m, d)`, repeats included.
        evaluations: The number of points evaluated; never more than the budget.
    """

    x: np.ndarray
    fun: float
    optima: np.ndarray
    values: np.ndarray
    archive: np.ndarray
    evaluations: int


def maximize(
    f: Callable[[np.ndarray], Any],
    bounds: ArrayLike,
    method: str | Method = "apoptosis",
    *,
    budget: int = 50_000,
    seed: Seed = None,
    vectorized: bool = False,
) -> Result:
    """Find the peaks of `f` within `bounds`, a `(low, high)` pair for each variable.

    Args:
        f: Maps a point `(d,)` to a number, or, if `vectorized`, `(n, d)` to `(n,)`. It may give
            NaN where it is undefined.
        method: "apoptosis" (the hybrid, improved), "published" (the hybrid as first described),
            "classic" or "clonalg"; or the settings `Niching(...)`, `Genetic(...)`, `Clonalg(...)`.
        budget: The most points that `f` is asked about.
        seed: The same seed gives the same result.

    >>> result = maximize(lambda x: -((x[0] ** 2 - 1) ** 2), [(-2, 2)], budget=2000, seed=0)
    >>> sorted(result.optima.round(4).ravel().tolist())
    [-1.0, 1.0]
    """
    settings = METHODS.get(method) if isinstance(method, str) else method
    if not isinstance(settings, Method):
        raise InputError(f"unknown method {method!r}: choose one of {', '.join(METHODS)}")
    check_count("budget", budget, 1)
    objective = _Objective(f, bounds, vectorized)
    purse = Budget(objective, budget - int(RESERVE * budget))
    archive, last = _search(settings, objective, purse, np.random.default_rng(seed))
    if not len(objective.record):
        raise InputError(f"f gave NaN or -inf at all {purse.spent} points tried: check the bounds")

    purse.limit = budget
    peaks, _ = on_new_hills(objective.record + archive + last, last[:0], purse)
    if objective.record.fitness[0] > peaks.fitness[0]:  # A probe can be the best point of all.
        rival = np.linalg.norm(peaks.individuals - objective.record.individuals, axis=1).argmin()
        peaks.replace(np.array([rival]), objective.record)
        peaks = peaks.best()
    optima = objective.place(peaks.individuals)
    return Result(
        x=optima[0].copy(),
        fun=float(peaks.fitness[0]),
        optima=optima,
        values=peaks.fitness,
        archive=objective.place(archive.individuals),
        evaluations=purse.spent,
    )


def _search(
    settings: Method, objective: "_Objective", budget: Budget, rng: Generator
) -> tuple[Population, Population]:
    """Give the archive and the last population's solutions, as points of the unit cube."""
    dimensions = objective.dimensions
    if isinstance(settings, Niching):
        # The best point may turn up too late to be climbed, or stall on a ridge: it goes last.
        last_climb = min(budget.left // 10, 2 * climb_cost(dimensions))
        budget.limit -= last_climb
        peaks = find_peaks(dimensions, settings, budget, rng)
        budget.limit += last_climb
        climb(objective.record, np.full(len(objective.record), SETTLED_STEP), budget, rng)
        return peaks, peaks[:0]

    genome = GrayCode(dimensions)

    def fitness(individuals: np.ndarray) -> np.ndarray:
        return budget.score(genome.decode(individuals)).fitness

    if isinstance(settings, Clonalg):
        last = mature(genome, settings, Budget(fitness, budget.left), rng)
        archive = last[:0]
    else:
        run = evolve(genome, fitness, settings, budget=budget.left, seed=rng)
        archive, last = run.archive, run.population
    return (
        Population(genome.decode(archive.individuals), archive.fitness),
        Population(genome.decode(last.individuals), last.fitness),
    )


class _Objective:
    """The user's function, seen on the unit cube. It keeps the best point in `record`."""

    def __init__(self, f: Callable[[np.ndarray], Any], bounds: ArrayLike, vectorized: bool) -> None:
        self._f = f
        self._vectorized = vectorized
        self._low, self._high = _checked_bounds(bounds).T
        width = self._high - self._low
        # A fixed variable gets no axis of the cube, or each peak would be a whole line.
        self._axes = np.diag(width)[width > 0 if width.any() else [0]]
        self.dimensions = len(self._axes)
        self.record = Population(np.empty((0, self.dimensions)), np.empty(0))
        self._height = -np.inf

    def place(self, unit_points: np.ndarray) -> np.ndarray:
        return np.minimum(self._low + unit_points @ self._axes, self._high)

    def __call__(self, unit_points: np.ndarray) -> np.ndarray:
        points = self.place(unit_points)
        if self._vectorized:
            values = as_fitness(self._f(points), len(points))
        else:
            values = as_fitness([np.squeeze(self._f(point)) for point in points], len(points))
        best = values.argmax()
        if values[best] > self._height:
            self._height = values[best]
            self.record = Population(unit_points[[best]], values[[best]])
        return values


def _checked_bounds(bounds: ArrayLike) -> np.ndarray:
    wanted = "bounds must be one finite (low, high) pair for each variable, with low <= high"
    try:
        box = np.asarray(bounds, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(wanted) from error
    if box.ndim != 2 or box.shape[1] != 2 or not len(box):
        raise InputError(f"{wanted}, such as [(0, 1), (-5, 5)]; these have shape {box.shape}")
    with np.errstate(over="ignore", invalid="ignore"):
        width = box[:, 1] - box[:, 0]
    if len(wrong := np.flatnonzero(~np.isfinite(width) | (width < 0))):
        raise InputError(f"{wanted}; variable {wrong[0]} has {tuple(box[wrong[0]].tolist())}")
    return box
