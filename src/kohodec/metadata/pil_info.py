"""Between the `info` of a PIL image and sections of metadata."""

import struct
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from kohodec.metadata import exif, sections
from kohodec.picture import Metadata

PHOTOSHOP_PREFIX = b"Photoshop 3.0\0"

_BYTES = {"icc_profile": sections.ICC, "xmp": sections.XMP, "comment": sections.COMMENT}
_PNG_SCALE = 100_000
#: Segments that are read into other sections, or that describe how the JPEG itself is stored.
_KNOWN_SEGMENTS = (
    *(b"JFIF", b"Adobe", b"MPF\0", b"ICC_PROFILE", exif.PREFIX, PHOTOSHOP_PREFIX),
    *(b"http://ns.adobe.com/xap/1.0/\0", b"urn:iso:std:iso:ts:21496"),
)
#: What EXIF shares with the first directory of a TIFF file.
_TIFF_EXIF_TAGS = exif.tag_codes("Make Model DateTime Artist Copyright ExifOffset GPSInfo")


def read_info(image: Image.Image) -> Metadata:
    """Return all the metadata of a loaded image."""
    info = image.info
    metadata = {}
    for key, name in _BYTES.items():
        if isinstance(content := info.get(key), bytes | str) and content:
            metadata[name] = content.encode() if isinstance(content, str) else content
    # For a TIFF file without a resolution, Pillow reports one dot per inch.
    if isinstance(dpi := info.get("dpi"), tuple) and dpi != (1, 1):
        metadata |= sections.dpi_section(*map(float, dpi))
    if isinstance(aspect := info.get("aspect"), tuple) and aspect[0] != aspect[1]:
        metadata[sections.ASPECT] = sections.pack(aspect)
    if image.format == "PNG" and (text := _png_text(image)):
        metadata[sections.TEXT] = sections.pack(text)
    return metadata | _colour_chunks(info) | _read_exif(image) | _jpeg_segments(image)


def _png_text(image: Image.Image) -> dict[str, str]:
    elsewhere = ("XML:com.adobe.xmp", "Raw profile type exif", "exif", "comment")
    return {
        key: text
        for key, text in image.info.items()
        if isinstance(key, str) and isinstance(text, str) and key not in elsewhere
    }


def _colour_chunks(info: dict[Any, Any]) -> Metadata:
    chunks = {}
    if isinstance(gamma := info.get("gamma"), float):
        chunks["gAMA"] = struct.pack(">I", round(gamma * _PNG_SCALE))
    if isinstance(points := info.get("chromaticity"), tuple):
        chunks["cHRM"] = struct.pack(">8I", *(round(point * _PNG_SCALE) for point in points))
    if isinstance(intent := info.get("srgb"), int):
        chunks["sRGB"] = bytes([intent])
    return chunks


def _read_exif(image: Image.Image) -> Metadata:
    block = image.info.get("exif", b"")
    block = block.removeprefix(exif.PREFIX) if isinstance(block, bytes) else b""
    orientation = None
    try:
        tags = image.getexif()
        orientation = tags.get(Base.Orientation)
        if image.format == "TIFF":
            block = exif_of_tiff(tags)
        elif not block and tags.keys() - {Base.Orientation}:
            block = exif.build(exif.tags_of(tags))
    except exif.DAMAGE:
        pass  # The pixels matter more. The block is kept as it is, or named when it is dropped.
    return ({sections.EXIF: block} if block else {}) | sections.orientation_section(orientation)


def exif_of_tiff(tags: Image.Exif) -> bytes:
    directories = {IFD.Exif, IFD.GPSInfo}
    chosen = _TIFF_EXIF_TAGS & tags.keys()
    found = {tag: dict(tags.get_ifd(tag)) if tag in directories else tags[tag] for tag in chosen}
    found.get(IFD.Exif, {}).pop(IFD.Interop, None)  # an offset into the source file
    return exif.build(found)


def _jpeg_segments(image: Image.Image) -> Metadata:
    photoshop, others = b"", b""
    for name, body in getattr(image, "applist", ()):
        if body.startswith(PHOTOSHOP_PREFIX):
            photoshop += body.removeprefix(PHOTOSHOP_PREFIX)
        elif name.startswith("APP") and not body.startswith(_KNOWN_SEGMENTS):
            others += jpeg_segment(int(name[3:]), body)
    found = {sections.PHOTOSHOP: photoshop, sections.SEGMENTS: others}
    return {name: content for name, content in found.items() if content}


def jpeg_segment(number: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, 0xE0 + number, len(body) + 2) + body


def write_info(metadata: Metadata) -> dict[str, Any]:
    """Return the `info` that Pillow would give an image with this metadata."""
    info: dict[str, Any] = {key: metadata[name] for key, name in _BYTES.items() if name in metadata}
    if block := exif.block_to_write(metadata):
        info["exif"] = block
    for key, name in (("dpi", sections.DPI), ("aspect", sections.ASPECT)):
        if isinstance(pair := sections.unpack(metadata, name), list):
            info[key] = tuple(pair)
    if len(gamma := metadata.get("gAMA", b"")) == 4:
        info["gamma"] = int.from_bytes(gamma) / _PNG_SCALE
    if len(points := metadata.get("cHRM", b"")) == 32:
        info["chromaticity"] = tuple(value / _PNG_SCALE for value in struct.unpack(">8I", points))
    if intent := metadata.get("sRGB"):
        info["srgb"] = intent[0]
    return info
