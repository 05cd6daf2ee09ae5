"""Finds the parts of a `.koh` file, reading no more of it than is asked for."""

import functools
from collections.abc import Iterator

from kohodec.container.fields import (
    CHECKSUM_BYTES,
    LONGEST_NUMBER,
    cut_short,
    damaged,
    is_intact,
    read_number,
)
from kohodec.container.header import (
    LONGEST_HEADER,
    SIGNATURE,
    VERSION,
    Header,
    SectionEntry,
    parse_header,
)
from kohodec.container.pages import StoredPage
from kohodec.container.sections import check_section, parse_section
from kohodec.container.source import Readable, open_source
from kohodec.errors import FormatError

_OPENING = SIGNATURE + bytes([VERSION])
_LONGEST_OPENING = len(_OPENING) + LONGEST_NUMBER
_SHORTEST_PAGE = 3 + CHECKSUM_BYTES
_REMEMBERED_BYTES = 256


class Reader:
    """A file whose header has been read and checked."""

    __slots__ = ("_pages_start", "_sections_start", "_source", "header", "page_count")

    def __init__(self, data: Readable) -> None:
        self._source = source = open_source(data)
        start, end = _header_bounds(source[:_LONGEST_OPENING])
        self._sections_start = end
        if end > len(source):
            raise cut_short()
        check = _check_short_header if end < _REMEMBERED_BYTES else _check_header
        self.header, self.page_count, self._pages_start = check(source[:end], start)

    def sections(self) -> Iterator[tuple[SectionEntry, bytes]]:
        for entry, body in self._section_bodies():
            yield entry, parse_section(entry, body)

    def check_sections(self) -> None:
        """Test the sections' checksums without inflating them."""
        for _, body in self._section_bodies():
            check_section(body)

    def _section_bodies(self) -> Iterator[tuple[SectionEntry, bytes]]:
        if self._pages_start > len(self._source):
            raise cut_short()
        end = self._sections_start
        for entry in self.header.sections:
            start, end = end, end + entry.stored_size + CHECKSUM_BYTES
            yield entry, self._source[start:end]

    def check_length(self) -> None:
        """Refuse a file that is too short for the pages that it claims."""
        if self._pages_start + self.page_count * _SHORTEST_PAGE > len(self._source):
            raise cut_short()

    def page(self, number: int) -> StoredPage:
        """Read the index of a page, numbered through all series."""
        if self.page_count == 1:
            return StoredPage(self._source, self._pages_start, len(self._source), number)
        return StoredPage(self._source, *self._look_up(number), number)

    def _look_up(self, number: int) -> tuple[int, int]:
        """Return where a page starts and ends, from the table that closes the file."""
        last = len(self._source) - 1
        width = self._source[last:][0]
        table = last - self.page_count * width

        def end_of(page: int) -> int:
            entry = self._source[table + page * width : table + (page + 1) * width]
            return self._pages_start + int.from_bytes(entry, "little")

        # The last page ends where the table starts, unless the file has lost its tail.
        if not 1 <= width <= 8 or table < 0 or end_of(self.page_count - 1) != table:
            raise cut_short()
        start, end = end_of(number - 1) if number else self._pages_start, end_of(number)
        if not start < end <= table:
            raise damaged("the table of pages is out of order")
        return start, end


@functools.lru_cache(256)
def _header_bounds(opening: bytes) -> tuple[int, int]:
    """Return where the header starts and where its checksum ends, from a file's first bytes."""
    if not opening.startswith(_OPENING):
        raise _refusal(opening)
    size, start = read_number(opening, len(_OPENING))
    if not 1 <= size <= LONGEST_HEADER:
        raise damaged(f"the length of the header is {size}")
    return start, start + size + CHECKSUM_BYTES


def _check_header(data: bytes, start: int) -> tuple[Header, int, int]:
    """Return the header of a file's opening bytes, its number of pages, and where they start."""
    if not is_intact(data):
        raise damaged("the checksum of its header is wrong")
    header = parse_header(data[start:-CHECKSUM_BYTES])
    sections = sum(entry.stored_size + CHECKSUM_BYTES for entry in header.sections)
    return header, sum(series.page_count for series in header.series), len(data) + sections


# The small pictures of a data set mostly share one header.
_check_short_header = functools.lru_cache(256)(_check_header)


def _refusal(opening: bytes) -> FormatError:
    if not opening:
        return FormatError("the file is empty")
    if _OPENING.startswith(opening):
        return cut_short()
    if not opening.startswith(SIGNATURE):
        return FormatError("this is not a .koh file")
    version = opening[len(SIGNATURE)]
    if version < VERSION:
        return damaged(f"its version is {version}")
    return FormatError(
        f"the file is in format {version}, and this kohodec reads up to format {VERSION}; "
        "upgrade kohodec"
    )
