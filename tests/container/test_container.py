import io
import zlib

import numpy as np
import pytest
from pictures import field, photo

import kohodec
from kohodec.api import read_picture, write_picture
from kohodec.container.fields import Fields, pack_numbers, pack_signed
from kohodec.container.header import METHODS, Header, SectionEntry, SeriesEntry
from kohodec.container.pages import Mode, Tile
from kohodec.container.reader import Reader
from kohodec.container.sections import deflate
from kohodec.container.writer import file_parts
from kohodec.picture import Picture


def claim(shape, axes="YX", sections=(), body=b"", pages=None):
    """Return a file with right checksums that says whatever it is told to."""
    series = SeriesEntry(shape, np.dtype("u1"), axes, False)
    pages = pages or [(b"\1\1", [Tile(Mode.EXACT, b"abc")])]
    return b"".join(file_parts(Header("mixture", None, 0, None, (series,), sections), body, pages))


def test_numbers_by_hand():
    assert pack_numbers(0, 127, 128, 300) == bytes([0, 127, 0x80, 1, 0xAC, 2])
    assert pack_signed(-1) + pack_signed(1) + pack_signed(-65) == bytes([1, 2, 0x81, 1])
    fields = Fields(pack_numbers(2**63 - 1) + pack_signed(-70000))
    assert (fields.number(), fields.signed(), fields.remain()) == (2**63 - 1, -70000, False)


def test_a_whole_file_by_hand():
    def crc(data, start=0):
        return zlib.crc32(data, start).to_bytes(4, "little")

    opening = b"\x89KOH\1" + bytes([9, 2, 1, 0, 2]) + b"YX" + bytes([5, 0xAC, 2])
    index = bytes([4, 2, 1, 1, 3 << 2])
    expected = opening + crc(opening) + index + b"abc" + crc(b"abc", zlib.crc32(index))
    assert claim((5, 300)) == expected


def test_a_plain_picture_spends_under_50_bytes_outside_its_tile():
    data = kohodec.encode(photo(300, 400))
    assert len(data) - len(Reader(data).page(0).tile_data(0)) < 50


def test_every_classic_method_has_a_number():
    from kohodec.classic.settings import METHODS as CLASSIC

    assert ("mixture", *CLASSIC) == METHODS


@pytest.fixture(scope="module")
def stack():
    picture = Picture.of(field((3, 6, 7), "u2", 0, 999), "ZYX", metadata={"xmp": b"words " * 20})
    write_picture(picture, file := io.BytesIO(), note=b"mine")
    return file.getvalue()


def test_every_cut_every_altered_byte_and_any_tail_is_refused(stack):
    for data in stack, kohodec.encode(photo(12, 12)):
        altered = [data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :] for at in range(len(data))]
        for bad in [data[:end] for end in range(len(data))] + altered + [data + b"\0", data * 2]:
            with pytest.raises(kohodec.FormatError):
                kohodec.decode(bad)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n", "not a .koh file"),
        (b"\x89KOH\2" + bytes(40), "upgrade kohodec"),
        (claim((5, 5))[:12], "cut short"),
    ],
)
def test_errors_name_the_cause(data, message):
    for read in kohodec.info, kohodec.decode:
        with pytest.raises(kohodec.FormatError, match=message):
            read(data)


@pytest.mark.parametrize(
    "data",
    [
        claim((1 << 40, 1 << 40)),
        claim((30_000, 30_000)),
        claim((30_000, 30_000), pages=[(pack_numbers(400, 400), [Tile(0, b"")])]),
        claim((1 << 62, 9, 9), "ZYX"),
        claim((1 << 29, 1, 1), "ZYX"),
        claim((1, 1, 1 << 29), "YXC"),
        claim((9, 9), sections=(SectionEntry(0, 0, "xmp", 1 << 40, 9),), body=bytes(13)),
        claim((9, 9), sections=(SectionEntry(0, 0, "xmp", 1 << 26, 1 << 26),)),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("region", [None, (0, 0, 1, 1)])
def test_huge_claims_are_refused_before_allocating(data, region, monkeypatch):
    monkeypatch.setattr(np, "empty", None)
    with pytest.raises(kohodec.FormatError):
        kohodec.decode(data, region=region)
    with pytest.raises(kohodec.FormatError):
        list(read_picture(data, region=region).pages())


def test_a_section_cannot_inflate_past_what_it_claims():
    bomb = deflate(bytes(1 << 20))
    entry = SectionEntry(0, 0, "xmp", 5000, len(bomb))
    data = claim((9, 9), sections=(entry,), body=bomb + zlib.crc32(bomb).to_bytes(4, "little"))
    with pytest.raises(kohodec.FormatError, match="wrong length"):
        kohodec.info(data)


def test_sections_of_unknown_roles_are_skipped():
    body = b"new" + zlib.crc32(b"new").to_bytes(4, "little")
    data = claim((9, 9), sections=(SectionEntry(77, 0, "x", 3, 3),), body=body)
    assert kohodec.info(data).metadata == {}
    assert Reader(data).page(0).tile_data(0) == b"abc"


def test_the_limit_is_on_the_result(stack):
    with pytest.raises(kohodec.FormatError, match="max_samples"):
        kohodec.decode(stack, max_samples=125)
    assert kohodec.decode(stack, max_samples=126).size == 126
    assert kohodec.decode(stack, page=2, max_samples=42).size == 42
    assert len(list(read_picture(stack, max_samples=42).pages())) == 3
