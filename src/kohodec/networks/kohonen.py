"""Kohonen's network: winner-take-all learning, and the self-organising map."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from kohodec.errors import InputError
from kohodec.networks.competition import FINAL_RADIUS, KOHONEN_RATE, SCHEDULES, Recipe
from kohodec.networks.estimator import (
    Clusterer,
    checked_vectors,
    one_of,
    positive,
    schedule_settings,
    whole,
)
from kohodec.networks.grid import Grid
from kohodec.networks.search import find_winners
from kohodec.networks.vectors import group_means, lengths_of

_DEFAULT_NEURONS = 8


class Kohonen(Clusterer):
    """Neurons compete for each vector, and the winner moves towards it: `w += rate * (x - w)`.

    Args:
        n_neurons: How many compete: 8, or as many as `grid` holds.
        grid: `(rows, columns)` makes a map, on which the winner's neighbours learn too.
        topology: The map's grid, "rectangular" or "hexagonal".
        radius: The first width of the map's Gaussian neighbourhood; a fifth of the longer side.
        final_radius: Its last width. A wider one gives a smoother map, and a larger error.
        winner: "distance" for the nearest neuron, or "dot" for the greatest dot product, which
            needs inputs of one length (see `NormalizingInput` and `unit_vectors`).
        renormalize: Rescale a neuron to the inputs' mean length whenever it moves.
        init: "k-means++"; "sample" for distinct training vectors; "random" for weights uniform in
            [0, 1], scaled to the inputs' mean length; or an `(n_neurons, n_features)` array.
            A map sorts drawn weights onto its grid.
        epochs: Passes over the data, each in a fresh order. "auto" is 4 to 40, by the data's size.
        batch_size: Vectors that compete before the neurons move. 1 is the textbook rule.
        learning_rate: The first rate.
        schedule: The rate falls to 0 ("linear") or to a hundredth ("exponential"), or it is
            1 / wins ("mean"), which makes each neuron the mean of all that it has won.
        revive: Between epochs, move neurons that won nothing onto the worst-coded vectors.
            A map's neurons stay where they are.
        random_state: Seeds the start and the order.

    Attributes:
        cluster_centers_: The weights, `(n_neurons, n_features)`. A map's are row by row.
        labels_: Each training vector's winner.
        inertia_: The sum of their squared distances from their winners.
        errors_: The mean squared distance after each epoch, on at most 4,096 fixed rows.

    Example:
        >>> Kohonen(2, init=[[0], [9]]).fit([[0], [1], [8], [9]]).labels_
        array([0, 0, 1, 1])
    """

    def __init__(
        self,
        n_neurons: int | None = None,
        *,
        grid: tuple[int, int] | None = None,
        topology: str = "rectangular",
        radius: float | None = None,
        final_radius: float = FINAL_RADIUS,
        winner: str = "distance",
        renormalize: bool = False,
        init: str | ArrayLike = "k-means++",
        epochs: int | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: float = KOHONEN_RATE,
        schedule: str = "linear",
        revive: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_neurons = n_neurons
        self.grid = grid
        self.topology = topology
        self.radius = radius
        self.final_radius = final_radius
        self.winner = winner
        self.renormalize = renormalize
        self.init = init
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.schedule = schedule
        self.revive = revive
        self.random_state = random_state

    def _recipe(self) -> Recipe:
        settings: dict[str, Any] = schedule_settings(self) | {
            "schedule": one_of(self.schedule, "schedule", SCHEDULES),
            "by_dot": one_of(self.winner, "winner", ("distance", "dot")) == "dot",
            "renormalize": bool(self.renormalize),
        }
        hexagonal = one_of(self.topology, "topology", ("rectangular", "hexagonal")) == "hexagonal"
        given = None if self.n_neurons is None else whole(self.n_neurons, "n_neurons")
        if self.grid is None:
            if hexagonal or self.radius is not None:
                raise InputError("topology and radius apply to a map: give grid=(rows, columns)")
            return Recipe(given or _DEFAULT_NEURONS, **settings)
        if np.shape(self.grid) != (2,):
            raise InputError(f"grid must be (rows, columns), not {self.grid!r}")
        rows, columns = (whole(side, "a side of grid") for side in self.grid)
        if given not in (None, rows * columns):
            raise InputError(f"a grid of {rows} x {columns} cannot hold n_neurons={given}")
        first = max(rows, columns) / 5 if self.radius is None else positive(self.radius, "radius")
        reach = first, min(first, positive(self.final_radius, "final_radius"))
        return Recipe(rows * columns, grid=Grid(rows, columns, hexagonal), reach=reach, **settings)

    def _map(self) -> Grid:
        check_is_fitted(self)
        if self._layer.recipe.grid is None:
            raise InputError("this network is not a map: fit it with grid=(rows, columns)")
        return self._layer.recipe.grid

    def positions(self) -> NDArray[np.float64]:
        """Return each neuron's x and y on the map."""
        return self._map().positions()

    def topographic_error(self, X: ArrayLike) -> float:
        """Return the share of rows whose two best neurons are not neighbours on the map."""
        grid, vectors = self._map(), checked_vectors(self, X, reset=False)
        best, _ = find_winners(vectors, self.cluster_centers_, 2, self._layer.recipe.by_dot)
        return float(np.mean(~grid.touch(best[:, 0], best[:, -1])))

    def u_matrix(self) -> NDArray[np.float64]:
        """Return each neuron's mean distance from its neighbours' weights, as (rows, columns)."""
        grid, weights = self._map(), self.cluster_centers_
        first, second = grid.neighbours()
        if first.size == 0:
            return np.zeros((1, 1))
        distances = lengths_of(weights[first] - weights[second])
        return group_means(distances[:, None], first, len(weights)).reshape(grid[:2])
