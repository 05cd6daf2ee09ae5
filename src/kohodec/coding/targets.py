"""Meets `quality`, `psnr` and `size` by choosing the coarseness: the step over the range in use.

Both searches start where a forecast puts the target, and with its slope. A photo then takes two or
three trials. If the third misses too, the tiles of the two nearest are spliced.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from kohodec.coding.forecast import Forecast
from kohodec.coding.page_encoder import CodedPage, PageEncoder
from kohodec.coding.search import Outcome, rehearse, settle
from kohodec.coding.splicing import spliced
from kohodec.errors import InputError
from kohodec.mixture.quality import step_for_quality

_PSNR_WINDOW = 0.1  # dB.
_SIZE_WINDOW = -math.log(0.97)

# Logarithms of the coarseness. The finest changes no float64.
_FINEST, _COARSEST = math.log(2.0**-54), math.log(2)

# How steep the curves of photos get, in decibels and in the logarithm of the size.
_PSNR_SLOPES, _SIZE_SLOPES = (2.5, 8.7), (0.7, 1.4)

# Whole samples with a smaller root-mean-square error save under 1% on exact ones.
_NEGLIGIBLE_ERROR = 0.3

# With this many bits for a sample, an exact file may fit.
_ROOMY_BITS = 2

_Coded = list[CodedPage]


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
    def judged(coded: CodedPage) -> Outcome[CodedPage]:
        return coded.distortion.psnr - psnr, coded

    def trial(fineness: float) -> Outcome[CodedPage]:
        return judged(encoder.lossy(math.exp(-fineness), measure=True))

    def blend(short: CodedPage, ample: CodedPage, share: float) -> Outcome[CodedPage] | None:
        coded = spliced(encoder, short, ample, share, measure=True)
        return judged(coded) if coded else None

    allowed_error = encoder.recipe.span * 10 ** (-psnr / 20)
    if encoder.recipe.dtype.kind != "f" and allowed_error < _NEGLIGIBLE_ERROR:
        return encoder.exact
    forecast, bounds = Forecast(encoder.colours, encoder.recipe), (-_COARSEST, -_FINEST)
    # The error of a photo is about a fifth of the step.
    start = psnr * math.log(10) / 20 - math.log(5)
    guess = rehearse(lambda x: forecast.psnr(math.exp(-x)) - psnr, start, _PSNR_SLOPES, bounds)
    return settle(trial, guess, _PSNR_WINDOW, bounds, blend) or encoder.exact


def at_size(pages: Pages, size: int, measure: bool) -> list[CodedPage]:
    sizes = []

    def judged(coded: _Coded) -> Outcome[_Coded]:
        sizes.append(pages.file_size(coded))
        slack = math.log(size / sizes[-1])
        return min(slack, 0) if all(page.is_exact for page in coded) else slack, coded

    def trial(x: float) -> Outcome[_Coded]:
        return judged(pages.code(lambda encoder: encoder.lossy(math.exp(x), measure)))

    def blend(short: _Coded, ample: _Coded, share: float) -> Outcome[_Coded] | None:
        if len(short) > 1:
            return None
        coded = spliced(pages.typical, short[0], ample[0], share, measure)
        return judged([coded]) if coded else None

    bits = 8 * size / pages.samples
    if bits >= _ROOMY_BITS or pages.typical.is_graphic:
        slack, coded = trial(_FINEST)
        if slack >= 0:
            return coded
    forecast, bounds = Forecast(pages.typical.colours, pages.typical.recipe), (_FINEST, _COARSEST)
    # A photo takes about a third of a bit for a sample at a step of a twelfth of its range.
    start = -math.log(36 * bits)
    guess = rehearse(
        lambda x: math.log(bits / forecast.bits(math.exp(x))), start, _SIZE_SLOPES, bounds
    )
    if best := settle(trial, guess, _SIZE_WINDOW, bounds, blend):
        return best
    # The ends are the same for every size, so the one that the error offers can be had.
    for x in _COARSEST, _FINEST:
        slack, coded = trial(x)
        if slack >= 0:
            return coded
    raise InputError(f"size={size} is out of reach: the least possible is {min(sizes[-2:])} bytes")
