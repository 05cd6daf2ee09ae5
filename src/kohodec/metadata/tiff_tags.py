"""The tags of TIFF pages that say something about the picture and not about its storage.

The section is JSON: a list with the tags of each page, or of the first page alone where a
description covers the whole series. A tag is `[code, type, little-endian value in base 64]`.
"""

import base64
from typing import NamedTuple

import numpy as np

from kohodec.metadata import descriptions, exif, sections
from kohodec.picture import Metadata

DESCRIPTION = 270
#: No real tag: the user's items in the JSON description by which tifffile records a shape.
SHAPED_ITEMS = 0x10000 + DESCRIPTION
IMAGEJ_COUNTS, IMAGEJ_DATA = 50838, 50839
#: GeoTIFF's tie points, transformation and keys, and the rational polynomials of a sensor.
GEOREFERENCING = frozenset({33920, 33922, 34264, 34735, 34736, 34737, 50844})

#: The types of tag that can be carried, by TIFF's number. The others are offsets into the file.
NUMBER_TYPES = {
    **{1: "u1", 2: "u1", 3: "<u2", 4: "<u4", 5: "<u4", 6: "i1", 7: "u1"},
    **{8: "<i2", 9: "<i4", 10: "<i4", 11: "<f4", 12: "<f8", 16: "<u8", 17: "<i8"},
}
ASCII, SHORT, LONG, RATIONAL, UNDEFINED, SIGNED_RATIONAL = 2, 3, 4, 5, 7, 10

_GEOTIFF_PIXEL_SCALE, _GDAL_METADATA, _GDAL_NO_DATA = 33550, 42112, 42113
_SAFE = (
    exif.SAFE_TAGS
    | exif.tag_codes(
        """
        NewSubfileType PageNumber MinSampleValue MaxSampleValue SMinSampleValue SMaxSampleValue
        ColorMap GrayResponseUnit GrayResponseCurve InkSet
        CFARepeatPatternDim BlackLevel WhiteLevel
        """
    )
    | {_GEOTIFF_PIXEL_SCALE, _GDAL_NO_DATA, 33422}  # 33422 is the colour filter pattern
)


class Tag(NamedTuple):
    code: int
    type: int
    value: bytes

    def byte_swapped(self) -> "Tag":
        swapped = np.frombuffer(self.value, NUMBER_TYPES[self.type]).byteswap()
        return self._replace(value=swapped.tobytes())

    def numbers(self) -> tuple[float, ...]:
        """Return the value's numbers. A rational gives two."""
        return tuple(np.frombuffer(self.value, NUMBER_TYPES[self.type]).tolist())


def pack(pages: list[list[Tag]]) -> Metadata:
    if not any(pages):
        return {}
    rows = [
        [(tag.code, tag.type, base64.b64encode(tag.value).decode()) for tag in page]
        for page in pages
    ]
    return {sections.TIFF_TAGS: sections.pack(rows)}


def unpack(metadata: Metadata) -> list[list[Tag]]:
    return [
        [Tag(code, kind, base64.b64decode(value)) for code, kind, value in page]
        for page in sections.unpack(metadata, sections.TIFF_TAGS, [])
    ]


def no_data_mark(metadata: Metadata, dtype: np.dtype) -> float | None:
    """Return the number by which a GeoTIFF marks missing samples, if `dtype` can hold it."""
    texts = (tag.value for page in unpack(metadata) for tag in page if tag.code == _GDAL_NO_DATA)
    try:
        mark = float(next(texts, b"").rstrip(b"\0"))
    except ValueError:
        return None
    with np.errstate(all="ignore"):
        held = float(np.array(mark).astype(dtype))
    return held if (np.isfinite(held) if dtype.kind == "f" else held == mark) else None


def keep_needed(metadata: Metadata, dropped: set[str]) -> bytes:
    """Keep only the no-data mark, which is to a map what transparency is to a picture."""
    pages = unpack(metadata)
    kept = [[tag for tag in page if tag.code == _GDAL_NO_DATA] for page in pages]
    if kept != pages:
        dropped.add(sections.TITLES[sections.TIFF_TAGS])
    return pack(kept).get(sections.TIFF_TAGS, b"")


def keep_safe(metadata: Metadata, dropped: set[str]) -> bytes:
    pages = [_safe_tags(page, dropped) for page in unpack(metadata)]
    return pack(pages).get(sections.TIFF_TAGS, b"")


def _safe_tags(tags: list[Tag], dropped: set[str]) -> list[Tag]:
    values = {tag.code: tag.value for tag in tags}
    if IMAGEJ_COUNTS in values and IMAGEJ_DATA in values:
        values[IMAGEJ_COUNTS], values[IMAGEJ_DATA] = descriptions.safe_imagej_data(
            values[IMAGEJ_COUNTS], values[IMAGEJ_DATA], dropped
        )
    kept = []
    for tag in tags:
        value = b""
        if tag.code in _SAFE:
            value = tag.value
        elif tag.code in (IMAGEJ_COUNTS, IMAGEJ_DATA):
            value = values[tag.code] if {IMAGEJ_COUNTS, IMAGEJ_DATA} <= values.keys() else b""
        elif tag.code in (DESCRIPTION, SHAPED_ITEMS):
            value = descriptions.safe_description(tag.value, dropped)
        elif tag.code == _GDAL_METADATA:
            value = descriptions.safe_band_scales(tag.value, dropped)
        else:
            dropped.add("georeferencing" if tag.code in GEOREFERENCING else exif.kind_of(tag.code))
        if value:
            kept.append(tag._replace(value=value))
    return kept
