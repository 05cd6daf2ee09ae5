"""Puts the parts of a `.koh` file in order. It never goes back, so a pipe can take them."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

from kohodec.container.fields import checksum, pack_blob
from kohodec.container.header import SIGNATURE, VERSION, Header, pack_header
from kohodec.container.pages import Tile, pack_page


def file_parts(
    header: Header, sections: bytes, pages: Iterable[tuple[bytes, Sequence[Tile]]]
) -> Iterator[bytes]:
    """Yield a file's bytes, taking each page's description and tiles only when their turn comes."""
    opening = SIGNATURE + bytes([VERSION]) + pack_blob(pack_header(header))
    yield opening + checksum(opening) + sections
    ends, end = array("Q"), 0
    for number, (description, tiles) in enumerate(pages):
        parts = pack_page(number, description, tiles)
        end += sum(map(len, parts))
        ends.append(end)
        yield from parts
    if len(ends) > 1:
        width = (end.bit_length() + 7) // 8
        yield b"".join(end.to_bytes(width, "little") for end in ends) + bytes([width])
