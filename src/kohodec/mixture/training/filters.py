"""Fitting the smoothing filters by least squares."""

import numpy as np
from numpy.typing import NDArray

from kohodec.mixture.geometry import CELL, SUPERBLOCK
from kohodec.mixture.network import Network
from kohodec.mixture.smoothing import (
    FILTER_NUMBERS,
    SITES,
    classify,
    repeat_edges,
    step_at,
    taps_of,
)
from kohodec.mixture.training.layers import Memory
from kohodec.mixture.weights import EDGE_DISTANCES, FILTER_BITS, FILTER_SIZES, FILTER_TAPS, TEXTURES
from kohodec.mixture.workspace import SIDE, TOP
from kohodec.native import simd
from kohodec.native.bits import lowest_bit
from kohodec.native.jit import inline, kernel
from kohodec.native.records import Record

_SHRINKAGE = 30.0  # In squared steps, towards the filter of all textures together.
_ROW = 32  # A sample's taps and then its error, padded to a whole number of vectors.


def new_sums() -> NDArray[np.float32]:
    """Return room for each filter's products of taps with taps, and of taps with errors."""
    return np.zeros((2, TEXTURES, FILTER_SIZES * EDGE_DISTANCES**2, FILTER_TAPS, _ROW), np.float32)


@inline
def _gather_cell(
    tile: Record, samples: np.ndarray, source: np.ndarray, y: int, x: int, rows: np.ndarray
) -> None:
    """Give each sample of a cell a row of its taps and its error, in steps."""
    step = step_at(tile, y, x)
    taps, scale = taps_of(samples, y, x, step), 1 / step
    for sample in range(CELL * CELL):
        for tap in range(FILTER_TAPS):
            rows[sample, tap] = simd.lane(taps[tap >> 1], 2 * sample + (tap & 1)) * scale
        at = (TOP + y + sample // CELL, SIDE + x + sample % CELL)
        rows[sample, FILTER_TAPS] = (source[at] - samples[at]) * scale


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
                    cell = lowest_bit(pending)
                    texture, site = divmod(tile.classes[cell], SITES)
                    _gather_cell(tile, plane.samples, sources[number], y, start + CELL * cell, rows)
                    _add_cell(rows, site, sums[min(number, 1), texture])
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


def refit_filters(network: Network, sums: np.ndarray, memory: Memory, stiffness: float) -> None:
    sums = memory.add("filters", sums.astype(np.float64))
    filters = network.weights["filters"][0]
    shared = _solve(sums.sum(axis=1, keepdims=True), np.zeros(FILTER_TAPS), _SHRINKAGE)
    strength = _SHRINKAGE + 10 * stiffness
    prior = (_SHRINKAGE * shared + 10 * stiffness * filters / (1 << FILTER_BITS)) / strength
    filters[...] = np.clip(np.rint(_solve(sums, prior, strength) * (1 << FILTER_BITS)), -127, 127)
