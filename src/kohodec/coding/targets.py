"""Meets `quality`, `psnr` and `size` by choosing the coarseness: the step over the range in use.

Both searches first rehearse on a small sample of the page, which tells them where to start and how
steep the curve is there. A photo then takes two or three trials of the whole.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kohodec.coding.page_encoder import CodedPage, PageEncoder
from kohodec.coding.search import Guess, rehearse, settle
from kohodec.errors import InputError
from kohodec.mixture.quality import step_for_quality

_PSNR_WINDOW = 0.1  # dB.
_SIZE_WINDOW = -math.log(0.97)

# Logarithms of the coarseness. The finest changes no float64.
_FINEST, _COARSEST = math.log(2.0**-54), math.log(2)

_PATCH = 32
_SAMPLE_SHARE = 1 / 10
_MOST_PATCHES = 256
# What a patch costs for not continuing its neighbours. Tuned with `benchmarks/api.py targets`.
_JOIN_BYTES = 5
_GOLDEN = (math.sqrt(5) - 1) / 2

# Whole samples with a smaller root-mean-square error save under 1% on exact ones.
_NEGLIGIBLE_ERROR = 0.3

# With this many bits for a sample, an exact file may fit.
_ROOMY_BITS = 2


class Pages(NamedTuple):
    """What the search for a size needs of a whole picture."""

    code: Callable[[Callable[[PageEncoder], CodedPage]], list[CodedPage]]
    file_size: Callable[[list[CodedPage]], int]
    typical: PageEncoder
    samples: int


def at_quality(encoder: PageEncoder, quality: float, measure: bool) -> CodedPage:
    if (lossy := encoder.recipe.lossy) is None:
        return encoder.exact
    peak = lossy.mapping.top
    return encoder.lossy(step_for_quality(quality, peak, lossy.tune) / peak, measure)


def at_psnr(encoder: PageEncoder, psnr: float) -> CodedPage:
    def trial(on: PageEncoder, fineness: float) -> tuple[float, CodedPage]:
        coded = on.lossy(math.exp(-fineness), measure=True)
        return coded.distortion.psnr - psnr, coded

    allowed_error = encoder.recipe.span * 10 ** (-psnr / 20)
    if encoder.recipe.dtype.kind != "f" and allowed_error < _NEGLIGIBLE_ERROR:
        return encoder.exact
    # The error of a photo is about a fifth of the step.
    guess, bounds = Guess(psnr * math.log(10) / 20 - math.log(5), 7), (-_COARSEST, -_FINEST)
    if sample := _sample_of(encoder):
        guess = rehearse(lambda x: trial(sample, x)[0], guess, bounds)
    return settle(lambda x: trial(encoder, x), guess, _PSNR_WINDOW, bounds) or encoder.exact


def at_size(pages: Pages, size: int, measure: bool) -> list[CodedPage]:
    sizes = []

    def trial(x: float) -> tuple[float, list[CodedPage]]:
        coded = pages.code(lambda encoder: encoder.lossy(math.exp(x), measure))
        sizes.append(pages.file_size(coded))
        slack = math.log(size / sizes[-1])
        return min(slack, 0) if all(page.is_exact for page in coded) else slack, coded

    bits = 8 * size / pages.samples
    if bits >= _ROOMY_BITS or pages.typical.is_graphic:
        slack, coded = trial(_FINEST)
        if slack >= 0:
            return coded
    # A photo takes about a third of a bit for a sample at a step of a twelfth of its range.
    guess, bounds = Guess(-math.log(36 * bits), 1.1), (_FINEST, _COARSEST)
    if sample := _sample_of(pages.typical):
        share = size * sample.page.size / pages.samples

        def sample_slack(x: float) -> float:
            coded = sample.lossy(math.exp(x), measure=False)
            return math.log(share / (coded.size * (1 - _joins_share(sample, coded))))

        guess = rehearse(sample_slack, guess, bounds)
    if best := settle(trial, guess, _SIZE_WINDOW, bounds):
        return best
    # The ends are the same for every size, so the one that the error offers can be had.
    for x in _COARSEST, _FINEST:
        slack, coded = trial(x)
        if slack >= 0:
            return coded
    raise InputError(f"size={size} is out of reach: the least possible is {min(sizes[-2:])} bytes")


def _sample_of(encoder: PageEncoder) -> PageEncoder | None:
    """Return a mosaic of patches from all over a photo, if it is large enough to be worth it."""
    rows, columns = (side // _PATCH for side in encoder.page.shape[:2])
    count = min(round(rows * columns * _SAMPLE_SHARE), _MOST_PATCHES)
    if count < 4 or encoder.recipe.lossy is None or encoder.is_graphic:
        return None
    side = math.isqrt(count)
    count -= count % side
    corners = [
        (_PATCH * int((i + 0.5) / count * rows), _PATCH * int((i + 0.5) * _GOLDEN % 1 * columns))
        for i in range(count)
    ]
    patches = [encoder.page[top : top + _PATCH, left : left + _PATCH] for top, left in corners]
    if encoder.page.dtype == np.uint8 and not encoder.recipe.alpha:
        patches = list(_levelled(np.array(patches)))
    mosaic = np.vstack([np.hstack(patches[row::side]) for row in range(side)])
    return PageEncoder(mosaic, encoder.recipe, threads=1, is_photo=True)


def _joins_share(sample: PageEncoder, coded: CodedPage) -> float:
    """Return about what share of a mosaic's bytes the whole photo would not need."""
    joins = _JOIN_BYTES * math.prod(sample.page.shape[:2]) / _PATCH**2
    return joins / (joins + coded.size)


def _levelled(patches: np.ndarray) -> np.ndarray:
    """Give patches one mean, or the jumps between them would cost more than a sky does."""
    means = np.einsum("pyxc->pc", patches, dtype=np.int32) // _PATCH**2
    return (patches + (128 - means).astype(np.int16)[:, None, None]).clip(0, 255).astype(np.uint8)
