"""Where the neurons of a map lie."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.networks.vectors import Floats, Indices


class Grid(NamedTuple):
    """Neurons row by row, 1 apart. On a hexagonal grid, odd rows lie half a step to the right."""

    rows: int
    columns: int
    hexagonal: bool

    @property
    def row_height(self) -> float:
        return math.sqrt(3) / 2 if self.hexagonal else 1.0

    def places(self) -> NDArray[np.int64]:
        """Return each neuron's row, and its column in halves of a step."""
        row, column = np.divmod(np.arange(self.rows * self.columns, dtype=np.int64), self.columns)
        return np.column_stack([row, 2 * column + row % 2 * self.hexagonal])

    def positions(self) -> NDArray[np.float64]:
        """Return each neuron's x and y."""
        return self.places()[:, ::-1] * np.array([0.5, self.row_height])

    def arranged(self, weights: Floats) -> Floats:
        """Sort weights onto the grid by their two principal axes: a start without a twist."""
        left, sizes, _ = np.linalg.svd(weights - weights.mean(axis=0), full_matrices=False)
        along, across = left[:, 0], left[:, min(1, sizes.size - 1)]
        lines = np.argsort(along).reshape(max(self.rows, self.columns), -1)
        order = np.take_along_axis(lines, np.argsort(across[lines], axis=1), axis=1)
        return weights[(order if self.rows >= self.columns else order.T).ravel()]

    def touch(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        """Say which pairs are neighbours: a neuron has eight, or six on a hexagonal grid."""
        places = self.places()
        gaps = np.abs(places[first] - places[second])
        return (gaps[:, 0] <= 1) & (gaps[:, 1] <= 2)

    def neighbours(self) -> tuple[Indices, Indices]:
        """Return every ordered pair of different neurons that touch."""
        count = self.rows * self.columns
        steps = np.add.outer([-self.columns, 0, self.columns], [-1, 0, 1])
        steps = np.unique(steps[steps != 0])
        first = np.repeat(np.arange(count), steps.size)
        second = first + np.tile(steps, count)
        inside = (second >= 0) & (second < count)
        first, second = first[inside], second[inside]
        touching = self.touch(first, second)
        return first[touching], second[touching]
