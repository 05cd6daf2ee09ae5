"""Bjøntegaard's comparison of two curves of cost (bytes or seconds) against a quality score."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator

Curve = Sequence[tuple[float, float]]  # (score, cost) points in any order


def _log_cost(curve: Curve) -> PchipInterpolator | None:
    # Exact copies score infinity, and two settings may give one picture: the cheaper one counts.
    cheapest = {score: cost for score, cost in sorted(curve, reverse=True) if math.isfinite(score)}
    if len(cheapest) < 2:
        return None
    scores = sorted(cheapest)
    return PchipInterpolator(scores, np.log([cheapest[score] for score in scores]))


def bd_ratio(curve: Curve, reference: Curve) -> float | None:
    """The cost of `curve` over that of `reference` at equal score; the BD-rate is this minus 1.

    It is the geometric mean over the scores that both reach, and None if they share none.
    """
    ours, theirs = _log_cost(curve), _log_cost(reference)
    if ours is None or theirs is None:
        return None
    low, high = max(ours.x[0], theirs.x[0]), min(ours.x[-1], theirs.x[-1])
    if low >= high:
        return None
    return math.exp((ours.integrate(low, high) - theirs.integrate(low, high)) / (high - low))


def mean_bd_ratio(pairs: Iterable[tuple[Curve, Curve]]) -> tuple[float | None, int]:
    """The mean of `bd_ratio` over pictures, and the number of pictures that have one."""
    ratios = [ratio for pair in pairs if (ratio := bd_ratio(*pair)) is not None]
    return (sum(ratios) / len(ratios) if ratios else None), len(ratios)
