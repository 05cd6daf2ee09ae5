import re

import numpy as np
import pytest
from pictures import cut_out, field, photo, psnr, same_bits, screen

import kohodec
from kohodec.coding.forecast import Forecast
from kohodec.coding.mappings import Whole
from kohodec.coding.page_encoder import PageEncoder
from kohodec.coding.recipe import Lossy, Recipe
from kohodec.coding.search import Guess, settle
from kohodec.coding.splicing import spliced

RECIPE = Recipe(np.dtype("u1"), False, 3, lossy=Lossy(Whole(255), "visual", None), span=255)


@pytest.mark.parametrize("size", [2_000, 9_000, 40_000])
def test_a_size_is_met_within_3_percent(size):
    assert 0.97 * size <= len(kohodec.encode(photo(256, 320), size=size)) <= size


@pytest.mark.parametrize("target", [27, 35.5, 44])
def test_a_psnr_is_met_within_a_tenth_of_a_decibel_across_seams(target):
    wide = photo(96, 800)
    assert target <= psnr(wide, kohodec.decode(kohodec.encode(wide, psnr=target))) <= target + 0.1


@pytest.mark.parametrize("dtype", ["i2", "f2", "f4"])
@pytest.mark.parametrize("target", [30, 65, 90, 400])
def test_a_psnr_of_deep_data_is_reached_over_its_range(dtype, target):
    array = field((2, 60, 70), dtype, -9000, 20000)
    decoded = kohodec.decode(kohodec.encode(array, psnr=target, axes="ZYX"))
    assert same_bits(array, decoded) or psnr(array, decoded, np.ptp(array.astype(float))) >= target


def test_targets_near_to_exact_are_met_by_rounding():
    image = photo(200, 200)
    assert 56 <= psnr(image, kohodec.decode(kohodec.encode(image, psnr=56))) < 56.5
    size = len(kohodec.encode(image, lossless=True)) * 94 // 100
    assert 0.97 * size <= len(kohodec.encode(image, size=size)) <= size


def test_hidden_colour_does_not_count_towards_a_psnr():
    image = cut_out(255)
    decoded, shown = kohodec.decode(kohodec.encode(image, psnr=33, alpha=True)), image[..., 3] > 0
    assert 33 <= psnr(image[shown, :3], decoded[shown, :3]) < 33.3


def test_a_size_covers_a_whole_stack_and_gives_exact_samples_if_they_fit():
    stack = field((4, 60, 70), "f4", 0, 1)
    exact = kohodec.encode(stack, axes="ZYX")
    assert same_bits(kohodec.decode(kohodec.encode(stack, axes="ZYX", size=len(exact) + 8)), stack)
    for size in 1500, len(exact) // 2:
        assert 0.9 * size <= len(kohodec.encode(stack, axes="ZYX", size=size)) <= size


@pytest.mark.parametrize("image", [photo(), photo() > 99, screen()])
def test_an_impossible_size_gives_one_that_is_possible(image):
    with pytest.raises(kohodec.InputError, match="least possible") as refusal:
        kohodec.encode(image, size=20)
    least = int(re.findall(r"(\d+) bytes", str(refusal.value))[0])
    assert len(kohodec.encode(image, size=least)) <= least


@pytest.mark.parametrize("quality", [10, 75, 97, 100])
@pytest.mark.parametrize("alpha", [False, True])
def test_a_lossy_screenshot_is_never_larger_than_the_exact_one(quality, alpha):
    image = np.dstack([screen(), np.full((120, 200), 255, "u1")]) if alpha else screen()
    data = kohodec.encode(image, quality, alpha=alpha)
    assert len(data) <= len(kohodec.encode(image, lossless=True, alpha=alpha))
    assert psnr(image, kohodec.decode(data)) > 24


def test_the_search_survives_steps_and_flat_stretches():
    def trial(x):
        return np.floor(x) - 4.5, x

    assert 5 <= settle(trial, Guess(-3, 1), 0.1, (-9, 9)) < 6
    assert settle(trial, Guess(0, 1), 0.1, (-9, 3)) is None
    assert settle(trial, Guess(8, 1), 0.1, (7, 9)) == 7


def test_the_search_blends_its_nearest_trials_after_three_misses():
    slacks = iter([0.5, -0.1, 0.2])

    def trial(_):
        return (slack := next(slacks)), slack

    def blend(short, ample, share):
        return 0.05, (short, ample, share)

    assert settle(trial, Guess(0, 5), 0.1, (-9, 9), blend) == pytest.approx((-0.1, 0.2, 0.5))


def test_a_spliced_page_has_the_psnr_that_it_decodes_to(monkeypatch):
    image = photo(96, 1600)
    encoder = PageEncoder(image, RECIPE, threads=1)
    coarse, fine = encoder.lossy(0.2, True), encoder.lossy(0.1, True)
    page = spliced(encoder, coarse, fine, 0.3, measure=True)
    assert page.tiles == fine.tiles[:1] + coarse.tiles[1:]
    monkeypatch.setattr("kohodec.coding.targets.at_quality", lambda *_: page)
    assert page.distortion.psnr == pytest.approx(psnr(image, kohodec.decode(kohodec.encode(image))))


@pytest.mark.parametrize("coarseness", [0.03, 0.2])
def test_the_forecast_is_near_the_real_coder(coarseness):
    image = photo(256, 320)
    forecast, page = Forecast(image, RECIPE), PageEncoder(image, RECIPE, 1).lossy(coarseness, True)
    assert forecast.psnr(coarseness) == pytest.approx(page.distortion.psnr, abs=2)
    assert forecast.bits(coarseness) == pytest.approx(8 * page.size / image.size, rel=0.4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 90), (90, 3, 3), (9, 9, 4), (40, 40)])
@pytest.mark.parametrize("scale", [1e-60, 1, 1e60])
def test_targets_take_any_shape_and_scale_with_missing_samples(shape, scale):
    array = np.random.default_rng(0).random(shape) * scale
    array.flat[:2] = np.nan, np.inf
    decoded, finite = kohodec.decode(kohodec.encode(array, psnr=30)), np.isfinite(array)
    assert psnr(array[finite] / scale, decoded[finite] / scale, np.ptp(array[finite]) / scale) >= 30
    assert len(kohodec.encode(array, size=array.size + 200)) <= array.size + 200
