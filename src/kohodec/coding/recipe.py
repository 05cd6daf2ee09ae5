"""What the options mean for one series: whether it may lose anything, and on what scale."""

from typing import NamedTuple

import numpy as np

from kohodec.coding.distortion import range_in_use
from kohodec.coding.layers import lossy_mapping
from kohodec.coding.mappings import Real, Whole
from kohodec.coding.options import DEFAULT_EFFORT, Options
from kohodec.errors import InputError
from kohodec.metadata import sections
from kohodec.mixture.network import Network, built_in
from kohodec.picture import Picture, Series, has_bands


class Lossy(NamedTuple):
    mapping: Whole | Real
    tune: str
    own_network: Network | None

    @property
    def network(self) -> Network:
        return self.own_network or built_in()


class Recipe(NamedTuple):
    dtype: np.dtype
    alpha: bool
    effort: int
    fill_value: float | None = None
    #: One of these says what may be lost; with neither, the series is exact.
    max_error: float = 0
    lossy: Lossy | None = None
    #: The range in use, which is the peak of PSNR, if anything may be lost.
    span: float = 1
    #: Why it is exact, if that was not asked for.
    reason: str | None = None


def recipe_for(series: Series, picture: Picture, options: Options, measure: bool) -> Recipe:
    bands = (*series.page_shape, 1)[2]
    if series.alpha and bands < 2:
        raise InputError("alpha=True needs a last axis of at least two bands: colour, then alpha")
    effort = int(options.effort or DEFAULT_EFFORT)
    exact = Recipe(series.dtype, series.alpha, effort, options.fill_value)
    if options.error_bound == 0 or options.classic:
        return exact
    if series.palette is not None or series.dtype == bool:
        return exact._replace(reason="a mask" if series.palette is None else "a palette picture")
    mark = _no_data_mark(series)
    if options.error_bound is not None:
        if options.fill_value is None:
            exact = exact._replace(fill_value=mark)
        low, high = range_in_use(series) if measure else (0, 1)
        return exact._replace(max_error=options.error_bound, span=high - low)

    unusual = _unusual_samples(series.dtype, bands - series.alpha)
    is_stack = len(picture.series) > 1 or len(series.axes) > 2 + has_bands(series.axes)
    if (unusual or is_stack) and not options.has_lossy_target:
        return exact._replace(reason="a stack" if is_stack else unusual)
    if mark is not None and any((page == mark).any() for page in series.pages()):
        if not options.has_lossy_target:
            return exact._replace(reason="data with missing samples")
        if series.dtype != np.uint8:  # A far mark would also set the scale of every error.
            raise InputError(
                f"it marks missing samples with {mark:g}, which a quality, size or PSNR would "
                "blur into the data; use --max-error, which keeps them"
            )
    low, high = range_in_use(series)
    mapping = lossy_mapping(series.dtype, low, high)
    if mapping is None:
        return exact._replace(reason="a mask" if low == high else "data of extreme range")
    tune = options.tune or ("psnr" if unusual else "visual")
    lossy = Lossy(mapping, tune, options.network)
    return exact._replace(lossy=lossy, span=high - low)


def _no_data_mark(series: Series) -> float | None:
    if sections.TIFF_TAGS not in series.metadata:
        return None
    from kohodec.metadata import tiff_tags

    return tiff_tags.no_data_mark(series.metadata, series.dtype)


def _unusual_samples(dtype: np.dtype, bands: int) -> str | None:
    """Say what marks data as measurements, if anything does."""
    if dtype != np.uint8:
        return "floating-point data" if dtype.kind == "f" else "16-bit data"
    return None if bands in (1, 3) else f"data of {bands} bands"
