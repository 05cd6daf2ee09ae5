import numpy as np
import pytest
from drawings import page_with_photo, text_page

import kohodec
from kohodec.errors import FormatError
from kohodec.exact import tile as exact
from kohodec.exact.layers import read_blocks
from kohodec.exact.sheet import grid_of
from kohodec.graphics import tile as graphics
from kohodec.graphics.codebook import Tally, nearest_colours
from kohodec.graphics.detect import is_graphic
from kohodec.mixture import tile as mixture
from kohodec.mixture.network import built_in
from kohodec.samples import astronaut


def whole(canvas):
    return (0, 0, *canvas.shape[:2])


def round_trip(canvas, step, peak=255):
    """Return the tile and its pixels, which the encoder must have foretold."""
    foretold, decoded = np.zeros_like(canvas), np.zeros_like(canvas)
    settings = mixture.Settings(step, 3, "psnr")
    tile = graphics.encode_tile(canvas, whole(canvas), peak, settings, built_in(), foretold)
    if tile.is_exact:
        exact.decode_tile(tile.data, decoded, whole(canvas), peak)
    else:
        graphics.decode_tile(tile.data, decoded, whole(canvas), peak, built_in())
    np.testing.assert_array_equal(decoded, foretold)
    return tile, decoded


def error(first, second):
    return np.square(first.astype(float) - second).mean()


def photo_blocks(tile, canvas):
    return read_blocks(tile.data, grid_of(*canvas.shape[:2]))[0]


def test_text_is_told_from_photos():
    assert is_graphic(text_page(200, 300))
    assert is_graphic(page_with_photo(400, 600, np.s_[:, :300]))
    on_white = np.full((700, 700, 3), 255, np.uint8)
    on_white[100:612, 100:612] = astronaut()
    for photo in (astronaut(), on_white, astronaut()[..., :1] // 20, astronaut()[:1, :1]):
        assert not is_graphic(photo)


def test_colours_too_wide_for_the_pattern_coder_are_not_graphic():
    page = text_page(100, 100).astype(np.uint16)
    assert is_graphic(page[..., :2]) and not is_graphic(page)


def test_the_codebook_keeps_common_colours_and_merges_rare_shades():
    colours = np.float32([[0], [2], [100], [104], [250], [255]])
    tally = Tally(colours, np.float32([1e6, 5, 30, 10, 1e5, 1e5]), np.float32([5, 5, 30, 10, 5, 5]))
    assert nearest_colours(tally, 10.0).ravel().tolist() == [0, 0, 101, 101, 250, 255]
    assert nearest_colours(tally, 1e-6).tolist() == colours.tolist()


def test_text_is_smaller_and_truer_than_with_the_mixture_codec():
    page, theirs = text_page(200, 300), np.empty((200, 300, 3), np.uint8)
    data = mixture.encode_tile(
        page, whole(page), 255, mixture.Settings(30, 3, "psnr"), built_in(), theirs
    )
    tile, ours = round_trip(page, 30)
    assert len(tile.data) < len(data) / 4
    assert error(ours, page) < error(theirs, page)


def test_a_photo_across_cells_goes_to_the_mixture_codec_and_the_text_does_not():
    page = page_with_photo(150, 800, np.s_[32:112, 400:640])
    tile, decoded = round_trip(page, 12)
    blocks = photo_blocks(tile, page)
    assert blocks[2:7, 25:40].all() and not blocks[:, :23].any()
    assert error(decoded, page) < 12**2 / 12


def test_a_photo_taken_for_a_drawing_is_all_mixture():
    photo = np.ascontiguousarray(astronaut()[60:160, 150:290])
    assert photo_blocks(round_trip(photo, 12)[0], photo).all()


@pytest.mark.parametrize("step", [1.5, 6, 25, 200])
def test_loss_never_costs_more_than_the_exact_tile(step):
    text = text_page(90, 130)
    y, x = np.indices((300, 400))
    gradient = np.dstack([40 + x // 5, 60 + y // 3, 200 - (x + y) // 9]).astype(np.uint8)
    gradient[:90, :130] = text
    for page in (text, text // 128 * 255, page_with_photo(90, 130, np.s_[:48]), gradient):
        lossless = exact.encode_tile(page, whole(page), 255, 3)
        assert len(round_trip(page, step)[0].data) <= len(lossless)


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 40, 1), (37, 3, 2), (33, 47, 4)])
def test_any_size_and_bands(shape):
    page = np.ascontiguousarray(
        np.tile(page_with_photo(*shape[:2], np.s_[:16]), 2)[..., : shape[2]]
    )
    assert error(round_trip(page, 8)[1], page) < 8**2


def test_sixteen_bits():
    page = page_with_photo(64, 160, np.s_[:, :48])[..., :1] * np.uint16(257)
    assert error(round_trip(page, 2000, 65535)[1], page) < 2000**2 / 12


def test_damage_gives_an_error_or_a_picture():
    page = page_with_photo(64, 160, np.s_[:, :48])
    tile, _ = round_trip(page, 12)
    assert 0 < photo_blocks(tile, page).mean() < 1
    rng, refused = np.random.default_rng(0), 0
    for _ in range(200):
        damaged = bytearray(tile.data[: rng.choice([len(tile.data), rng.integers(1, 99)])])
        damaged[int(rng.random() ** 3 * len(damaged))] = rng.integers(256)
        try:
            graphics.decode_tile(bytes(damaged), page, whole(page), 255, built_in())
        except FormatError:
            refused += 1
    assert refused > 100


def test_copies_reach_across_a_whole_screen():
    half = text_page(208, 700)
    once, twice = (len(kohodec.encode(page)) for page in (half, np.hstack([half, half])))
    assert twice < 1.4 * once
