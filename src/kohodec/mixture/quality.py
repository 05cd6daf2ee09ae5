"""From a quality to a step. Steps here are in the picture's own units."""

import numpy as np

from kohodec.mixture.colour import shift_for
from kohodec.mixture.steps import MIN_STEP

# The quantisers' step is this share of the step of a plain quantiser that is as faithful.
TRELLIS_SHARE = 0.65

# Steps for 8 bits, between which qualities are interpolated on a logarithmic scale.
_QUALITIES = (0, 20, 75, 90, 100)
_STEPS = {"psnr": (200, 70, 14, 7.6, 1.6), "visual": (200, 64, 16, 7.2, 1.6)}


def step_for_quality(quality: float, peak: int, tune: str) -> float:
    step = np.exp(np.interp(quality, _QUALITIES, np.log(_STEPS[tune])))
    return float(step) * max(peak, 1) / 255


def least_step(peak: int) -> float:
    """Return the finest step that still pays. Below it the exact coder does better."""
    return max(MIN_STEP / TRELLIS_SHARE / 2.0 ** shift_for(peak), 1.0)
