"""Between the tags of a TIFF page and sections of metadata."""

import io
import struct
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import IFD, Base

from kohodec.files import ome
from kohodec.metadata import descriptions, exif, sections, tiff_tags
from kohodec.metadata.pil_info import exif_of_tiff
from kohodec.metadata.tiff_tags import ASCII, DESCRIPTION, Tag
from kohodec.picture import Metadata

#: Tags whose bytes are a section that other formats have too, with the type to write them as.
_SECTION_TAGS = {
    sections.ICC: (34675, tiff_tags.UNDEFINED),
    sections.XMP: (700, 1),
    sections.IPTC: (33723, tiff_tags.UNDEFINED),
    sections.PHOTOSHOP: (34377, 1),
}
#: Offsets to private data (STK, Olympus, LSM, NDPI, Micro-Manager), which would point at nothing.
_PRIVATE_OFFSETS = {33560, 33628, 33629, 33630, 33631, 34412, 65426, 65432}
#: What describes the storage of this one file, or is carried in another way.
_NOT_CARRIED = (
    set(tifffile.TIFF.TAG_FILTERED)
    | exif.tag_codes("Orientation T4Options T6Options FreeOffsets FreeByteCounts JPEGTables")
    | {*range(512, 522), *range(529, 533), 50674}  # old JPEG, YCbCr and LERC settings
    | {code for code, _ in _SECTION_TAGS.values()}
    | _PRIVATE_OFFSETS
)
_RESOLUTION = (Base.XResolution, Base.YResolution, Base.ResolutionUnit)
_UNITS_PER_INCH = {2: 1, 3: 2.54}
#: tifffile refuses these two by number, and takes them by name.
_DIRECTORY_NAMES = {IFD.Exif: "ExifTag", IFD.GPSInfo: "GPSTag"}


def _stored_bytes(tag: Any) -> bytes:
    handle = tag.parent.filehandle
    handle.seek(tag.valueoffset)
    return handle.read(min(tag.valuebytecount, handle.size))


def shared_sections(page: Any) -> Metadata:
    """Return the sections that mean the same in every format."""
    tags = page.tags
    found = {
        name: _stored_bytes(tags[code]) for name, (code, _) in _SECTION_TAGS.items() if code in tags
    }
    if Base.XResolution in tags and page.resolutionunit in _UNITS_PER_INCH:
        x, y = (_ratio(tags.valueof(code)) for code in _RESOLUTION[:2])
        scale = _UNITS_PER_INCH[page.resolutionunit]
        found |= sections.dpi_section(x * scale, y * scale)
    return found | sections.orientation_section(tags.valueof(Base.Orientation))


def _ratio(value: Any) -> float:
    return value[0] / value[1] if isinstance(value, tuple) and len(value) > 1 and value[1] else 0


def read_tags(page: Any) -> list[Tag]:
    skipped = set(_NOT_CARRIED)
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.bitspersample <= 8:
        skipped.add(Base.ColorMap)
    if [page.tags.valueof(code) for code in _RESOLUTION] == [(1, 1), (1, 1), 1]:
        skipped.update(_RESOLUTION)  # what a writer puts when it knows none
    tags = []
    for found in page.tags:
        if found.code in skipped or found.dtype not in tiff_tags.NUMBER_TYPES:
            continue
        if found.code == DESCRIPTION and found.value == page.shaped_description:
            continue
        tag = Tag(found.code, int(found.dtype), _stored_bytes(found))
        tags.append(tag.byte_swapped() if page.parent.byteorder == ">" else tag)
    return tags


def with_renumbered_ome(tags: list[list[Tag]], tiff: Any, counts: list[int]) -> list[list[Tag]]:
    """Pages are written back in the order of their series, and the description must say so."""
    text = ome.renumbered(tiff.ome_metadata.encode(), counts)
    tags = [[tag for tag in page if tag.code != DESCRIPTION] for page in tags]
    tags[0].append(Tag(DESCRIPTION, ASCII, text))
    return tags


def read_exif(tiff: Any, file: BinaryIO) -> Metadata:
    page = tiff.pages.first
    if not any(directory in page.tags for directory in _DIRECTORY_NAMES):
        return {}
    tags = Image.Exif()
    tags.endian, tags.bigtiff = tiff.byteorder, tiff.is_bigtiff
    try:
        tags.load_from_fp(file, page.offset)
        block = exif_of_tiff(tags)
    except exif.DAMAGE:
        return {}
    return {sections.EXIF: block} if block else {}


def exif_tags(metadata: Metadata) -> dict[int, Any]:
    try:
        return exif.writable(exif.tags_of(exif.parse(metadata.get(sections.EXIF, b""))))
    except exif.DAMAGE:
        return {}


def write_options(metadata: Metadata, tags: list[Tag], from_exif: dict[int, Any]) -> dict[str, Any]:
    """Return the arguments of `TiffWriter.write` that carry a page's metadata."""
    by_code = {
        code: Tag(code, ASCII, value.encode("latin-1", "replace"))
        for code, value in from_exif.items()
        if isinstance(value, str) and code not in _NOT_CARRIED
    }
    if comment := metadata.get(sections.COMMENT):
        by_code[DESCRIPTION] = Tag(DESCRIPTION, ASCII, comment)
    by_code |= {tag.code: tag for tag in reversed(tags) if tag.code != tiff_tags.SHAPED_ITEMS}
    for name, (code, kind) in _SECTION_TAGS.items():
        if name in metadata:
            by_code[code] = Tag(code, kind, metadata[name])
    options = _resolution(metadata, [by_code.pop(code, None) for code in _RESOLUTION])
    if DESCRIPTION in by_code:
        options["description"] = by_code.pop(DESCRIPTION).value.rstrip(b"\0")
    extra: list[tuple[Any, ...]] = [_extra_tag(tag) for tag in by_code.values()]
    if (orientation := sections.orientation_of(metadata)) != 1:
        extra.append((int(Base.Orientation), tiff_tags.SHORT, 1, orientation, False))
    for directory, name in _DIRECTORY_NAMES.items():
        if from_exif.get(directory):
            extra.append((name, tiff_tags.LONG, 1, 8, True))  # `append_directories` sets it
    return options | {"extratags": extra, "software": False}


def _extra_tag(tag: Tag) -> tuple[Any, ...]:
    if np.dtype(tiff_tags.NUMBER_TYPES[tag.type]).itemsize == 1:
        return tag.code, tag.type, len(tag.value), tag.value, True
    numbers = tag.numbers()
    rational = tag.type in (tiff_tags.RATIONAL, tiff_tags.SIGNED_RATIONAL)
    return tag.code, tag.type, len(numbers) // (1 + rational), numbers, True


def _resolution(metadata: Metadata, tags: list[Tag | None]) -> dict[str, Any]:
    x, y, unit = (tag.numbers() if tag else () for tag in tags)
    if len(x) == len(y) == 2 and x[1] and y[1]:
        name = "inch" if not unit else unit[0] if unit[0] in set(tifffile.RESUNIT) else "none"
        return {"resolution": (x, y), "resolutionunit": name}
    if dpi := sections.unpack(metadata, sections.DPI):
        return {"resolution": tuple(dpi), "resolutionunit": "inch"}
    if aspect := sections.unpack(metadata, sections.ASPECT):
        return {"resolution": tuple(aspect), "resolutionunit": "none"}
    return {}


def append_directories(file: BinaryIO, from_exif: dict[int, Any]) -> None:
    """Add the EXIF and GPS directories to a finished file: tifffile cannot write them."""
    for directory in _DIRECTORY_NAMES:
        if not from_exif.get(directory):
            continue
        file.seek(0)
        header = file.read(8)
        file.seek(0)
        tiff = tifffile.TiffFile(file, name="picture.tif")
        pointer = tiff.pages.first.tags[directory].offset + 4 + tiff.tiff.offsetsize
        ifd = TiffImagePlugin.ImageFileDirectory_v2(
            header + bytes(8 * tiff.is_bigtiff), group=directory
        )
        ifd.update(from_exif[directory])
        file.write(bytes(file.seek(0, io.SEEK_END) % 2))  # Directories start on even offsets.
        offset = file.tell()
        file.write(ifd.tobytes(offset))
        file.seek(pointer)
        file.write(struct.pack(f"{tiff.byteorder}I", offset))
    file.seek(0, io.SEEK_END)


def for_region(metadata: Metadata, width: int, height: int) -> tuple[Metadata, bool]:
    """Mend the tags that would be false of a part of the page, and say if some had to go."""

    def mended(tag: Tag) -> Tag:
        is_ome = tag.code == DESCRIPTION and descriptions.is_ome(tag.value)
        return tag._replace(value=ome.resized(tag.value, width, height)) if is_ome else tag

    whole = tiff_tags.unpack(metadata)
    pages = [[mended(t) for t in page if t.code not in tiff_tags.GEOREFERENCING] for page in whole]
    others = {name: data for name, data in metadata.items() if name != sections.TIFF_TAGS}
    return others | tiff_tags.pack(pages), sum(map(len, pages)) < sum(map(len, whole))
