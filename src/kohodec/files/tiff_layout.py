"""What a TIFF file says about its bands and pages, beyond what a `Series` has fields for."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from kohodec.errors import FormatError
from kohodec.metadata import sections
from kohodec.picture import Metadata, Series

MIN_IS_WHITE, MIN_IS_BLACK, RGB, PALETTE, SEPARATED, YCBCR = 0, 1, 2, 3, 5, 6
UNSPECIFIED, PREMULTIPLIED, ALPHA = 0, 1, 2

_MOSAIC, _LINEAR_RAW, _LAB = 32803, 34892, (8, 9, 10)
#: The bands that each photometric interpretation speaks of.
_COLOURS = {MIN_IS_WHITE: 1, MIN_IS_BLACK: 1, PALETTE: 1, SEPARATED: 4}
_COLOURS |= dict.fromkeys((RGB, YCBCR, _LINEAR_RAW, *_LAB), 3)


@dataclass(frozen=True, slots=True)
class Layout:
    #: What gives the pages their axes: "imagej", "ome", "shaped" (tifffile's JSON) or "pages"
    #: (nothing does).
    kind: str = "shaped"
    #: What the bands are, unless it is the evident: RGB for three colours, else grey.
    photometric: int | None = None
    #: What the bands after the colours are, unless it is the evident: alpha, or data.
    extras: list[int] | None = None
    planar: bool = False
    #: Only where it matters: ImageJ's binary tag is read in the byte order of its file.
    big_endian: bool = False

    @classmethod
    def of(cls, metadata: Metadata) -> Self:
        try:
            return cls(**sections.unpack(metadata, sections.TIFF_LAYOUT, {}))
        except TypeError:
            raise FormatError("the metadata section 'tiff' is damaged") from None

    def section(self) -> Metadata:
        usual = asdict(Layout())
        unusual = {name: value for name, value in asdict(self).items() if value != usual[name]}
        return {sections.TIFF_LAYOUT: sections.pack(unusual)} if unusual else {}

    @property
    def needs_tiff(self) -> str | None:
        """Say what no other picture format could show rightly."""
        if self.photometric not in (None, MIN_IS_WHITE, MIN_IS_BLACK, RGB):
            return "bands that are neither grey nor RGB"
        return "premultiplied alpha" if PREMULTIPLIED in (self.extras or ()) else None


def evident_photometric(series: Series) -> int:
    if series.palette is not None:
        return PALETTE
    return RGB if band_count(series) - series.alpha == 3 else MIN_IS_BLACK


def evident_extras(series: Series, photometric: int) -> list[int]:
    extras = [UNSPECIFIED] * (band_count(series) - _COLOURS.get(photometric, 1))
    return [*extras[1:], ALPHA] if series.alpha and extras else extras


def fits(photometric: int, bands: int) -> bool:
    """Whether a file's word on its bands can be true. If not, it could not be written back."""
    return bands == 1 if photometric == _MOSAIC else bands >= _COLOURS.get(photometric, bands + 1)


def band_count(series: Series) -> int:
    return (*series.page_shape, 1)[2]


def holds_data_bands(series: Series) -> bool:
    """Whether a TIFF file said that three 8-bit bands are not the colours of a photo."""
    return band_count(series) > 2 and Layout.of(series.metadata).photometric not in (None, RGB)


def negative(page: np.ndarray) -> np.ndarray:
    """Turn "zero is white" into "zero is black", or back. Signed and float data has no white."""
    if page.dtype.kind not in "bu":
        return page
    return ~page if page.ndim == 2 else np.dstack([~page[..., :1], page[..., 1:]])
