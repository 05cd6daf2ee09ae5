"""Choosing among the tags of an EXIF block."""

import struct
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from kohodec.metadata import sections
from kohodec.picture import Metadata

PREFIX = b"Exif\0\0"

#: What Pillow raises for a block, or for one tag, that breaks the standard.
DAMAGE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)


def tag_codes(names: str) -> frozenset[int]:
    return frozenset(Base[name].value for name in names.split())


#: The tags that `safe` keeps, in EXIF blocks and in TIFF files alike.
SAFE_TAGS = tag_codes(
    """
    ColorSpace Gamma WhitePoint PrimaryChromaticities TransferFunction
    XResolution YResolution ResolutionUnit
    FocalPlaneXResolution FocalPlaneYResolution FocalPlaneResolutionUnit
    DateTime DateTimeOriginal DateTimeDigitized OffsetTime OffsetTimeOriginal OffsetTimeDigitized
    SubsecTime SubsecTimeOriginal SubsecTimeDigitized
    ExposureTime FNumber ExposureProgram ExposureMode ExposureBiasValue ISOSpeedRatings
    SensitivityType ShutterSpeedValue ApertureValue BrightnessValue MeteringMode Flash
    LightSource WhiteBalance FocalLength FocalLengthIn35mmFilm ExifVersion
    """
)

#: Tags that describe only how the source file was stored, so that nothing is lost with them.
_STORAGE_TAGS = tag_codes(
    """
    ImageWidth ImageLength BitsPerSample Compression PhotometricInterpretation SamplesPerPixel
    PlanarConfiguration YCbCrPositioning YCbCrSubSampling ComponentsConfiguration FlashPixVersion
    CompressedBitsPerPixel ExifImageWidth ExifImageHeight ExifInteroperabilityOffset
    """
)
#: How a camera says "Adobe RGB" in place of a profile.
_ADOBE_RGB = {1: "R03"}

_KINDS = {
    "location": tag_codes("GPSInfo"),
    "owner": tag_codes("Artist Copyright CameraOwnerName XPAuthor HostComputer"),
    "serial number": tag_codes(
        "BodySerialNumber LensSerialNumber CameraSerialNumber ImageUniqueID"
    ),
    "maker note": tag_codes("MakerNote"),
    "camera model": tag_codes("Make Model LensMake LensModel LensSpecification"),
    "description": tag_codes(
        "ImageDescription UserComment DocumentName PageName XPTitle XPComment XPKeywords XPSubject"
    ),
    "software name": tag_codes("Software"),
}


def kind_of(tag: int) -> str:
    """Name what a tag tells, for the list of what was dropped."""
    return next((kind for kind, tags in _KINDS.items() if tag in tags), "other tags")


def parse(block: bytes) -> Image.Exif:
    exif = Image.Exif()
    exif.load(block)
    return exif


def keep_safe(block: bytes, dropped: set[str]) -> bytes:
    """Build a new block from the safe tags alone, so that no byte of the rest can survive."""
    try:
        exif = parse(block)
        main = {tag: exif[tag] for tag in exif if tag not in (IFD.Exif, Base.Orientation)}
        photo = exif.get_ifd(IFD.Exif)
        is_adobe = IFD.Interop in photo and _ADOBE_RGB.items() <= exif.get_ifd(IFD.Interop).items()
        if exif.get_ifd(IFD.IFD1):
            dropped.add("thumbnail")
    except DAMAGE:
        dropped.add("unreadable EXIF")
        return b""
    dropped.update(map(kind_of, (main | photo).keys() - SAFE_TAGS - _STORAGE_TAGS))
    main, photo = ({tag: ifd[tag] for tag in SAFE_TAGS & ifd.keys()} for ifd in (main, photo))
    return build(main | {IFD.Exif: photo | ({IFD.Interop: _ADOBE_RGB} if is_adobe else {})})


def build(tags: dict[int, Any]) -> bytes:
    """Make a block of tags and of directories given as dicts, without those that break it."""
    try:
        return _serialise(tags)
    except DAMAGE:
        return _serialise(writable(tags))


def writable(tags: dict[int, Any], directory: int | None = None) -> dict[int, Any]:
    """Leave out tags whose value is not of the type that the standard gives them."""
    kept = {}
    for tag, value in tags.items():
        if isinstance(value, dict) and directory is None:
            value = writable(value, tag)
        try:
            _serialise({tag: value} if directory is None else {directory: {tag: value}})
        except DAMAGE:
            continue
        kept[tag] = value
    return kept


def _serialise(tags: dict[int, Any]) -> bytes:
    exif = Image.Exif()
    exif.update({tag: value for tag, value in tags.items() if value != {}})
    return exif.tobytes().removeprefix(PREFIX) if exif else b""


def tags_of(exif: Image.Exif) -> dict[int, Any]:
    """Return the tags of the main picture, with directories as dicts in place of their offsets."""
    tags = dict(exif)
    for directory in {IFD.Exif, IFD.GPSInfo} & tags.keys():
        tags[directory] = dict(exif.get_ifd(directory))
    if IFD.Interop in tags.get(IFD.Exif, ()):
        tags[IFD.Exif][IFD.Interop] = exif.get_ifd(IFD.Interop)
    return tags


def block_to_write(metadata: Metadata) -> bytes:
    """Return the picture's EXIF with its orientation, in the prefixed form that Pillow takes."""
    block, orientation = metadata.get(sections.EXIF, b""), sections.orientation_of(metadata)
    if not block and orientation == 1:
        return b""
    try:
        exif = parse(block)
        # Maker notes hold offsets into the block, so it is rebuilt only when it must change.
        if exif.get(Base.Orientation, 1) != orientation:
            block = build(tags_of(exif) | {Base.Orientation: orientation})
    except DAMAGE:
        if orientation != 1:
            block = build({Base.Orientation: orientation})
    return PREFIX + block if block else b""
