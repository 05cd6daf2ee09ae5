"""Finds where a dear, nearly straight function just reaches zero, in few trials."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

_MOST_TRIALS = 10
_LONGEST_MOVE = 3.0
_NARROWEST = 1e-3
_MOST_REHEARSALS = 3
_BASELINE = 0.35
_NOISY_MOVE = 0.05  # Over a shorter move, a coder's curve is too rough to give a slope.
_DOUBT = 2.0  # How far weak evidence may move the slope.


class Guess(NamedTuple):
    x: float
    slope: float


def rehearse(
    slack_at: Callable[[float], float], guess: Guess, bounds: tuple[float, float]
) -> Guess:
    """Improve a guess with a few trials of a cheap likeness of the function."""
    x, slope = guess
    slack = slack_at(x := _clip(x, bounds))
    for _ in range(_MOST_REHEARSALS):
        if not math.isfinite(slack):
            return guess
        # Points that are too close together would give the slope of the likeness's noise.
        move = math.copysign(_clip(abs(slack / slope), (_BASELINE, _LONGEST_MOVE)), -slack)
        x, before = _clip(x + move, bounds), slack
        slack = slack_at(x)
        slope = _clip((slack - before) / move, (guess.slope / _DOUBT, guess.slope * _DOUBT))
        if abs(move) < 2 * _BASELINE:
            break
    return Guess(x - slack / slope, slope) if math.isfinite(slack) else guess


def settle(
    trial: Callable[[float], tuple[float, Result]],
    guess: Guess,
    window: float,
    bounds: tuple[float, float],
) -> Result | None:
    """Return the result of a trial whose slack is from 0 to `window`, else the best above that.

    `trial(x)` returns a slack, which rises with `x`, and a result. None means that no trial had
    any slack. The search is by secants, and halves the bracket when they lead out of it.
    """
    least, most = bounds
    fails, fits, best = -math.inf, math.inf, None
    x, slope = _clip(guess.x, bounds), guess.slope
    before = None
    for _ in range(_MOST_TRIALS):
        slack, result = trial(x)
        if slack >= 0:
            fits, best = x, result
        else:
            fails = x
        if 0 <= slack <= window or fits <= least or fails >= most or fits - fails < _NARROWEST:
            break
        if before is not None and math.isfinite(slack - before[1]):
            if abs(x - before[0]) > _NOISY_MOVE:
                slope = max((slack - before[1]) / (x - before[0]), slope / 4)
            elif (slack > 0) == (before[1] > 0):
                slope /= _DOUBT
        before = x, slack
        move = _clip((window / 2 - slack) / slope, (-_LONGEST_MOVE, _LONGEST_MOVE))
        x = _clip(x + move, bounds)
        if not fails < x < fits:
            x = (max(fails, least) + min(fits, most)) / 2
    return best


def _clip(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])
