import io
import math

import numba
import numpy as np
import pytest
from PIL import AvifImagePlugin, Image
from ssimulacra2 import compute_ssimulacra2

from kohodec.samples import astronaut
from kohodec.scoring.curves import bd_ratio, mean_bd_ratio
from kohodec.scoring.measure import Stopwatch, cost_ratio, measure
from kohodec.scoring.metrics import band_psnr, psnr
from kohodec.scoring.peers import PEERS
from kohodec.scoring.perceptual import Ssimulacra2

FACE = astronaut()[60:188, 160:288]
DOUBLING = [(30, 100), (33, 200), (36, 400), (39, 800)]


def test_psnr_by_hand():
    black = np.zeros((2, 2, 3), np.uint8)
    tinted = black + np.uint8([255, 51, 0])
    assert band_psnr(black, tinted) == pytest.approx([0, 20 * math.log10(5), math.inf])
    assert psnr(black, tinted) == pytest.approx(10 * math.log10(3 / 1.04))


def test_psnr_does_not_broadcast():
    with pytest.raises(ValueError, match="shape"):
        psnr(FACE, FACE[:1])


def test_three_decibels_more_on_a_doubling_curve_is_half_the_cost():
    better = [(score + 3, cost) for score, cost in reversed(DOUBLING)]
    assert bd_ratio(better, DOUBLING) == pytest.approx(0.5)
    assert bd_ratio(DOUBLING, better) == pytest.approx(2)


def test_only_the_shared_range_counts():
    assert bd_ratio([(36, 400), (39, 800), (42, 1600), (45, 3200)], DOUBLING) == pytest.approx(1)


def test_exact_copies_and_repeated_scores_do_not_bend_a_curve():
    assert bd_ratio([*DOUBLING, (math.inf, 900), (33, 250)], DOUBLING) == pytest.approx(1)


def test_pictures_without_a_shared_range_are_counted_out():
    apart = [(40, 1), (41, 2)]
    half = [(score, cost / 2) for score, cost in DOUBLING]
    pairs = [(apart, DOUBLING), (half, DOUBLING), (DOUBLING, DOUBLING), (apart[:1], DOUBLING)]
    assert mean_bd_ratio(pairs) == (pytest.approx(0.75), 2)
    assert mean_bd_ratio(pairs[:1]) == (None, 0)


@pytest.mark.parametrize("pixels", [FACE, FACE[:, :, 1]], ids=["rgb", "grey"])
@pytest.mark.parametrize("name", PEERS)
def test_a_peers_size_and_psnr_rise_with_its_quality(name, pixels):
    threads = AvifImagePlugin.DEFAULT_MAX_THREADS
    points = measure(PEERS[name], pixels, Stopwatch(decodes=1))
    assert np.all(np.diff([[point.size, point.psnr] for point in points], axis=0) > 0)
    assert points[-1].psnr > 33
    assert threads == AvifImagePlugin.DEFAULT_MAX_THREADS


def test_a_run_that_compiles_is_not_timed():
    double = numba.njit(lambda value: 2 * value)
    ticks = iter([0, 100, 100, 101])
    assert Stopwatch(clock=lambda: next(ticks)).best(lambda: double(2), runs=1) == (4, 1)


def test_webp_beats_jpeg():
    curves = {name: measure(PEERS[name], FACE, Stopwatch()) for name in ("webp", "jpeg")}
    ratio, count = cost_ratio([curves], "webp", "jpeg", "size")
    assert count == 1
    assert 0.3 < ratio < 0.9


def test_encoding_to_a_size_rounds_up():
    jpeg = PEERS["jpeg"]
    exact = jpeg.encode(FACE, 50)
    assert jpeg.encode_to_size(FACE, len(exact)) == exact
    assert len(exact) < len(jpeg.encode_to_size(FACE, len(exact) + 1)) < 1.05 * len(exact)
    assert jpeg.encode_to_size(FACE, 10**9) == jpeg.encode(FACE, 100)


def as_png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return file


@pytest.mark.parametrize("part", [np.s_[:301, :263], np.s_[100:141, 200:290], np.s_[:99, :70, 1]])
def test_ssimulacra2_equals_the_packages(part):
    original = astronaut()[part]
    score = Ssimulacra2(original)
    for quality in (15, 80):
        decoded = PEERS["jpeg"].decode(PEERS["jpeg"].encode(original, quality))
        expected = compute_ssimulacra2(as_png(original), as_png(decoded))
        assert score(decoded) == pytest.approx(expected, abs=1e-9)
