"""Lays a strip of rows out so that one vector holds a sample of each.

A sample is predicted from those to its left and above. If each row runs two samples behind the
one above it, 16 rows can advance together. The `front` array stores them skewed: step `t` holds
sample `t - LEAD - 2 * lane` of each row, after the last rows of the strip above. Any neighbour
of all 16 samples is then one load at a fixed distance.

The front has several such planes: the samples and the misses of the three latest bands, zeros
that stand for a band that is not there, and flags for the samples that are to be coded.
"""

import numpy as np
from numpy.typing import NDArray

from kohodec.native import simd
from kohodec.native.jit import inline, routine

LANES = 16
LAG = 2
ROWS_ABOVE = 4
STEP = ROWS_ABOVE + LANES
# Steps before the first sample and after the last, which give neighbours to the edge samples.
LEAD = 10
FIRST_STEP = LEAD - 2
_TAIL = 6
# A band is predicted from itself and the two before it.
_KEPT_BANDS = 3
_ZEROS = 2 * _KEPT_BANDS
_FLAGS = _ZEROS + 2


def distance(down: int, right: int) -> int:
    """Return how far from a sample one of its neighbours is stored."""
    return (right + LAG * down) * STEP + down


WEST, NORTH = distance(0, -1), distance(-1, 0)
NORTH_WEST, NORTH_EAST = distance(-1, -1), distance(-1, 1)

lane_above = simd.shuffler([0, *range(LANES - 1)])
lane_below = simd.shuffler([*range(1, LANES), LANES - 1])
lane_before = simd.shuffler([LANES - 1, *range(LANES - 1)])


def new_front(bands: int, width: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return an empty front, and room for each band's last rows of samples and of misses."""
    steps = LEAD + width + LAG * LANES + _TAIL
    front = np.zeros((_FLAGS + 1) * steps * STEP, np.int32)
    return front, np.zeros((bands, 2, steps + LAG * LANES, ROWS_ABOVE), np.int32)


@inline
def plane_size(front: NDArray[np.int32]) -> int:
    """Return the size of a plane, which is also the distance from a sample to its miss."""
    return front.size // (_FLAGS + 1)


@inline
def band_start(front: NDArray[np.int32], band: int) -> int:
    """Return where a band's first step is. Bands before the first are all zeros."""
    plane = 2 * (band % _KEPT_BANDS) if band >= 0 else _ZEROS
    return plane * plane_size(front) + ROWS_ABOVE


@inline
def flags_start(front: NDArray[np.int32]) -> int:
    return _FLAGS * plane_size(front) + ROWS_ABOVE


@inline
def at(front: NDArray[np.int32], place: int) -> simd.Vector:
    return simd.load(front, place, LANES)


@inline
def _place(start: int, row: int, column: int) -> int:
    return start + (LEAD + column + LAG * row) * STEP + row


# Vectors of one lane keep LLVM from turning these two loops into slow scatters and gathers.
@routine
def skew(rows: NDArray[np.uint16], front: NDArray[np.int32], start: int) -> None:
    for row in range(rows.shape[0]):
        for column in range(rows.shape[1]):
            simd.store(
                front, _place(start, row, column), simd.splat(rows[row, column], np.int32, 1)
            )


@routine
def unskew(front: NDArray[np.int32], start: int, rows: NDArray[np.uint16]) -> None:
    for row in range(rows.shape[0]):
        for column in range(rows.shape[1]):
            rows[row, column] = simd.lane(simd.load(front, _place(start, row, column), 1), 0)


@routine
def set_flags(wanted: NDArray[np.uint16], front: NDArray[np.int32]) -> None:
    """Mark the samples of a strip that are to be coded. It may have fewer rows than lanes."""
    start = flags_start(front)
    for place in range(start, front.size, STEP):
        simd.store(front, place, simd.splat(0, np.int32, LANES))
    skew(wanted, front, start)


@routine
def open_strip(last_rows: NDArray[np.int32], front: NDArray[np.int32], start: int) -> None:
    """Clear a band's planes and put the last rows of the strip above on top."""
    size = plane_size(front)
    for plane in range(2):
        for step in range(size // STEP):
            place = start + plane * size + step * STEP
            above = simd.load(last_rows, (plane, step + LAG * LANES), ROWS_ABOVE)
            simd.store(front, place - ROWS_ABOVE, above)
            simd.store(front, place, simd.splat(0, np.int32, LANES))


@routine
def close_strip(front: NDArray[np.int32], start: int, last_rows: NDArray[np.int32]) -> None:
    size = plane_size(front)
    for plane in range(2):
        for step in range(size // STEP):
            place = start + plane * size + step * STEP + LANES - ROWS_ABOVE
            simd.store(last_rows, (plane, step), simd.load(front, place, ROWS_ABOVE))
