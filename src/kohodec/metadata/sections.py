"""The named sections of metadata, and how the small ones are spelt: both are part of the format."""

import json
from typing import Any

from kohodec.errors import FormatError
from kohodec.picture import Metadata

ICC = "icc"  # an ICC profile
ORIENTATION = "orientation"  # one byte, EXIF's 2 to 8; absent for an upright picture
DPI = "dpi"  # JSON [x, y]
ASPECT = "aspect"  # JSON [x, y]: pixels per unit, where the unit is unknown
MAXVAL = "maxval"  # JSON: the value that a PNM file calls white
EXIF = "exif"  # a TIFF-structured block, without JPEG's "Exif" prefix
XMP = "xmp"
IPTC = "iptc"
PHOTOSHOP = "photoshop"  # image resource blocks
COMMENT = "comment"
TEXT = "text"  # JSON {keyword: text}, from PNG
SEGMENTS = "segments"  # a JPEG's other application segments, each with its marker and length
TIFF_LAYOUT = "tiff"  # JSON: what the bands mean and how the pages were arranged
TIFF_TAGS = "tags"  # see `kohodec.metadata.tiff_tags`

#: Colour spaces given without a profile. Each section is the body of the PNG chunk of its name.
COLOUR_CHUNKS = ("gAMA", "cHRM", "sRGB", "cICP")

#: What messages call a section.
TITLES = dict.fromkeys(COLOUR_CHUNKS, "colour space") | {
    ICC: "colour profile",
    DPI: "resolution",
    ASPECT: "pixel shape",
    MAXVAL: "white level",
    EXIF: "EXIF",
    XMP: "XMP",
    IPTC: "IPTC",
    PHOTOSHOP: "IPTC and Photoshop data",
    COMMENT: "comment",
    TEXT: "text",
    SEGMENTS: "JPEG application data",
    TIFF_TAGS: "TIFF tags",
}


def pack(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def unpack(metadata: Metadata, name: str, default: Any = None) -> Any:
    """Return the value of a JSON section, or `default` if there is no such section."""
    if name not in metadata:
        return default
    try:
        return json.loads(metadata[name])
    except (ValueError, RecursionError):
        raise FormatError(f"the metadata section {name!r} is damaged") from None


def orientation_of(metadata: Metadata) -> int:
    stored = metadata.get(ORIENTATION, b"")
    return stored[0] if len(stored) == 1 and 1 <= stored[0] <= 8 else 1


def orientation_section(orientation: object) -> Metadata:
    """Viewers ignore a value outside 1 to 8, which cameras do write."""
    if isinstance(orientation, int) and 2 <= orientation <= 8:
        return {ORIENTATION: bytes([orientation])}
    return {}


def dpi_section(x: float, y: float) -> Metadata:
    """PNG and BMP count whole pixels per metre, so three decimals bring their figure back."""
    if not (0 < x < 1e8 and 0 < y < 1e8):
        return {}
    rounded = (round(float(value), 3) for value in (x, y))
    return {DPI: pack([int(value) if value.is_integer() else value for value in rounded])}
