"""Foresees a page's PSNR and size at any coarseness, from the spectra of a few of its blocks.

This is reverse water-filling: a coefficient under the water level is dropped, and one above it
costs bits and leaves an error of that level. On photos it is good to about 0.7 dB and a fifth of
the size. It only tells a search where to start, so no promise rests on it.
"""

import math
from typing import NamedTuple

import numpy as np

from kohodec.coding.recipe import Recipe

_SIDE = 8
_MOST_SAMPLES = 1 << 16
_GOLDEN = (math.sqrt(5) - 1) / 2
_TINY = 1e-36


class _Fit(NamedTuple):
    """How a tune behaves on photos. Levels are in squared steps."""

    masking: float  # The power of an area's variance by which its levels grow.
    error_level: float
    rate_level: float
    idle_bits: float  # For a sample of a smooth area, at a coarseness of 1.


_FITS = {"visual": _Fit(0.35, 0.28, 0.11, 0.0035), "psnr": _Fit(0, 0.15, 0.08, 0.002)}
_VARIANCE_FLOOR, _USUAL_VARIANCE = 30 / 255**2, 300 / 255**2


def _cosines(count: int) -> np.ndarray:
    """Return the orthonormal cosine transform."""
    waves = np.cos(np.outer(np.arange(count), np.arange(count) + 0.5) * math.pi / count)
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)


_ACROSS_COLOURS = _cosines(3)
_WITHIN_BLOCK = np.kron(_cosines(_SIDE), _cosines(_SIDE)).T.copy()
_WITHIN_BLOCK[:, 0] = 0  # A block's mean follows from its neighbours.


class Forecast:
    def __init__(self, colours: np.ndarray, recipe: Recipe) -> None:
        self._fit = _FITS[recipe.lossy.tune if recipe.lossy else "psnr"]
        blocks, neighbours = _some_blocks(colours)
        with np.errstate(all="ignore"):
            blocks = _scaled(blocks, recipe.span)
            if blocks.shape[1] == 3:
                blocks = _ACROSS_COLOURS @ blocks
            energies = np.square(blocks @ _WITHIN_BLOCK)
            # An edge in a smooth area gets the area's step, which a neighbour tells better.
            variances = _scaled(neighbours, recipe.span).var(axis=(1, 2))
        # A block with a NaN or an infinity counts as flat.
        energies[~(energies < 3 * _SIDE**2)] = 0
        variances[~(variances < 1)] = 0
        self._masks = ((variances + _VARIANCE_FLOOR) / _USUAL_VARIANCE) ** self._fit.masking
        self._energies = energies.reshape(len(blocks), -1) / self._masks[:, None]

    def psnr(self, coarseness: float) -> float:
        errors = np.minimum(self._energies, self._fit.error_level * coarseness**2)
        return -10 * math.log10((errors.mean(axis=1) * self._masks).mean() + _TINY)

    def bits(self, coarseness: float) -> float:
        """For a sample."""
        level = self._fit.rate_level * coarseness**2
        above = self._energies[self._energies > level]
        bits = float(np.log2(above / level).sum()) / 2 / self._energies.size
        return bits + self._fit.idle_bits / max(coarseness, 1 / 255) ** 0.5


def _scaled(samples: np.ndarray, span: float) -> np.ndarray:
    return np.divide(samples, span or 1, dtype=np.float32)


def _some_blocks(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return blocks from all over a page, as `(block, band, sample)`, and a square near each."""
    if min(colours.shape[:2]) < _SIDE:
        colours = np.pad(colours[:512, :512], ((0, _SIDE), (0, _SIDE), (0, 0)), "reflect")
    rows, columns, bands = colours.shape[0] // _SIDE, colours.shape[1] // _SIDE, colours.shape[2]
    grid = colours[: rows * _SIDE, : columns * _SIDE].reshape(rows, _SIDE, columns, _SIDE, bands)
    count = min(rows * columns, _MOST_SAMPLES // (_SIDE**2 * bands) + 1)
    turns = np.arange(count) + 0.5
    y, x = (turns / count * rows).astype(int), (turns * _GOLDEN % 1 * columns).astype(int)
    blocks = grid[y, :, x].transpose(0, 3, 1, 2).reshape(count, bands, -1)
    return blocks, grid[(y ^ 2) % rows, :, (x ^ 2) % columns][..., bands // 2]
