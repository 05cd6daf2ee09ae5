"""Estimates which blocks the mixture codec would code for less than the pattern coder."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy.rans import PRECISION
from kohodec.exact.patterns import Draft
from kohodec.exact.sheet import BLOCK, Blocks, Sheet
from kohodec.exact.survey import mean_around

Costs = NDArray[np.float64]  # By block: squared error plus price times bits.

#: The price of a bit, in squared steps.
PRICE = 0.115

_SIDE = 8
_COSINES = np.cos(np.pi / _SIDE * np.outer(np.arange(_SIDE), np.arange(_SIDE) + 0.5)) / 2
_COSINES[0] /= np.sqrt(2)
_TRANSFORM = np.kron(_COSINES, _COSINES)[1:].T.astype(np.float32)  # The mean is predicted.
_BLOCK_BITS = 2
_TEXT_FLAT, _TEXT_CONTRAST = 0.4, 1 / 6
_LEAST_SWITCH_BITS = 400  # What a second layer must save to be worth its boxes and flags.


class Outlook(NamedTuple):
    costs: Costs  # Of the mixture codec.
    is_text: Blocks


def outlook(sheet: Sheet, peak: int, step: float) -> Outlook:
    """Judge the mixture codec by a cosine transform, which is far cheaper than trying it."""
    result = Outlook(np.zeros(sheet.grid), np.zeros(sheet.grid, np.bool_))
    shifts = sheet.depth * np.arange(sheet.bands, dtype=np.uint32)[:, None, None, None]
    for row in range(sheet.grid[0]):
        pixels = sheet.pixels[row * BLOCK : (row + 1) * BLOCK]
        pixels = np.pad(pixels, [(0, -side % BLOCK) for side in pixels.shape], "edge")
        blocks = pixels.reshape(BLOCK, -1, BLOCK)
        busy = (blocks != blocks[:1, :, :1]).any(0).any(1)
        colours = blocks.swapaxes(0, 1)[busy]
        bands = (colours >> shifts & (1 << sheet.depth) - 1).astype(np.float32)
        result.costs[row, busy] = _transform_costs(bands / np.float32(step))
        is_flat = (colours[..., 1:] == colours[..., :-1]).mean((1, 2)) > _TEXT_FLAT
        is_steep = np.ptp(bands, (2, 3)).max(0) > _TEXT_CONTRAST * peak
        result.is_text[row, busy] = is_flat & is_steep
    return result._replace(costs=(result.costs + PRICE * _BLOCK_BITS) * step**2)


def _transform_costs(bands: NDArray[np.float32]) -> NDArray[np.float32]:
    """Cost `(bands, blocks, 16, 16)` samples, for a step of 1."""
    count = len(bands)
    quarters = bands.reshape(count, -1, 2, _SIDE, 2, _SIDE).swapaxes(3, 4)
    # A cosine transform across the bands separates brightness from colour.
    across = np.cos(np.pi / count * np.outer(np.arange(count), np.arange(count) + 0.5))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    planes = across.astype(np.float32) @ quarters.reshape(count, -1)
    energies = np.square(planes.reshape(-1, _SIDE * _SIDE) @ _TRANSFORM)
    # The cost of a Gaussian at this price: all error when it is weak, and bits when it is strong.
    costs = np.float32(1.2 * PRICE) * np.log2(1 + energies / np.float32(1.2 * PRICE / np.log(2)))
    return costs.reshape(count, -1, 4 * (_SIDE * _SIDE - 1)).sum((0, 2))


def block_bits(draft: Draft) -> Costs:
    lengths = PRECISION - np.log2((draft.tokens & 0xFFFF).astype(np.float32))
    so_far = np.append(0, np.cumsum(lengths, dtype=np.float64))[draft.ends.reshape(-1)]
    spans = np.diff(so_far, prepend=0).reshape(draft.ends.shape)
    return np.add.reduceat(spans, np.arange(0, len(spans), BLOCK))


def photo_blocks(drawn: Costs, mixture: Outlook, sure: Blocks, price: float) -> Blocks:
    """Add to the `sure` photo blocks, given what the others cost with the pattern coder."""
    # Text looks dear where it is first seen, but later copies live on it.
    savings = np.where(sure | mixture.is_text, 0, drawn - mixture.costs)
    cheaper = sure | (savings > 0) & (mean_around(savings) > 0)
    # Each border between the two kinds costs bits and may show, so fill holes and drop strays.
    company = mean_around(cheaper)
    photos = sure | (company > 0.7) | cheaper & (company > 0.3)
    return photos if sure.any() or savings[photos].sum() > price * _LEAST_SWITCH_BITS else sure
