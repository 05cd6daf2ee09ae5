"""The filter that removes block edges and ringing from finished planes.

Each sample moves by a weighted sum of its differences to 8 neighbours in a cross, clipped once
tightly and once loosely, so that true edges stay. The weights are those of the neuron that won the
sample's block, and depend on how near the sample lies to the block's edges.

Differences are measured in 64ths of a step, so that a tap is one byte.
"""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.context import level_of
from kohodec.mixture.geometry import CELL, SUPERBLOCK, area_of
from kohodec.mixture.weights import (
    EDGE_DISTANCES,
    FILTER_BITS,
    FILTER_TAPS,
    NEURON_NUMBERS,
    TAP_BITS,
)
from kohodec.mixture.workspace import SIDE, TOP
from kohodec.native import simd
from kohodec.native.bits import as_int, lowest_bit
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record, new_records, record_type

REACH = 2
STRETCH = SUPERBLOCK // CELL  # Cells are classified this many at a time.
_BATCH = 64 * CELL  # The cells that one number has bits for.
_TIGHT, _LOOSE = 26, 128  # The limits of taps. A tap is stored with its limit added.
TAP_LIMITS = np.tile([_TIGHT, _TIGHT, _LOOSE, _LOOSE], FILTER_TAPS // 4)
MAX_LOOSE_WEIGHT = 64  # So that no pair of products overflows 16 bits.
_CELL_SAMPLES = CELL * CELL
_SUM_BITS = TAP_BITS + FILTER_BITS

# A cell's site is `3 * vertical + horizontal`, each 0 inside its block, 1 at the block's first
# edge and 2 at its last. A cell that is a whole block has the last site.
SITES = 10
_EDGE_DISTANCES = np.array([[2, 2, 2, 2], [0, 1, 2, 2], [2, 2, 3, 4], [0, 1, 3, 4]])
# For each site and each sample of a cell, which of a neuron's filters applies.
FILTER_NUMBERS = np.array(
    [
        (EDGE_DISTANCES * _EDGE_DISTANCES[vertical, :, None] + _EDGE_DISTANCES[horizontal]).ravel()
        for vertical, horizontal in [*np.ndindex(3, 3), (3, 3)]
    ]
)

_CELL_FILTER = record_type(
    weights=(np.int8, (FILTER_TAPS // 2, 2 * _CELL_SAMPLES)),  # By pair of taps, and sample.
    start=(np.int16, (_CELL_SAMPLES,)),  # Cancels the limits that the taps carry.
)


def spread_filters(filters: NDArray[np.int8]) -> NDArray[np.void]:
    """Lay a network's filters out by the class of a cell: its neuron, and then its site."""
    limits = np.where(TAP_LIMITS == _LOOSE, MAX_LOOSE_WEIGHT, 128).astype(np.int16)
    filters = np.clip(filters, -limits, limits).astype(np.int8)
    spread = new_records(_CELL_FILTER, NEURON_NUMBERS * SITES)
    pairs = filters.view(np.int16)[:, FILTER_NUMBERS].swapaxes(2, 3)
    spread["weights"] = np.ascontiguousarray(pairs).view(np.int8).reshape(spread["weights"].shape)
    spread["start"] = (filters @ -TAP_LIMITS)[:, FILTER_NUMBERS].reshape(spread["start"].shape)
    return spread


# Eight samples of a row and eight of the row two below share a vector. A cell is then made of two
# such vectors without moving any sample between their halves, which most processors find slow.
def _cell_order(across: int) -> np.ndarray:
    return (np.array([[0], [16], [8], [24]]) + np.arange(CELL) + REACH + across).ravel()


_two_left, _one_left, _middle, _one_right, _two_right = (
    simd.shuffler(_cell_order(across)) for across in range(-REACH, REACH + 1)
)


@inline
def _two_rows(samples: np.ndarray, row: int, column: int, scale: int) -> simd.Vector:
    """Return samples times `scale / 2 ** 14`, which is in the unit of taps."""
    rows = simd.join(simd.load(samples, (row, column), 8), simd.load(samples, (row + 2, column), 8))
    return simd.multiply_high(rows << 2, scale)


@inline
def _taps(ahead: simd.Vector, behind: simd.Vector, floor: simd.Vector) -> tuple[simd.Vector, ...]:
    """Return the tight and the loose taps of two opposite neighbours, side by side."""
    both = simd.join(simd.subtract_saturated(ahead, floor), simd.subtract_saturated(behind, floor))
    both = simd.convert(simd.minimum(simd.maximum(both, 0), 2 * _LOOSE - 1), np.uint8)
    loose = simd.interleave(simd.take(both, 0, 16, 1), simd.take(both, 16, 16, 1))
    return simd.minimum(simd.subtract_saturated(loose, _LOOSE - _TIGHT), 2 * _TIGHT), loose


@inline
def taps_of(samples: np.ndarray, y: int, x: int, scale: int) -> tuple[simd.Vector, ...]:
    """Return the taps of the cell at `(y, x)`, as 8 vectors of pairs."""
    top, left = TOP + y - REACH, SIDE + x - REACH
    rows = (
        _two_rows(samples, top, left, scale),
        _two_rows(samples, top + 1, left, scale),
        _two_rows(samples, top + 2, left, scale),
        _two_rows(samples, top + 3, left, scale),
        _two_rows(samples, top + 4, left, scale),
        _two_rows(samples, top + 5, left, scale),
    )
    floor = _middle(rows[2], rows[3]) - _LOOSE
    return (
        _taps(_one_right(rows[2], rows[3]), _one_left(rows[2], rows[3]), floor)
        + _taps(_middle(rows[3], rows[4]), _middle(rows[1], rows[2]), floor)
        + _taps(_two_right(rows[2], rows[3]), _two_left(rows[2], rows[3]), floor)
        + _taps(_middle(rows[4], rows[5]), _middle(rows[0], rows[1]), floor)
    )


@inline
def _edge_contact(places: simd.Vector, last: simd.Vector) -> simd.Vector:
    inner = simd.select(places & last == last, simd.splat_like(2, last), 0)
    return simd.select(places & last == 0, 1, inner)


@inline
def classify(tile: Record, plane: Record, y: int, x: int) -> int:
    """Put the class of a stretch's cells in `tile.classes`. Return those to filter, as bits."""
    cells = simd.reinterpret(
        simd.load(plane.cells, (1 + (y >> 2), 1 + (x >> 2)), STRETCH), np.int32
    )
    last, columns = (1 << level_of(cells)) - 1, simd.lane_numbers(cells)
    sites = 3 * _edge_contact(simd.splat_like(y >> 2, last), last) + _edge_contact(columns, last)
    sites = simd.select(last == 0, SITES - 1, sites)
    simd.store(tile.classes, x >> 2, (cells & 0xFF) * SITES + sites)
    # Within large blocks there are no edges and no ringing.
    return simd.mask_bits((sites > 0) & (columns < tile.width - x >> 2))


@routine
def repeat_edges(tile: Record, samples: np.ndarray) -> None:
    """Give a plane the margin that the filter reads."""
    first, last, right = TOP, TOP + tile.height - 1, SIDE + tile.width
    for row in range(first, last + 1):
        simd.store(samples, (row, SIDE - REACH), simd.splat(samples[row, SIDE], np.int16, REACH))
        simd.store(samples, (row, right), simd.splat(samples[row, right - 1], np.int16, REACH))
    for x in range(0, right + REACH, SIDE):
        for distance in range(1, REACH + 1):
            simd.store(samples, (first - distance, x), simd.load(samples, (first, x), SIDE))
            simd.store(samples, (last + distance, x), simd.load(samples, (last, x), SIDE))


@inline
def _change(tile: Record, samples: np.ndarray, y: int, x: int, chosen: Record) -> simd.Vector:
    """Return what a filter adds to the samples of a cell."""
    taps = taps_of(samples, y, x, as_int(tile.tap_scales[area_of(y, x)]))
    sums = simd.load_row(chosen.start, 0)
    for pair in range(FILTER_TAPS // 2):
        sums += simd.dot_byte_pairs(taps[pair], simd.load_row(chosen.weights, pair))
    # Back to the samples' unit, with one more bit to round by.
    factor = min(tile.steps[area_of(y, x)] << 17 - _SUM_BITS, 0x7FFF)
    return simd.multiply_high(sums, factor) + 1 >> 1


@inline
def _start_stretch(tile: Record, number: int, y: int, x: int) -> int:
    """Clear a stretch's changes, and return its cells to filter, as bits."""
    plane = tile.planes[number]
    for row in range(CELL):
        simd.store(tile.changes, (number, row, x), simd.splat(0, np.int16, SUPERBLOCK))
        for half in (0, SUPERBLOCK // 2):  # What the next row of cells will read.
            simd.prefetch(plane.samples, (TOP + y + row + CELL + REACH, SIDE + x + half))
    return classify(tile, plane, y, x)


@inline
def smooth_rows(tile: Record, number: int, filters: np.ndarray, y: int) -> None:
    """Fill `tile.changes[number]` for the row of cells at `y` of that plane."""
    samples, changes = tile.planes[number].samples, tile.changes[number]
    for left in range(0, tile.width, _BATCH):
        pending = 0
        for x in range(left, min(left + _BATCH, tile.width), SUPERBLOCK):
            pending |= _start_stretch(tile, number, y, x) << (x - left >> 2)
        while pending:
            x = left + CELL * lowest_bit(pending)
            chosen = filters[np.uint32(tile.classes[np.uint32(x >> 2)])]
            simd.store_square(changes, (0, x), _change(tile, samples, y, x, chosen))
            pending &= pending - 1


@inline
def smoothed(tile: Record, number: int, y: int, x: int, like: simd.Vector) -> simd.Vector:
    """Return a run of samples from the row of cells that `smooth_rows` saw last."""
    samples = simd.load_like(tile.planes[number].samples, (TOP + y, SIDE + x), like)
    return samples + simd.load_like(tile.changes, (number, y % CELL, x), like)
