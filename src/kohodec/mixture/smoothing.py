"""The filter that removes block edges and ringing from finished planes.

Each sample moves by a weighted sum of its differences to 12 neighbours, clipped once tightly and
once loosely, so that true edges stay. The weights are the network's. They depend on the texture of
the sample's cell, on the size of its block, and on how near it lies to the block's edges.
"""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.context import level_of
from kohodec.mixture.geometry import CELL, STEP_AREA, SUPERBLOCK
from kohodec.mixture.lanes import clip, pair_sums
from kohodec.mixture.weights import EDGE_DISTANCES, FILTER_BITS, FILTER_SIZES, FILTER_TAPS, TEXTURES
from kohodec.mixture.workspace import DIFFERENCE_LIMIT, SIDE, TOP
from kohodec.native import simd
from kohodec.native.bits import as_int, lowest_bit
from kohodec.native.jit import inline, routine
from kohodec.native.records import Record, new_records, record_type

REACH = 2
STRETCH = SUPERBLOCK // CELL  # Cells are classified this many at a time.
# Each with its opposite. The first four also tell a cell's direction.
_OFFSETS = ((0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0))
_ROUGHNESS_LIMITS = (2, 5, 10, 22, 55)  # In steps.
_DIRECTIONS = 5

# A cell's site is `3 * vertical + horizontal`, each 0 inside its block, 1 at the block's first
# edge and 2 at its last, for blocks above level 1. Then come the sites of smaller blocks.
_SITES = [(2, *divmod(site, 3)) for site in range(9)]
_SITES += [(1, vertical, horizontal) for vertical in (1, 2) for horizontal in (1, 2)] + [(0, 3, 3)]
SITES = len(_SITES)
_LEVEL_1_SITES, _LEVEL_0_SITE = 9, 13


def _filter_numbers() -> NDArray[np.int64]:
    """For each site and each sample of a cell, which of a texture's filters applies."""
    distances = np.array([[2, 2, 2, 2], [0, 1, 2, 2], [2, 2, 3, 4], [0, 1, 3, 4]])
    shape = (FILTER_SIZES, EDGE_DISTANCES, EDGE_DISTANCES)
    numbers = [
        np.ravel_multi_index((size, distances[vertical][:, None], distances[horizontal]), shape)
        for size, vertical, horizontal in _SITES
    ]
    return np.reshape(numbers, (SITES, CELL * CELL))


FILTER_NUMBERS = _filter_numbers()


_SPREAD_FILTERS = record_type(
    weights=(np.int8, (2, TEXTURES * SITES, FILTER_TAPS // 2, 2 * CELL * CELL))
)


def spread_filters(filters: NDArray[np.int8]) -> NDArray[np.void]:
    """Lay a network's filters out by kind of plane, cell class, pair of taps, and sample."""
    pairs = filters.reshape(2, TEXTURES, -1, FILTER_TAPS // 2, 2)[:, :, FILTER_NUMBERS]
    spread = new_records(_SPREAD_FILTERS)
    spread["weights"] = pairs.swapaxes(3, 4).reshape(spread["weights"].shape)
    return spread


def _pair_order(down: int, across: int) -> np.ndarray:
    """Pick, from the 8x8 samples around a cell, each sample's neighbours at opposite offsets."""
    centres = np.arange(64).reshape(8, 8)[REACH:-REACH, REACH:-REACH].reshape(-1, 1)
    return (centres + np.array([1, -1]) * (8 * down + across)).ravel()


_centres = simd.shuffler(_pair_order(0, 0))
_pair_0, _pair_1, _pair_2, _pair_3, _pair_4, _pair_5 = (
    simd.shuffler(_pair_order(*offset)) for offset in _OFFSETS
)


@inline
def taps_of(samples: np.ndarray, y: int, x: int, step: int) -> tuple[simd.Vector, ...]:
    """Return the clipped differences of the cell at `(y, x)`, as 12 vectors of pairs."""
    corner = (TOP + y - REACH, SIDE + x - REACH)
    patch = simd.load_square(samples, corner, simd.splat(0, np.int16, 64))
    centres, tight, loose = _centres(patch, patch), 3 * step >> 2, min(3 * step, DIFFERENCE_LIMIT)
    return (
        _clipped_twice(_pair_0(patch, patch) - centres, tight, loose)
        + _clipped_twice(_pair_1(patch, patch) - centres, tight, loose)
        + _clipped_twice(_pair_2(patch, patch) - centres, tight, loose)
        + _clipped_twice(_pair_3(patch, patch) - centres, tight, loose)
        + _clipped_twice(_pair_4(patch, patch) - centres, tight, loose)
        + _clipped_twice(_pair_5(patch, patch) - centres, tight, loose)
    )


@inline
def _clipped_twice(differences: simd.Vector, tight: int, loose: int) -> tuple[simd.Vector, ...]:
    return clip(differences, tight), clip(differences, loose)


@inline
def _roughness(samples: np.ndarray, y: int, x: int, offset: tuple[int, int]) -> simd.Vector:
    """Sum the absolute second differences along an offset, over the middle rows of each cell."""
    sums = simd.splat(0, np.uint16, SUPERBLOCK)
    for row in range(TOP + y + 1, TOP + y + 3):
        here = simd.load(samples, (row, SIDE + x), SUPERBLOCK)
        ahead = simd.load(samples, (row + offset[0], SIDE + x + offset[1]), SUPERBLOCK)
        behind = simd.load(samples, (row - offset[0], SIDE + x - offset[1]), SUPERBLOCK)
        bends = simd.absolute(ahead + behind - here - here)
        sums = simd.add_saturated(sums, simd.reinterpret(bends, np.uint16))
    twos = simd.reinterpret(sums, np.uint32)
    return simd.reinterpret(pair_sums((twos & 0xFFFF) + (twos >> 16)), np.int32)


@inline
def _textures(samples: np.ndarray, y: int, x: int, steps: simd.Vector) -> simd.Vector:
    """Class each cell of a stretch by its roughness, and by its direction if it has a clear one."""
    across, down = _roughness(samples, y, x, _OFFSETS[0]), _roughness(samples, y, x, _OFFSETS[1])
    falling, rising = _roughness(samples, y, x, _OFFSETS[2]), _roughness(samples, y, x, _OFFSETS[3])
    straight, slanted = simd.minimum(across, down), simd.minimum(falling, rising)
    direction = simd.select(
        straight * 10 <= slanted * 7,
        simd.select(across <= down, simd.splat_like(1, steps), 2),
        simd.select(falling <= rising, simd.splat_like(3, steps), 4),
    )
    roughest = simd.maximum(simd.maximum(across, down), simd.maximum(falling, rising))
    textures = simd.select(simd.minimum(straight, slanted) * 9 < roughest * 4, direction, 0)
    for limit in _ROUGHNESS_LIMITS:
        textures = simd.select(across + down >= steps * limit, textures + _DIRECTIONS, textures)
    return textures


@inline
def _edge_contact(places: simd.Vector, last: simd.Vector) -> simd.Vector:
    inner = simd.select(places & last == last, simd.splat_like(2, last), 0)
    return simd.select(places & last == 0, 1, inner)


@inline
def _sites(plane: Record, y: int, x: int) -> simd.Vector:
    cells = simd.load(plane.cells, (1 + (y >> 2), 1 + (x >> 2)), STRETCH)
    levels = level_of(simd.reinterpret(cells, np.int32))
    last = (1 << levels) - 1
    vertical = _edge_contact(simd.splat_like(y >> 2, last), last)
    horizontal = _edge_contact(simd.lane_numbers(last), last)
    of_level_1 = 2 * (vertical - 1) + (horizontal - 1) + _LEVEL_1_SITES
    sites = simd.select(levels == 1, of_level_1, 3 * vertical + horizontal)
    return simd.select(levels == 0, _LEVEL_0_SITE, sites)


@inline
def classify(tile: Record, plane: Record, y: int, x: int) -> int:
    """Put the class of a stretch's cells in `tile.classes`. Return those to filter, as bits."""
    sites = _sites(plane, y, x)
    columns = simd.lane_numbers(sites)
    # Within large blocks there are no edges and no ringing.
    wanted = simd.mask_bits((sites > 0) & (columns < tile.width - x >> 2))
    if wanted:
        first_half = simd.splat_like(step_at(tile, y, x), sites)
        steps = simd.select(columns < STRETCH // 2, first_half, step_at(tile, y, x + STEP_AREA))
        simd.store(tile.classes, 0, _textures(plane.samples, y, x, steps) * SITES + sites)
    return wanted


@inline
def step_at(tile: Record, y: int, x: int) -> int:
    return as_int(tile.steps[np.uint32(y // STEP_AREA), np.uint32(x // STEP_AREA)])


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
def _smoothed_cell(
    tile: Record, samples: np.ndarray, y: int, x: int, filters: Record, chosen: tuple[int, int]
) -> simd.Vector:
    taps = taps_of(samples, y, x, step_at(tile, y, x))
    sums = simd.splat(1 << FILTER_BITS - 1, np.int32, 16)
    for pair in range(FILTER_TAPS // 2):
        weights = simd.load_row(filters.weights, (chosen[0], chosen[1], pair))
        sums += simd.dot_pairs(taps[pair], simd.convert(weights, np.int16))
    change = simd.convert(sums >> FILTER_BITS, np.int16)
    return simd.load_square(samples, (TOP + y, SIDE + x), change) + change


@routine
def smooth_rows(tile: Record, number: int, filters: Record, y: int) -> None:
    """Fill `tile.smoothed[number]` with the row of cells at `y` of that plane."""
    plane, smoothed, kind = tile.planes[number], tile.smoothed[number], min(number, 1)
    for start in range(0, tile.width, SUPERBLOCK):
        for row in range(CELL):
            line = simd.load(plane.samples, (TOP + y + row, SIDE + start), SUPERBLOCK)
            simd.store(smoothed, (row, start), line)
            for half in (0, SUPERBLOCK // 2):  # What the next row of cells will read.
                simd.prefetch(plane.samples, (TOP + y + row + CELL + REACH, SIDE + start + half))
        pending = classify(tile, plane, y, start)
        while pending:
            cell = lowest_bit(pending)
            x, chosen = start + CELL * cell, (kind, as_int(tile.classes[np.uint32(cell)]))
            samples = _smoothed_cell(tile, plane.samples, y, x, filters, chosen)
            simd.store_square(smoothed, (0, x), samples)
            pending &= pending - 1
