"""The two tunings: how bands are mixed into planes, and where the step is finer."""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.colour import MATRIX_BITS
from kohodec.native import simd
from kohodec.native.jit import kernel

_SAMPLED_EVERY = 5  # Rows and columns, for the colour axes.
_DISTANCE = 2


@kernel
def _sum_difference_products(
    canvas: NDArray[np.unsignedinteger], box: tuple[int, int, int, int], sums: NDArray[np.float64]
) -> None:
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


def principal_matrix(
    canvas: NDArray[np.unsignedinteger], box: tuple[int, int, int, int]
) -> NDArray[np.int8]:
    """Return the matrix whose planes are the principal axes of the differences between pixels."""
    sums = np.empty((3, 3))
    _sum_difference_products(canvas, box, sums)
    axes = np.linalg.eigh(sums + 1)[1][:, ::-1]  # The added 1 makes a flat tile's first axis grey.
    matrix = np.rint(axes * (1 << MATRIX_BITS)).astype(np.int8, order="C")
    matrix.flags.writeable = False
    return matrix
