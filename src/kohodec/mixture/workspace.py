"""The memory in which a tile is coded. Each thread keeps one, so a tile allocates nothing."""

import functools
import threading

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.geometry import (
    CELL,
    LARGE_INPUTS,
    MAX_SIDE,
    STEP_AREA,
    SUPERBLOCK,
    SUPERBLOCK_CELLS,
    UNITS,
    round_up,
)
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record, new_records, record_type

SAMPLE_LIMIT = 8191  # Samples lie within plus and minus this, so that differences fit 15 bits.
DIFFERENCE_LIMIT = 2 * SAMPLE_LIMIT

# Margins let vectors read past a tile's edge. Nothing that they read there reaches a result.
TOP = 8
SIDE = 32
SAMPLES = (np.int16, (TOP + MAX_SIDE + SUPERBLOCK, SIDE + MAX_SIDE + SUPERBLOCK))

PLANE = record_type(
    samples=SAMPLES,
    # What `context.mark_cells` records, behind a row and a column of zeros.
    cells=(np.uint32, (1 + MAX_SIDE // CELL, 16 + MAX_SIDE // CELL)),
)

BLOCK = record_type(
    order=np.int32,  # Of its first cell, in its superblock.
    y=np.int32,
    x=np.int32,
    level=np.int32,
    layer=np.int32,
    step=np.int32,
    activity=np.int32,
    split_situation=np.int32,
    neighbours=(np.int32, (3,)),
    mean=np.int32,
    guide_mean=np.int32,
    slope=np.int32,
    winner=np.int32,  # Its place in the layer.
    count=np.int32,  # Of axes, up to the last with a multiple other than 0.
    border=(np.int16, (LARGE_INPUTS,)),
    multiples=(np.int16, (LARGE_INPUTS,)),  # Of the step, along each axis.
)

TILE = record_type(
    height=np.int32,  # Rounded up to a multiple of 8, as is the width.
    width=np.int32,
    plane=np.int32,  # The one being coded. Plane 0 is the guide of planes 1 and 2.
    step_indices=(np.int8, (MAX_SIDE // STEP_AREA, MAX_SIDE // STEP_AREA)),
    steps=(np.int16, (MAX_SIDE // STEP_AREA, MAX_SIDE // STEP_AREA)),
    tap_scales=(np.int16, (MAX_SIDE // STEP_AREA, MAX_SIDE // STEP_AREA)),  # From samples to taps.
    units=(np.int16, (LARGE_INPUTS,)),  # A large block on its way to full size.
    classes=(np.int32, (MAX_SIDE // CELL,)),  # Of a row of cells that is being smoothed.
    changes=(np.int16, (3, CELL, MAX_SIDE)),  # What smoothing adds to a row of cells of each plane.
    blocks=(BLOCK, (SUPERBLOCK_CELLS,)),  # The decoder needs only the first.
    planes=(PLANE, (3,)),
)


@inline
def size_tile(tile: Record, shape: tuple[int, int, int]) -> None:
    tile.height, tile.width = round_up(shape[0], UNITS), round_up(shape[1], UNITS)


@routine
def fill_superblocks(samples: np.ndarray, height: int, width: int) -> None:
    """Repeat the last column and row, so that blocks which overhang the tile see no stale data."""
    right = SIDE + round_up(width, SUPERBLOCK)
    for y in range(TOP, TOP + height):
        for x in range(SIDE + width, right):
            samples[y, x] = samples[y, SIDE + width - 1]
    for y in range(TOP + height, TOP + round_up(height, SUPERBLOCK)):
        for x in range(SIDE, right):
            samples[y, x] = samples[y - 1, x]


class _Loan:
    """A record in use by one thread. When the thread ends, it goes back to the spares."""

    def __init__(self, dtype: np.dtype[np.void], spares: list[NDArray[np.void]]) -> None:
        self._spares = spares
        try:
            self.records = spares.pop()
        except IndexError:
            self.records = new_records(dtype)

    def __del__(self) -> None:
        self._spares.append(self.records)


class PerThread(threading.local):
    """One record for each thread that asks for it."""

    def __init__(self, dtype: np.dtype[np.void], spares: list[NDArray[np.void]]) -> None:
        # Every thread runs this anew, with the same list.
        self._borrow = functools.partial(_Loan, dtype, spares)
        self._loan: _Loan | None = None

    def get(self) -> NDArray[np.void]:
        if self._loan is None:
            self._loan = self._borrow()
        return self._loan.records


tile_memory = PerThread(TILE, [])
