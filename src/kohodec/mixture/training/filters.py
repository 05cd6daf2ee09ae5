"""Fitting the smoothing filters by least squares."""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.geometry import CELL, SUPERBLOCK, area_of
from kohodec.mixture.network import Network
from kohodec.mixture.smoothing import (
    FILTER_NUMBERS,
    MAX_LOOSE_WEIGHT,
    SITES,
    TAP_LIMITS,
    classify,
    repeat_edges,
    taps_of,
)
from kohodec.mixture.training.layers import Memory
from kohodec.mixture.weights import (
    EDGE_DISTANCES,
    FILTER_BITS,
    FILTER_TAPS,
    FIRST_NEURON,
    LAYER_SIZES,
    NEURON_NUMBERS,
    TAP_BITS,
)
from kohodec.mixture.workspace import SIDE, TOP
from kohodec.native import simd
from kohodec.native.bits import as_int, lowest_bit
from kohodec.native.jit import inline, kernel
from kohodec.native.records import Record

_SHRINKAGE = 30.0  # In squared steps, towards the filter of the whole layer.
_ROW = 24  # A sample's taps and then its error, padded to a whole number of vectors.


def new_sums() -> NDArray[np.float32]:
    """Return room for each filter's products of taps with taps, and of taps with errors."""
    return np.zeros((NEURON_NUMBERS, EDGE_DISTANCES**2, FILTER_TAPS, _ROW), np.float32)


@inline
def _gather_cell(
    tile: Record, samples: np.ndarray, source: np.ndarray, y: int, x: int, rows: np.ndarray
) -> None:
    """Give each sample of a cell a row of its taps and its error, in steps."""
    taps = taps_of(samples, y, x, as_int(tile.tap_scales[area_of(y, x)]))
    for sample in range(CELL * CELL):
        for tap in range(FILTER_TAPS):
            stored = as_int(simd.lane(taps[tap >> 1], 2 * sample + (tap & 1)))
            rows[sample, tap] = (stored - TAP_LIMITS[tap]) / (1 << TAP_BITS)
        at = (TOP + y + sample // CELL, SIDE + x + sample % CELL)
        rows[sample, FILTER_TAPS] = (source[at] - samples[at]) / tile.steps[area_of(y, x)]


@inline
def _add_cell(rows: np.ndarray, site: int, sums: np.ndarray) -> None:
    for sample in range(CELL * CELL):
        own = sums[FILTER_NUMBERS[site, sample]]
        for tap in range(FILTER_TAPS):
            products = simd.load(rows, sample, _ROW) * rows[sample, tap]
            simd.store(own, tap, simd.load(own, tap, _ROW) + products)


@kernel
def _add_products(
    tiles: np.ndarray, sources: np.ndarray, planes: int, rows: np.ndarray, sums: np.ndarray
) -> None:
    tile = tiles[0]
    for number in range(planes):
        plane = tile.planes[number]
        repeat_edges(tile, plane.samples)
        for y in range(0, tile.height, CELL):
            for start in range(0, tile.width, SUPERBLOCK):
                pending = classify(tile, plane, y, start)
                while pending:
                    x = start + CELL * lowest_bit(pending)
                    neuron, site = divmod(tile.classes[x // CELL], SITES)
                    _gather_cell(tile, plane.samples, sources[number], y, x, rows)
                    _add_cell(rows, site, sums[neuron])
                    pending &= pending - 1


def add_tile(
    tiles: np.ndarray, sources: np.ndarray, planes: int, sums: NDArray[np.float32]
) -> None:
    """Add what a tile that has just been encoded teaches."""
    _add_products(tiles, sources, planes, np.zeros((CELL * CELL, _ROW), np.float32), sums)


def _solve(sums: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    products, errors = sums[..., :FILTER_TAPS], sums[..., FILTER_TAPS]
    held = products + strength * np.eye(FILTER_TAPS)
    return np.linalg.solve(held, (errors + strength * prior)[..., None])[..., 0]


def _within_limits(filters: np.ndarray) -> np.ndarray:
    """Where a loose weight is too large, differences are small, so its tight twin can help."""
    loose = TAP_LIMITS.max() == TAP_LIMITS
    allowed = np.clip(filters[..., loose], -MAX_LOOSE_WEIGHT, MAX_LOOSE_WEIGHT)
    filters[..., ~loose] += filters[..., loose] - allowed
    filters[..., loose] = allowed
    return np.clip(filters, -127, 127)


def refit_filters(network: Network, sums: np.ndarray, memory: Memory, stiffness: float) -> None:
    sums = memory.add("filters", sums.astype(np.float64))
    strength = _SHRINKAGE + 10 * stiffness
    for first, size in zip(FIRST_NEURON, LAYER_SIZES, strict=True):
        layer = slice(first, first + size)
        own, filters = sums[layer], network.weights["filters"][0, layer]
        shared = _solve(own.sum(axis=0), np.zeros(FILTER_TAPS), _SHRINKAGE)
        prior = (_SHRINKAGE * shared + 10 * stiffness * filters / (1 << FILTER_BITS)) / strength
        fitted = np.rint(_solve(own, prior, strength) * (1 << FILTER_BITS))
        filters[...] = _within_limits(fitted)
