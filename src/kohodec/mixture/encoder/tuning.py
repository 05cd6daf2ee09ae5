"""The two tunings: how bands are mixed into planes, and where the step is finer."""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.canvas import Box, Canvas
from kohodec.mixture.colour import MATRIX_BITS
from kohodec.mixture.geometry import STEP_AREA, UNITS
from kohodec.mixture.steps import PLAIN_STEP, STEP_INDICES
from kohodec.mixture.workspace import SIDE, TOP
from kohodec.native import simd
from kohodec.native.jit import kernel

_SAMPLED_EVERY = 5  # Rows and columns, for the colour axes.
_DISTANCE = 2

# An area's step is the tile's times `((variance + floor) / usual) ** power`, where the variance is
# the median of its 8x8 squares', in 8-bit units. These values gave the best SSIMULACRA2.
_VARIANCE_FLOOR = 30.0
_USUAL_VARIANCE = 300.0
_MASKING_POWER = 0.2


@kernel
def _sum_difference_products(canvas: Canvas, box: Box, sums: NDArray[np.float64]) -> None:
    top, left, height, width = box
    by_red = by_green = by_blue = simd.splat(0, np.float64, 3)
    for y in range(top + _DISTANCE, top + height, _SAMPLED_EVERY):
        for x in range(left + _DISTANCE, left + width, _SAMPLED_EVERY):
            here = simd.convert(simd.load(canvas, (y, x), 3), np.float64)
            change = here - simd.convert(
                simd.load(canvas, (y - _DISTANCE, x - _DISTANCE), 3), np.float64
            )
            by_red += change * simd.lane(change, 0)
            by_green += change * simd.lane(change, 1)
            by_blue += change * simd.lane(change, 2)
    simd.store(sums, 0, by_red)
    simd.store(sums, 1, by_green)
    simd.store(sums, 2, by_blue)


def principal_matrix(canvas: Canvas, box: Box) -> tuple[int, ...]:
    """Return the matrix whose planes are the principal axes of the differences between pixels."""
    sums = np.empty((3, 3))
    _sum_difference_products(canvas, box, sums)
    axes = np.linalg.eigh(sums + 1)[1][:, ::-1]  # The added 1 makes a flat tile's first axis grey.
    return tuple(round(weight * (1 << MATRIX_BITS)) for weight in axes.ravel().tolist())


@kernel
def _measure_variances(samples: np.ndarray, height: int, width: int, variances: np.ndarray) -> None:
    """Fill in the variance of each 8x8 square, by area. Squares past the edge are moved inside."""
    for y in range(0, variances.shape[0] * STEP_AREA, UNITS):
        for x in range(0, variances.shape[1] * STEP_AREA, UNITS):
            corner = (TOP + max(min(y, height - UNITS), 0), SIDE + max(min(x, width - UNITS), 0))
            square = simd.convert(
                simd.load_square(samples, corner, simd.splat(0, np.int16, 64)), np.float32
            )
            square -= simd.total(square) / 64
            place = y % STEP_AREA // UNITS * (STEP_AREA // UNITS) + x % STEP_AREA // UNITS
            variances[y // STEP_AREA, x // STEP_AREA, place] = simd.total(square * square) / 64


def masked_step_indices(luma: np.ndarray, height: int, width: int, unit: float) -> np.ndarray:
    """Give smooth areas, where errors show most, finer steps. `unit` is a 255th of the peak."""
    variances = np.empty((-(-height // STEP_AREA), -(-width // STEP_AREA), 16), np.float32)
    _measure_variances(luma, height, width, variances)
    variances.sort()
    relative = (variances[..., 8] / unit**2 + _VARIANCE_FLOOR) / _USUAL_VARIANCE
    return np.clip(
        np.rint(4 * _MASKING_POWER * np.log2(relative)) + PLAIN_STEP, 0, STEP_INDICES - 1
    )
