"""A look at a few rows, to tell at next to no cost whether a picture is drawn or recorded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROWS = 48
_STRETCH = 64
# Most photos stop at the first test: few of their samples are flat both here and a little further.
_APART, _LEAST_PLAIN = 8, 0.13
_LEAST_JUMP = 4  # Or else a photo of few levels is full of cliffs.
# Of all changes of colour, cliffs are at most 5% in photos, scans and renders on plain ground.
_LEAST_CLIFFS = 0.07
_LEAST_TEXT = 0.03


class Glance(NamedTuple):
    flat: float  # The share of pixels that equal their neighbour, or 0 if that is low.
    is_drawn: bool


def glance(pixels: NDArray[Any]) -> Glance:
    """Look for cliffs in `(height, width, bands)` samples: flat runs that end in a steep edge."""
    stride = len(pixels) // _ROWS | 1  # Odd, so as not to keep in step with lines or blocks.
    rows = pixels[stride // 2 :: stride]
    equal = rows[:, 1:] == rows[:, :-1]
    if np.count_nonzero(equal[:, _APART:] & equal[:, :-_APART]) <= _LEAST_PLAIN * equal.size:
        return Glance(0, False)
    bands = np.ascontiguousarray(rows.transpose(2, 0, 1), np.int32)
    steps = np.abs(bands[..., 1:] - bands[..., :-1]).max(0)
    level, steep = steps == 0, steps > max(np.ptp(bands) // 8, _LEAST_JUMP)
    cliffs = level[:, :-3] & level[:, 1:-2] & (steep[:, 2:-1] | steep[:, 3:])
    flats = int(np.count_nonzero(level))
    is_drawn = np.count_nonzero(cliffs) > _LEAST_CLIFFS * (level.size - flats)
    return Glance(flats / level.size, bool(is_drawn or _text_share(level, cliffs) >= _LEAST_TEXT))


def _text_share(level: NDArray[np.bool_], cliffs: NDArray[np.bool_]) -> float:
    """Return the share of stretches that cross text. Photos beside it do not drown this sign."""
    width = cliffs.shape[1] // _STRETCH * _STRETCH
    flats, edges = (flags[:, :width].reshape(-1, _STRETCH).sum(1) for flags in (level, cliffs))
    return int(np.count_nonzero((edges >= 3) & (2 * flats > _STRETCH))) / max(len(edges), 1)
