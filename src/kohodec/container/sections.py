"""Sections: metadata, palettes and the writer's note, each deflated where that pays."""

import zlib
from collections.abc import Iterator

import numpy as np

from kohodec.container.fields import CHECKSUM_BYTES, checksum, damaged, is_intact
from kohodec.container.header import MOST_SECTION_BYTES, Role, SectionEntry
from kohodec.errors import InputError
from kohodec.picture import Picture

_WORTH_DEFLATING = 32  # Bytes.
_RAW_DEFLATE = -15

#: A palette section's name says how to read it: the type of its numbers, and how many to an entry.
_PALETTE_FORMS = {
    "RGB8": ("u1", 3),
    "RGBA8": ("u1", 4),
    "RGB16": ("<u2", 3),
    "RGBA16": ("<u2", 4),
}


def deflate(data: bytes) -> bytes:
    return zlib.compress(data, wbits=_RAW_DEFLATE)


def inflate(data: bytes, size: int) -> bytes:
    """Return the `size` bytes that `data` holds, never making more than that."""
    try:
        inflated = zlib.decompressobj(_RAW_DEFLATE).decompress(data, size + 1)
    except zlib.error:
        inflated = b""
    if len(inflated) != size:
        raise damaged("a deflated part has the wrong length")
    return inflated


def pack_sections(picture: Picture, note: bytes) -> tuple[tuple[SectionEntry, ...], bytes]:
    """Return the header's entries for a picture's sections, and the bytes that follow it."""
    entries, total = [], 0
    bodies: list[bytes] = []
    for role, owner, name, content in _contents(picture, note):
        total += len(content)
        if total > MOST_SECTION_BYTES:
            raise InputError(
                f"the metadata is over the limit of {MOST_SECTION_BYTES >> 20} MiB; "
                "keep less of it with metadata='safe' or 'none'"
            )
        stored = content
        if len(content) >= _WORTH_DEFLATING:
            stored = min(content, deflate(content), key=len)
        entries.append(SectionEntry(role, owner, name, len(content), len(stored)))
        bodies += stored, checksum(stored)
    return tuple(entries), b"".join(bodies)


def _contents(picture: Picture, note: bytes) -> Iterator[tuple[Role, int, str, bytes]]:
    if note:
        yield Role.NOTE, 0, "", note
    for name, content in picture.metadata.items():
        yield Role.METADATA, 0, name, content
    for owner, series in enumerate(picture.series, 1):
        if series.palette is not None:
            yield Role.PALETTE, owner, *_pack_palette(series.palette)
        for name, content in series.metadata.items():
            yield Role.METADATA, owner, name, content


def check_section(body: bytes) -> bytes:
    """Return a section's stored bytes, given them and their checksum."""
    if not is_intact(body):
        raise damaged("the checksum of its metadata is wrong")
    return body[:-CHECKSUM_BYTES]


def parse_section(entry: SectionEntry, body: bytes) -> bytes:
    stored = check_section(body)
    return stored if entry.stored_size == entry.size else inflate(stored, entry.size)


def _pack_palette(palette: np.ndarray) -> tuple[str, bytes]:
    name = f"{'RGBA'[: palette.shape[-1]]}{8 * palette.itemsize}"
    if palette.dtype.kind != "u" or palette.shape[1:] not in ((3,), (4,)) or palette.itemsize > 2:
        raise InputError("a palette must be uint8 or uint16, of shape (entries, 3 or 4)")
    return name, palette.astype(_PALETTE_FORMS[name][0]).tobytes()


def parse_palette(name: str, content: bytes) -> np.ndarray:
    try:
        dtype, width = _PALETTE_FORMS[name]
        palette = np.frombuffer(content, dtype).reshape(-1, width)
    except (KeyError, ValueError):
        raise damaged("a palette has no known form") from None
    return palette.astype(palette.dtype.newbyteorder("="))
