"""A page as stored: an index that describes it and lists its tiles, then the tiles."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

from kohodec.container.fields import (
    CHECKSUM_BYTES,
    LONGEST_NUMBER,
    checksum,
    cut_short,
    damaged,
    is_intact,
    pack_blob,
    pack_numbers,
    read_number,
)
from kohodec.container.source import Source

_MODE_BITS = 2


class Mode(IntEnum):
    """Which coder a tile's bytes are for."""

    EXACT = 0
    MIXTURE = 1
    CLASSIC = 2
    GRAPHIC = 3


class Tile(NamedTuple):
    mode: int
    data: bytes


def pack_page(number: int, description: bytes, tiles: Sequence[Tile]) -> list[bytes]:
    """Return the parts of page `number` of a file. `description` is for `kohodec.coding`."""
    entries = pack_numbers(*[len(data) << _MODE_BITS | mode for mode, data in tiles])
    index = pack_blob(pack_blob(description) + entries)
    start = crc32(index, number)  # Each checksum also covers the index and the tile's place.
    parts = [index]
    for position, (_, data) in enumerate(tiles):
        parts += data, checksum(data, start ^ position)
    return parts


class StoredPage:
    """A page whose index has been read. Any thread may fetch any of its tiles."""

    __slots__ = ("_checksum_start", "_offsets", "_source", "description", "modes")

    def __init__(self, source: Source, start: int, end: int, number: int) -> None:
        length, position = read_number(source[start : start + LONGEST_NUMBER], 0)
        offset = start + position + length
        if offset > end:
            raise cut_short()
        index = source[start:offset]
        length, position = read_number(index, position)
        self.description = index[position : position + length]
        position += length
        if position > len(index):
            raise cut_short()
        self.modes: list[int] = []
        self._offsets = [offset]
        while position < len(index) and offset <= end:
            entry, position = read_number(index, position)
            offset += (entry >> _MODE_BITS) + CHECKSUM_BYTES
            self.modes.append(entry & (1 << _MODE_BITS) - 1)
            self._offsets.append(offset)
        if offset != end:
            raise cut_short() if offset > end else damaged("a page is longer than its tiles")
        self._source = source
        self._checksum_start = crc32(index, number)

    def tile_data(self, position: int) -> bytes:
        stored = self._source[self._offsets[position] : self._offsets[position + 1]]
        if not is_intact(stored, self._checksum_start ^ position):
            raise damaged("the checksum of a tile is wrong")
        return stored[:-CHECKSUM_BYTES]
