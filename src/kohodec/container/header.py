"""The header: what a file holds, how it was coded, and which sections follow."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from kohodec.container.fields import Fields, damaged, pack_blob, pack_numbers, pack_real
from kohodec.errors import InputError
from kohodec.picture import DTYPES, check_axes, page_shape

SIGNATURE = b"\x89KOH"
VERSION = 1

#: In the order of their numbers in the format.
METHODS = ("mixture", "kohonen", "unit", "gas", "counterprop", "genetic", "bottleneck", "rbf")

LONGEST_HEADER = 1 << 22
MOST_SECTION_BYTES = 1 << 27  # Of all sections together, once inflated.
MOST_AXES = 32
HASH_BYTES = 8

_HAS_NETWORK, _IS_EXACT, _HAS_MAX_ERROR, _HAS_PSNR = 1, 2, 4, 8


class Role(IntEnum):
    """What a section is for. A reader skips roles that it does not know."""

    METADATA = 0
    PALETTE = 1
    NOTE = 2


class SeriesEntry(NamedTuple):
    """One array of a file."""

    shape: tuple[int, ...]
    dtype: np.dtype
    axes: str
    alpha: bool

    @property
    def page_shape(self) -> tuple[int, ...]:
        return page_shape(self.shape, self.axes)

    @property
    def page_count(self) -> int:
        return math.prod(self.shape) // math.prod(self.page_shape)


class SectionEntry(NamedTuple):
    role: int
    owner: int  # 0 for the picture, else 1 + the number of a series.
    name: str
    size: int
    stored_size: int  # Less than `size` if it is deflated.


class Header(NamedTuple):
    method: str
    network: str | None  # The hash, as hex digits.
    max_error: float | None  # 0 for an exact file.
    psnr: float | None
    series: tuple[SeriesEntry, ...]
    sections: tuple[SectionEntry, ...] = ()


def pack_header(header: Header) -> bytes:
    flags, optional = 0, b""
    if header.network is not None:
        flags, optional = _HAS_NETWORK, bytes.fromhex(header.network)
    if header.max_error == 0:
        flags |= _IS_EXACT
    elif header.max_error is not None:
        flags, optional = flags | _HAS_MAX_ERROR, optional + pack_real(header.max_error)
    if header.psnr is not None:
        flags, optional = flags | _HAS_PSNR, optional + pack_real(header.psnr)

    parts = [pack_numbers(METHODS.index(header.method) << 4 | flags), optional]
    parts.append(pack_numbers(len(header.series)))
    for shape, dtype, axes, alpha in header.series:
        kind = DTYPES.index(dtype) << 1 | alpha
        parts += pack_numbers(kind), pack_blob(axes.encode()), pack_numbers(*shape)
    for role, owner, name, size, stored_size in header.sections:
        parts += pack_numbers(role, owner, size, size - stored_size), pack_blob(name.encode())
    packed = b"".join(parts)
    if len(packed) > LONGEST_HEADER:
        raise InputError("the picture has too many series or metadata sections; split it")
    return packed


def parse_header(data: bytes) -> Header:
    fields = Fields(data)
    method, flags = divmod(fields.within(0, 16 * len(METHODS) - 1, "the method"), 16)
    network = fields.take(HASH_BYTES).hex() if flags & _HAS_NETWORK else None
    max_error = fields.real() if flags & _HAS_MAX_ERROR else 0 if flags & _IS_EXACT else None
    psnr = fields.real() if flags & _HAS_PSNR else None
    count = fields.within(1, len(data), "the number of series")
    series = tuple(_parse_series(fields) for _ in range(count))
    sections = []
    while fields.remain():
        sections.append(_parse_section(fields, count))
    if sum(section.size for section in sections) > MOST_SECTION_BYTES:
        raise damaged(
            f"it claims more than the limit of {MOST_SECTION_BYTES >> 20} MiB of metadata"
        )
    return Header(METHODS[method], network, max_error, psnr, series, tuple(sections))


def _parse_series(fields: Fields) -> SeriesEntry:
    kind, alpha = divmod(fields.within(0, 2 * len(DTYPES) - 1, "a type of sample"), 2)
    axes = fields.text()
    shape = tuple(fields.number() for _ in axes[:MOST_AXES])
    try:
        check_axes(shape, axes)
    except InputError:
        raise damaged("a shape and its axes do not fit") from None
    return SeriesEntry(shape, DTYPES[kind], axes, bool(alpha))


def _parse_section(fields: Fields, series_count: int) -> SectionEntry:
    role = fields.number()
    owner = fields.within(0, series_count, "the owner of a section")
    size = fields.number()
    saved = fields.within(0, size, "the saving on a section")
    return SectionEntry(role, owner, fields.text(), size, size - saved)
