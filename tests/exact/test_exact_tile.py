import numpy as np
import pytest
from drawings import page_with_photo, text_page

from kohodec.errors import FormatError, InputError
from kohodec.exact.tile import Tool, decode_tile, encode_tile
from kohodec.samples import astronaut


def whole(canvas):
    return (0, 0, *canvas.shape[:2])


def round_trip(canvas, peak, effort=3):
    data = encode_tile(canvas, whole(canvas), peak, effort)
    decoded = np.full_like(canvas, 1)
    decode_tile(data, decoded, whole(canvas), peak)
    np.testing.assert_array_equal(decoded, canvas)
    return data


def hills(shape, peak, seed=0, noise=0.01):
    rng = np.random.default_rng(seed)
    y, x, band = np.indices(shape)
    values = 0.5 + 0.55 * np.sin(y / 9 + band / 5) * np.cos(x / 13) + rng.normal(0, noise, shape)
    return np.rint(values.clip(0, 1) * peak).astype(np.uint8 if peak < 256 else np.uint16)


@pytest.mark.parametrize("peak", [1, 2, 51, 255, 4095, 65535])
@pytest.mark.parametrize("bands", [1, 2, 3, 4, 7])
def test_any_depth_bands_and_size_come_back(peak, bands):
    for seed, size in enumerate([(1, 1), (1, 70), (70, 1), (15, 17), (16, 16), (33, 50)]):
        round_trip(hills((*size, bands), peak, seed), peak)


def test_jumps_over_the_whole_range_come_back():
    rng = np.random.default_rng(0)
    canvas = hills((64, 64, 3), 65535, noise=0.0001)
    spikes = rng.random(canvas.shape) < 0.02
    canvas[spikes] = rng.choice([0, 32767, 32768, 65535], spikes.sum())
    assert round_trip(canvas, 65535)[0] == Tool.PREDICTIVE


def test_only_the_box_is_read_and_written():
    canvas = hills((50, 60, 3), 255)
    canvas.flags.writeable = False
    decoded = np.zeros_like(canvas)
    decode_tile(encode_tile(canvas, (5, 7, 30, 41), 255, 3), decoded, (5, 7, 30, 41), 255)
    expected = np.zeros_like(canvas)
    expected[5:35, 7:48] = canvas[5:35, 7:48]
    np.testing.assert_array_equal(decoded, expected)


def test_a_flat_tile_is_its_colour():
    canvas = np.full((300, 200, 3), (10, 20, 30), np.uint8)
    assert round_trip(canvas, 255) == bytes([Tool.FLAT, 20, 10, 30])


def test_noise_costs_one_byte_more_than_itself():
    canvas = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    assert len(round_trip(canvas, 255)) == canvas.size + 1


def test_unused_values_cost_next_to_nothing():
    photo = np.ascontiguousarray(astronaut()[:128, 128:256])
    plain, scaled = round_trip(photo, 255), round_trip(photo.astype(np.uint16) * 257, 65535)
    assert len(scaled) < len(plain) + 100


def test_a_sample_above_the_peak_is_refused():
    with pytest.raises(InputError, match="above the peak"):
        encode_tile(np.full((4, 4, 1), 9, np.uint8), (0, 0, 4, 4), 8, 3)


def test_a_cut_tile_is_refused():
    canvas = hills((40, 40, 3), 255)
    data = round_trip(canvas, 255)
    for length in (0, 5, len(data) - 1):
        with pytest.raises(FormatError):
            decode_tile(data[:length], canvas, whole(canvas), 255)


def test_repeated_letters_cost_a_few_bytes_each():
    # Some 1,600 letters of 48 pixels, each one of eight, at one of three distances.
    data = round_trip(text_page(400, 600), 255)
    assert data[0] in (Tool.PATTERNS, Tool.RANKS) and len(data) < 4 * 1600


def test_a_photo_in_a_page_costs_about_what_it_does_alone():
    place = np.s_[32:160, 64:256]
    page = page_with_photo(300, 500, place)
    apart = len(round_trip(text_page(300, 500), 255)) + len(round_trip(page[place].copy(), 255))
    assert len(round_trip(page, 255)) < 1.05 * apart


def test_masks_with_many_bands_come_back():
    for bands in (32, 33):
        round_trip((hills((40, 40, bands), 255, noise=0) > 128).astype(np.uint8), 1)


def test_more_effort_is_never_larger():
    page = page_with_photo(96, 128, np.s_[:64, :64])
    sizes = [len(round_trip(page, 255, effort)) for effort in range(1, 6)]
    assert sizes == sorted(sizes, reverse=True)


def test_the_predictors_take_over_when_the_pattern_coder_gives_up():
    # Each colour fills two pixels, so no block looks like a photo, but every colour is new.
    canvas = hills((320, 160, 4), 255, noise=0.2).repeat(2, 1)
    assert round_trip(canvas, 255, effort=5)[0] == Tool.PREDICTIVE
