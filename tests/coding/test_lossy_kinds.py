import io

import numpy as np
import pytest
from pictures import cut_out, field, photo, psnr, same_bits

import kohodec
from kohodec.api import Options, write_picture
from kohodec.picture import Picture


def test_an_ordinary_picture_gets_quality_75_and_a_small_header():
    data = kohodec.encode(photo())
    assert data == kohodec.encode(photo(), quality=75, effort=3, tune="visual")
    assert 30 < psnr(photo(), kohodec.decode(data)) < 50
    assert kohodec.info(data[:32]).max_error is None


def test_size_and_fidelity_rise_with_quality():
    files = [kohodec.encode(photo(), quality) for quality in (0, 25, 50, 75, 90, 98)]
    assert (np.diff([len(data) for data in files]) > 0).all()
    assert (np.diff([psnr(photo(), kohodec.decode(data)) for data in files]) > 0).all()
    assert len(kohodec.encode(photo(), 100)) <= len(kohodec.encode(photo(), lossless=True))


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1, 3), (65, 67, 1), (9, 11, 3)])
def test_any_shape_comes_back(shape):
    array = field(shape, "u1", 0, 255)
    decoded = kohodec.decode(kohodec.encode(array, 90))
    assert decoded.shape == shape
    assert np.abs(decoded.astype(int) - array).mean() < 4


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [
        ("u2", 0, 65535),
        ("u2", 3000, 4095),
        ("i2", -32768, 32767),
        ("f4", -1e-9, 1e-9),
        ("f8", 5, 1e200),
    ],
)
def test_quality_follows_the_range_in_use(dtype, low, high):
    share = photo()[..., 1] / 255.0
    share[0, :2] = 0, 1
    array = (low + share * (high - low)).astype(dtype)
    decoded = kohodec.decode(kohodec.encode(array, 70))
    grey = np.uint8(np.rint(share * 255))
    usual = psnr(grey, kohodec.decode(kohodec.encode(grey, 70, tune="psnr")))
    assert decoded.dtype == dtype
    assert psnr(share, (decoded.astype(float) - low) / (high - low), 1) == pytest.approx(
        usual, abs=1
    )


def test_nan_and_infinities_come_back_where_they_were():
    array = field((70, 90, 2), "f4", -4, 4)
    array[20:40, 10:50, 0], array[5, 5], array[6, 6, 1] = np.nan, np.inf, -np.inf
    decoded = kohodec.decode(kohodec.encode(array, 80))
    finite = np.isfinite(array)
    assert same_bits(decoded[~finite], array[~finite])
    assert 38 < psnr(array[finite], decoded[finite], 8) < 80


@pytest.mark.parametrize("quality", [0, 75, 100])
def test_alpha_is_exact_and_hidden_colour_leaves_no_trace(quality):
    noisy = cut_out(np.random.default_rng(0).integers(0, 256, (128, 128, 3)))
    data = kohodec.encode(noisy, quality, alpha=True)
    assert np.array_equal(kohodec.decode(data)[..., 3], noisy[..., 3])
    assert data == kohodec.encode(cut_out((255, 0, 255)), quality, alpha=True)


def test_a_nan_stays_even_under_transparency():
    image = cut_out(photo(128, 128)).astype("f4")
    image[0, 1, 0] = np.nan
    assert np.isnan(kohodec.decode(kohodec.encode(image, size=10**6, alpha=True))[0, 1, 0])


def test_a_cut_out_of_one_tint_has_no_fringe():
    image = cut_out(0)
    visible = image[..., 3] > 0
    image[visible, :3] = 200 + image[visible, :3] // 16
    decoded = kohodec.decode(kohodec.encode(image, 30, alpha=True))
    assert decoded[..., :3].min() > 185


def test_a_fourth_band_is_data():
    image = cut_out(photo(128, 128)[::-1])
    assert psnr(image, kohodec.decode(kohodec.encode(image, 85))) > 35


@pytest.mark.parametrize("kind", ["photo", "alpha", "int16", "stack", "bound"])
def test_the_encoder_measures_what_the_decoder_gives(kind):
    array = photo(70, 900)
    if kind == "int16":
        array = array.astype("i2") * 9 - 1000
    if kind == "alpha":
        array = np.dstack([array, array[..., 0] > 90]).astype("u1")
    picture = Picture.of(array, "YXZ" if kind == "stack" else None, alpha=kind == "alpha")
    options = Options(max_error=3) if kind == "bound" else Options(quality=30)
    outcome = write_picture(picture, file := io.BytesIO(), options, measure=True)
    decoded = kohodec.decode(file.getvalue())
    if kind == "alpha":
        array, decoded = (each[array[..., 3] > 0, :3] for each in (array, decoded))
    peak = 255 if array.dtype == "u1" else float(np.ptp(array))
    assert outcome.psnr == pytest.approx(psnr(array, decoded, peak), abs=1e-9)
    assert (outcome.size, outcome.exact) == (len(file.getvalue()), False)
