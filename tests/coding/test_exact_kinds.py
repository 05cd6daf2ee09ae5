"""Every kind of data comes back bit for bit, unasked."""

import numpy as np
import pytest
from pictures import field, photo, same_bits
from PIL import Image

import kohodec
from kohodec.coding.mappings import floats_of, keys_of
from kohodec.coding.survey import may_be_mask


def with_specials(array):
    array = array.copy()
    array.flat[[3, 70, 71, 200, 201]] = np.nan, np.inf, -np.inf, -0.0, -np.nan
    return array


def any_bits(dtype):
    return np.frombuffer(np.random.default_rng(0).bytes(8 * 40 * 30), dtype).reshape(40, -1)


MEASUREMENTS = {
    "uint16": field((50, 70), "u2", 0, 65535),
    "12 bits": field((50, 70, 3), "u2", 100, 4095),
    "8 bits in 16": field((50, 70), "u2", 0, 255),
    "int16": field((50, 70), "i2", -32768, 32767),
    "negative": field((50, 70), "i2", -900, -700),
    "constant": np.full((9, 9), -7, "i2"),
    "bool": field((50, 70), "u1", 0, 255) > 128,
    "two bands": field((50, 70, 2), "u1", 0, 255),
    "four bands": field((50, 70, 4), "u1", 0, 255),
    "float16": with_specials(field((50, 70), "f2", -3, 900)),
    "float32": with_specials(field((50, 70, 2), "f4", -3, 900)),
    "float64": with_specials(field((50, 70), "f8", -1e300, 1e308)),
    "few floats": with_specials(field((90, 70), "u1", 0, 255) / np.float32(255)),
    "only NaN": np.full((20, 20), np.nan, "f4"),
    "any float32": any_bits("f4"),
    "any float64": any_bits("f8"),
    "one sample": np.float32([[1.5]]),
}


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_measurements_are_exact_by_default(name):
    data = kohodec.encode(MEASUREMENTS[name])
    assert same_bits(kohodec.decode(data), MEASUREMENTS[name])
    assert (kohodec.info(data).max_error, kohodec.info(data).network) == (0, None)


@pytest.mark.parametrize(
    "view",
    [
        np.asfortranarray,
        lambda a: a[::-1, ::2],
        lambda a: a.transpose(1, 0, 2),
        lambda a: a.astype(">u2"),
        lambda a: np.broadcast_to(a[:1], a.shape),
    ],
)
@pytest.mark.parametrize("target", [{}, {"max_error": 3}, {"quality": 60}])
def test_memory_layout_does_not_matter_and_the_input_is_untouched(view, target):
    array = view(field((40, 50, 3), "u2", 0, 4000))
    plain = np.array(array, "u2", order="C")
    assert kohodec.encode(array, **target) == kohodec.encode(plain, **target)
    assert np.array_equal(array, plain)


@pytest.mark.parametrize(
    ("axes", "shape"),
    [
        ("ZYX", (5, 20, 30)),
        ("ZYX", (1, 20, 30)),
        ("CYX", (3, 20, 30)),
        ("YXC", (20, 30, 11)),
        ("TCZYX", (2, 3, 2, 10, 12)),
        ("TYXC", (2, 20, 30, 3)),
        ("XYZ", (20, 30, 4)),
        ("YCX", (20, 3, 30)),
        ("XY", (20, 30)),
    ],
)
def test_stacks_and_bands_keep_their_axes(axes, shape):
    array = field(shape, "u1", 0, 255)
    data = kohodec.encode(array, axes=axes, lossless=axes == "XY")
    assert same_bits(kohodec.decode(data), array)
    assert (kohodec.info(data).axes, kohodec.info(data).shape) == (axes, shape)


def test_pages_count_with_the_last_axis_fastest():
    array = field((2, 3, 20, 30), "u2", 0, 999)
    data = kohodec.encode(array, axes="TZYX")
    assert kohodec.info(data).pages == 6
    assert np.array_equal(kohodec.decode(data, page=4), array[1, 1])
    with pytest.raises(kohodec.InputError, match="0 to 5"):
        kohodec.decode(data, page=6)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("target", [{"quality": 0}, {"psnr": 10}, {"size": 50_000}])
def test_masks_stay_exact_at_any_quality(dtype, target):
    labels = (np.random.default_rng(1).integers(0, 64, (40, 40)) * 3).astype(dtype)
    assert same_bits(kohodec.decode(kohodec.encode(labels, **target)), labels)


def test_a_mask_has_at_most_64_colours_wherever_they_are():
    page = np.zeros((900, 400, 3), np.uint8)
    page[-1, :63, 2] = range(1, 64)
    assert may_be_mask(page)
    page[451, 7, 0] = 1
    assert not may_be_mask(page)


@pytest.mark.parametrize("target", [{}, {"quality": 5}, {"max_error": 9}, {"psnr": 20}])
def test_a_palette_picture_keeps_its_indices_and_colours(target):
    image = Image.fromarray(photo()).quantize(200)
    data = kohodec.encode(image, **target)
    assert np.array_equal(kohodec.decode(data), image)
    assert kohodec.info(data).palette.ravel().tolist() == image.getpalette()


def test_keys_rise_with_floats_and_lead_back():
    floats = np.float32([-np.inf, -2, -1e-40, -0.0, 0, 1e-40, 1, np.inf])
    keys = keys_of(floats)
    assert (keys[3], keys[4], keys[6]) == (0x7FFFFFFF, 0x80000000, 0xBF800000)
    assert (keys[1:] > keys[:-1]).all()
    assert same_bits(floats_of(keys), floats)
