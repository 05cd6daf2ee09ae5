"""How far decoded samples are from their source, in the terms of the targets.

PSNR is over the colour samples that are finite and not hidden under full transparency. Its peak
is 255 for uint8, and otherwise the range of the series' finite colour samples.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kohodec.coding.survey import strips, value_range
from kohodec.native.bits import as_int
from kohodec.native.jit import kernel
from kohodec.picture import Series


class Distortion(NamedTuple):
    squares: float = 0.0  # The sum of squared errors, in peaks.
    count: int = 0  # type: ignore[assignment]

    @property
    def psnr(self) -> float:
        return 10 * math.log10(self.count / self.squares) if self.squares else math.inf


def combined(parts: Iterable[Distortion]) -> Distortion:
    return Distortion(*map(sum, zip(*parts, strict=True)))


def with_bands(page: np.ndarray) -> np.ndarray:
    """Return a page as `(height, width, bands)`."""
    return page if page.ndim == 3 else page[:, :, None]


def colours_of(page: np.ndarray, alpha: bool) -> np.ndarray:
    return page[..., :-1] if alpha else with_bands(page)


def range_in_use(series: Series) -> tuple[float, float]:
    if series.dtype == np.uint8:
        return 0, 255
    return value_range(colours_of(page, series.alpha) for page in series.pages())


def page_distortion(
    source: np.ndarray, decoded: np.ndarray, alpha: bool, peak: float
) -> Distortion:
    return combined(
        _strip_distortion(source[rows], decoded[rows], alpha, peak or 1)
        for rows in strips(source.shape)
    )


def _strip_distortion(
    source: np.ndarray, decoded: np.ndarray, alpha: bool, peak: float
) -> Distortion:
    if source.dtype == np.uint8:
        if not alpha:
            return Distortion(
                _sum_squares(source.flatten(), decoded.flatten()) / peak**2, source.size
            )
        squares, count = _sum_shown_squares(source.copy(), decoded.copy())
        return Distortion(squares / peak**2, count)
    if source.dtype.kind != "f" and not alpha:
        errors = np.subtract(source, decoded, dtype=np.int32).astype(np.float64).ravel()
        return Distortion(float(np.einsum("i,i", errors, errors)) / peak**2, source.size)
    colours = colours_of(source, alpha)
    counted = np.isfinite(colours)
    if alpha:
        counted &= source[..., -1:] != 0
    with np.errstate(all="ignore"):
        errors = np.subtract(colours, colours_of(decoded, alpha), dtype=np.float64)
        errors /= peak
        errors *= errors
    return Distortion(float(errors.sum(where=counted)), int(np.count_nonzero(counted)))


@kernel
def _sum_squares(first: np.ndarray, second: np.ndarray) -> int:
    total = 0
    for index in range(len(first)):
        error = np.int32(as_int(first[index]) - as_int(second[index]))
        total += as_int(np.int32(error * error))
    return total


@kernel
def _sum_shown_squares(source: np.ndarray, decoded: np.ndarray) -> tuple[int, int]:
    """Return the squared errors of the colours that alpha lets show, and their number."""
    total, count, colours = 0, 0, source.shape[2] - 1
    for y in range(source.shape[0]):
        for x in range(source.shape[1]):
            if source[y, x, colours]:
                count += colours
                for band in range(colours):
                    error = as_int(source[y, x, band]) - as_int(decoded[y, x, band])
                    total += error * error
    return total, count


def series_psnr(source: Series, decoded: Series) -> float:
    """Return the PSNR that `psnr=` promises, reading one page of each series at a time."""
    low, high = range_in_use(source)
    pairs = zip(source.pages(), decoded.pages(), strict=True)
    total = combined(page_distortion(*pair, source.alpha, high - low) for pair in pairs)
    return total.psnr if math.isfinite(total.squares) else -math.inf


def greatest_error(source: np.ndarray, decoded: np.ndarray) -> float:
    """Return how far off the worst sample of a page is: infinite if a NaN or infinity moved."""
    worst = 0.0
    for rows in strips(source.shape):
        first, second = source[rows], decoded[rows]
        differs = (first != second) & ~((first != first) & (second != second))
        with np.errstate(all="ignore"):
            errors = np.abs(np.subtract(first, second, dtype=np.float64))
        error = float(errors.max(where=differs, initial=0))
        worst = max(worst, math.inf if math.isnan(error) else error)
    return worst
