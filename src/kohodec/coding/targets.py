"""Meets `quality`, `psnr` and `size` by choosing the coarseness: the step over the range in use."""

import math
from collections.abc import Callable

from kohodec.coding.page_encoder import CodedPage, PageEncoder
from kohodec.coding.search import Guess, settle
from kohodec.errors import InputError
from kohodec.mixture.quality import step_for_quality

PSNR_WINDOW = 0.1  # dB.
SIZE_WINDOW = -math.log(0.97)

_COARSEST = 2.0
_FINEST = 2.0**-54


def at_quality(encoder: PageEncoder, quality: float, measure: bool) -> CodedPage:
    lossy = encoder.recipe.lossy
    if lossy is None or encoder.may_be_mask:
        return encoder.exact
    peak = lossy.mapping.top
    return encoder.lossy(step_for_quality(quality, peak, lossy.tune) / peak, measure)


def at_psnr(encoder: PageEncoder, psnr: float) -> CodedPage:
    if encoder.recipe.lossy is None or encoder.may_be_mask:
        return encoder.exact

    def trial(fineness: float) -> tuple[float, CodedPage]:
        coded = encoder.lossy(math.exp(-fineness), measure=True)
        return coded.distortion.psnr - psnr, coded

    guess = Guess(psnr * math.log(10) / 20 - math.log(6), 7)
    bounds = -math.log(_COARSEST), -math.log(_FINEST)
    return settle(trial, guess, PSNR_WINDOW, bounds) or encoder.exact


def at_size(
    code_all: Callable[[Callable[[PageEncoder], CodedPage]], list[CodedPage]],
    size_of: Callable[[list[CodedPage]], int],
    size: int,
    measure: bool,
) -> list[CodedPage]:
    sizes = []

    def trial(x: float) -> tuple[float, list[CodedPage]]:
        pages = code_all(lambda encoder: encoder.lossy(math.exp(x), measure))
        sizes.append(size_of(pages))
        slack = math.log(size / sizes[-1])
        return min(slack, 0) if all(page.is_exact for page in pages) else slack, pages

    bounds = math.log(_FINEST), math.log(_COARSEST)
    pages = settle(trial, Guess(math.log(0.1), 1), SIZE_WINDOW, bounds)
    if pages is None:
        raise InputError(f"size={size} is out of reach: the least possible is {min(sizes)} bytes")
    return pages
