"""Problems 1 to 10 of the CEC 2013 niching benchmark (Li, Engelbrecht and Epitropakis).

Every function is vectorized and is to be maximised. An optimiser may see `function`, `bounds`
and `budget`; the other fields are for scoring.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    """A test function with `peaks` global optima of one `height`, over `radius` apart."""

    name: str
    function: Callable[[np.ndarray], np.ndarray]
    bounds: list[tuple[float, float]]
    peaks: int
    height: float
    radius: float
    budget: int

    def peak_ratio(self, points: np.ndarray, accuracy: float = 1e-4) -> float:
        """Give the share of the global optima that are among these `(n, d)` points."""
        values = self.function(points)
        order = np.argsort(-values, kind="stable")
        left = points[order[np.abs(values[order] - self.height) <= accuracy]]
        found = 0
        while len(left) and found < self.peaks:
            found += 1
            left = left[np.linalg.norm(left - left[0], axis=1) > self.radius]
        return found / self.peaks


def _trap(x: np.ndarray) -> np.ndarray:
    corners = [0, 2.5, 5, 7.5, 12.5, 17.5, 22.5, 27.5, 30]
    return np.interp(x[:, 0], corners, [200, 0, 160, 0, 140, 0, 160, 0, 200])


def _equal_maxima(x: np.ndarray) -> np.ndarray:
    return np.sin(5 * np.pi * x[:, 0]) ** 6


def _decreasing_maxima(x: np.ndarray) -> np.ndarray:
    envelope = np.exp(-2 * np.log(2) * ((x[:, 0] - 0.08) / 0.854) ** 2)
    return envelope * _equal_maxima(x**0.75 - 0.05)


def _himmelblau(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return 200 - (x**2 + y - 11) ** 2 - (x + y**2 - 7) ** 2


def _camel_back(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return -((4 - 2.1 * x**2 + (x**2) ** 2 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2)


def _shubert(x: np.ndarray) -> np.ndarray:
    j = np.arange(1.0, 6.0)
    return -(np.cos(x[..., None] * (j + 1) + j) @ j).prod(axis=1)


def _vincent(x: np.ndarray) -> np.ndarray:
    return np.sin(10 * np.log(x)).sum(axis=1) / x.shape[1]


def _rastrigin(x: np.ndarray) -> np.ndarray:
    return -(10 + 9 * np.cos(2 * np.pi * np.array([3, 4]) * x)).sum(axis=1)


CEC2013 = (
    Problem("Five-uneven-peak trap", _trap, [(0, 30)], 2, 200, 0.01, 50_000),
    Problem("Equal maxima", _equal_maxima, [(0, 1)], 5, 1, 0.01, 50_000),
    Problem("Uneven decreasing maxima", _decreasing_maxima, [(0, 1)], 1, 1, 0.01, 50_000),
    Problem("Himmelblau", _himmelblau, [(-6, 6)] * 2, 4, 200, 0.01, 50_000),
    Problem(
        "Six-hump camel back",
        _camel_back,
        [(-1.9, 1.9), (-1.1, 1.1)],
        2,
        1.031628453489877,
        0.5,
        50_000,
    ),
    Problem("Shubert 2-D", _shubert, [(-10, 10)] * 2, 18, 186.7309088310239, 0.5, 200_000),
    Problem("Vincent 2-D", _vincent, [(0.25, 10)] * 2, 36, 1, 0.2, 200_000),
    Problem("Shubert 3-D", _shubert, [(-10, 10)] * 3, 81, 2709.093505572820, 0.5, 400_000),
    Problem("Vincent 3-D", _vincent, [(0.25, 10)] * 3, 216, 1, 0.2, 400_000),
    Problem("Modified Rastrigin", _rastrigin, [(0, 1)] * 2, 12, -2, 0.01, 200_000),
)
