import io
import weakref

import numpy as np
import pytest
from pictures import field, photo, same_bits

import kohodec
from kohodec.api import Options, read_picture, write_picture
from kohodec.picture import Picture, Series


class Pipe:
    def __init__(self):
        self.parts = []
        self.write = self.parts.append


def test_series_metadata_palettes_and_the_note_come_back():
    palette = np.arange(3 * 256, dtype="u2").reshape(-1, 3) * 80
    picture = Picture(
        [
            Series.of(field((3, 9, 8), "f4", 0, 1), "ZYX", metadata={"tiff": b"first"}),
            Series.of(photo()[..., 0], palette=palette),
            Series.of(photo(), metadata={"tiff": b"", "größe": b"third" * 99}),
        ],
        {"icc": bytes(range(256))},
    )
    outcome = write_picture(picture, pipe := Pipe(), note=b"job 7")
    data = b"".join(pipe.parts)
    assert outcome == (len(data), True, np.inf, "a stack")

    back = read_picture(data)
    assert back.metadata == picture.metadata
    for ours, theirs in zip(back.series, picture.series, strict=True):
        assert (ours.axes, ours.metadata) == (theirs.axes, theirs.metadata)
        assert same_bits(ours.to_array(), theirs.to_array())
    assert same_bits(back.series[1].palette, palette)
    assert (kohodec.info(data).pages, kohodec.info(data).note) == (5, b"job 7")
    assert same_bits(kohodec.decode(data, page=4), photo())
    with pytest.raises(kohodec.InputError, match="3 separate arrays"):
        kohodec.decode(data)


def test_a_long_stack_is_never_held_whole():
    alive, most = [], 0

    def read_page(number):
        nonlocal most
        page = np.full((1024, 1024), number, np.uint8)
        alive.append(weakref.ref(page))
        most = max(most, sum(reference() is not None for reference in alive))
        return page

    series = Series((24, 1024, 1024), np.dtype("u1"), "TYX", read_page)
    write_picture(Picture([series]), file := io.BytesIO(), threads=2)
    assert most <= 10
    file.seek(0)
    assert [page[5, 5] for page in read_picture(file).pages()] == list(range(24))


def test_a_page_that_is_not_what_its_series_says_is_refused():
    series = Series((2, 4, 4), np.dtype("u1"), "TYX", lambda _: np.full((4, 4), 300, "u2"))
    with pytest.raises(kohodec.InputError, match="page 0 is uint16"):
        write_picture(Picture([series]), io.BytesIO())


@pytest.mark.parametrize(
    ("array", "options", "reason"),
    [
        (field((20, 20), "u2", 0, 999), Options(), "16-bit data"),
        (field((20, 20, 4), "u1", 0, 255), Options(), "data of 4 bands"),
        (field((20, 20), "u1", 0, 9), Options(quality=9), "a mask"),
        (field((20, 20), "u1", 0, 9), Options(lossless=True), None),
    ],
)
def test_the_outcome_says_why_a_picture_was_kept_exact(array, options, reason):
    assert write_picture(Picture.of(array), io.BytesIO(), options).reason == reason
