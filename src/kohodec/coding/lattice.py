"""The fixed points to which `max_error` rounds samples.

They depend on the bound and the fill value and never on the data, and each is its own nearest
point. So a decoded picture, or any part of it, passes through the encoder again unchanged.
"""

import math

import numpy as np

from kohodec.coding.mappings import DIGIT_TOP, Whole, limits_of
from kohodec.coding.survey import strips, value_range
from kohodec.errors import InputError

# A float step has this many significant bits, so that its multiples are floats with no rounding.
_STEP_BITS = 5


def whole_lattice(samples: np.ndarray, step: int, fill_value: float | None) -> Whole:
    """Return the mapping that rounds integers to `fill_value` plus multiples of `step`."""
    dtype = samples.dtype
    step = min(step, 2 * DIGIT_TOP + 1)
    anchor = 0
    if fill_value is not None:
        least, most = limits_of(dtype)
        if not least <= fill_value <= most or fill_value % 1:
            raise InputError(f"fill_value={fill_value} is not a value of type {dtype}")
        anchor = int(fill_value)
    low, high = map(int, limits_of(dtype) if dtype.itemsize == 1 else value_range([samples]))
    low = min(low, 0)  # Unsigned samples then decode in place, with no second pass.
    origin = anchor + (low - anchor + step // 2) // step * step
    return Whole(max((high - origin + step // 2) // step, 1), origin, step)


class RealLattice:
    """Multiples of `step` as far as `reach`, and beyond it multiples of a power of two."""

    def __init__(self, dtype: np.dtype, max_error: float, fill_value: float | None) -> None:
        kind = np.finfo(dtype)
        self._max_error = max_error
        fraction, exponent = math.frexp(2 * min(max_error, float(kind.max) / 2, 2.0**900))
        unit = math.ldexp(1, exponent - _STEP_BITS)
        self.step = math.floor(fraction * 2**_STEP_BITS) * unit
        self._far_step = 2 ** (_STEP_BITS - 1) * unit
        self.reach = math.ldexp(self.step, kind.nmant + 1 - _STEP_BITS)
        #: Whether the bound is too fine for the type to allow any rounding.
        self.is_exact = max_error == 0 or unit < float(kind.smallest_subnormal)
        with np.errstate(over="ignore"):
            self._fill = dtype.type(np.nan if fill_value is None else fill_value)

    def round(self, samples: np.ndarray) -> np.ndarray:
        """Return a page with each sample moved to its nearest point. Fill values and NaN stay."""
        rounded = np.empty(samples.shape, samples.dtype)
        with np.errstate(all="ignore"):
            for rows in strips(samples.shape):
                strip = samples[rows].astype(np.float64)
                step = np.where(np.abs(strip) <= self.reach, self.step, self._far_step)
                rounded[rows] = np.rint(strip / step) * step + 0.0  # Adding 0 turns -0 into 0.
                fits = np.abs(rounded[rows] - strip) <= self._max_error
                np.copyto(rounded[rows], samples[rows], where=~fits | (strip == self._fill))
        return rounded

    def is_apart(self, rounded: np.ndarray) -> np.ndarray:
        """Return which rounded samples are no near multiple of `step`, or are no data."""
        with np.errstate(all="ignore"):
            wide = rounded.astype(np.float64)
            nearest = np.rint(wide / self.step) * self.step + 0.0
            apart = (nearest.view(np.int64) != wide.view(np.int64)) | ~(np.abs(wide) <= self.reach)
        return apart | (rounded == self._fill) if self._fill else apart
