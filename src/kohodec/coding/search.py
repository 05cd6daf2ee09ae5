"""Finds where a dear, nearly straight function just reaches zero, in few trials."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")
Outcome = tuple[float, Result]  # A slack, and what has it.

_MOST_TRIALS = 10
_LONGEST_MOVE = 3.0
_NARROWEST = 1e-3
_USUAL_TRIALS = 3
_WIDEST_BLEND = 0.25  # Further apart, a blend is worse than a trial in between.
_MOST_REHEARSALS = 3
_BASELINE = 0.15
_NOISY_MOVE = 0.05  # Over a shorter move, a coder's curve is too rough to give a slope.


class Guess(NamedTuple):
    x: float
    slope: float


def rehearse(
    slack_at: Callable[[float], float],
    x: float,
    slopes: tuple[float, float],
    bounds: tuple[float, float],
) -> Guess:
    """Find the zero of a cheap, smooth likeness of the function, and its slope within `slopes`."""
    for _ in range(_MOST_REHEARSALS):
        x = _clip(x, bounds)
        below, above = slack_at(x - _BASELINE), slack_at(x + _BASELINE)
        slope = _clip((above - below) / (2 * _BASELINE), slopes)
        move = _clip(-(above + below) / 2 / slope, (-1, 1))
        x += move
        if abs(move) < _BASELINE:
            break
    return Guess(x, slope)


def settle(
    trial: Callable[[float], Outcome[Result]],
    guess: Guess,
    window: float,
    bounds: tuple[float, float],
    blend: Callable[[Result, Result, float], Outcome[Result] | None] = lambda *_: None,
) -> Result | None:
    """Return the result of a trial whose slack is from 0 to `window`, else the best above that.

    `trial(x)` returns a slack, which rises with `x`, and a result. None means that no trial had
    any slack. The search is by secants, and halves the bracket when they lead out of it.
    `blend(short, ample, share)` may offer a cheap outcome that share of the way between two.
    """
    least, most = bounds
    fails, fits = -math.inf, math.inf
    x, slope = _clip(guess.x, bounds), guess.slope
    before: tuple[float, float] | None = None
    short = ample = None
    for number in range(1, _MOST_TRIALS + 1):
        slack, _ = outcome = trial(x)
        if slack >= 0:
            fits, ample = x, outcome
        else:
            fails, short = x, outcome
        if 0 <= slack <= window or fits <= least or fails >= most:
            break
        if short and ample and number >= _USUAL_TRIALS and fits - fails < _WIDEST_BLEND:
            share = (window / 2 - short[0]) / (ample[0] - short[0])
            if (between := blend(short[1], ample[1], share)) and 0 <= between[0] <= window:
                return between[1]
        if fits - fails < _NARROWEST:
            break
        last, before = before, (x, slack)
        if last is not None and math.isfinite(slack - last[1]):
            if abs(x - last[0]) > _NOISY_MOVE:
                slope = max((slack - last[1]) / (x - last[0]), slope / 4)
            elif number > _USUAL_TRIALS and (slack > 0) == (last[1] > 0):
                slope /= 2  # Not noise, but a flat stretch.
            else:
                x, slack = (x + last[0]) / 2, (slack + last[1]) / 2
        move = _clip((window / 2 - slack) / slope, (-_LONGEST_MOVE, _LONGEST_MOVE))
        x = _clip(x + move, bounds)
        if not fails < x < fits:
            x = (max(fails, least) + min(fits, most)) / 2
    return ample[1] if ample else None


def _clip(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])
