import numpy as np
import pytest

from kohodec.errors import InputError
from kohodec.experiments import quantisers, run_experiments
from kohodec.experiments.coded import Coded, scores
from kohodec.experiments.findings import Claim, Evidence, estimate
from kohodec.experiments.plan import Trial, make_plan
from kohodec.experiments.rbf_tasks import franke
from kohodec.experiments.studies.dispersion import ssim
from kohodec.experiments.studies.standards import blockiness

YES, NO, UNCLEAR = (Evidence("", samples, bar=0) for samples in ([4, 5, 6], [0, 0], [1, 2, 3]))
CONTROL = Evidence("", [-9, -9])


def test_interval_by_hand():
    assert estimate([1, 2, 3]) == pytest.approx((2, 4.3027 / np.sqrt(3)), abs=1e-4)
    assert estimate([1, 2, 3]).text(1) == "2.0 ± 2.5"
    assert estimate(-0.001).text(1) == "0.0"


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([YES, CONTROL], "holds"),
        ([YES, NO], "holds in part"),
        ([YES, UNCLEAR], "holds in part"),
        ([NO, UNCLEAR], "fails"),
        ([UNCLEAR], "not shown"),
        ([CONTROL], "no claim"),
    ],
)
def test_verdicts_follow_from_the_intervals(evidence, verdict):
    assert Claim(1, "", "", evidence).verdict == verdict


def test_scores_by_hand():
    black = np.zeros((8, 16, 3), np.uint8)
    score = scores(black, Coded(black + np.uint8([255, 51, 0]), 16))
    assert [score[band] for band in "RGB"] == pytest.approx([0, 13.979, 100], abs=1e-3)
    assert (score["ratio"], score["bpp"], score["blocks"]) == (24, 1, 3)


def test_measures_by_hand():
    assert quantisers.packed_size(256, 12288) == 16384 + 12288
    assert franke(np.zeros((1, 2))) == pytest.approx(0.76642, abs=1e-5)
    ramp = np.add.outer(np.arange(64), np.arange(64)).astype(np.uint8)
    assert blockiness(ramp) == ssim(ramp, ramp) == pytest.approx(1)
    assert blockiness(ramp[::8, ::8].repeat(8, 0).repeat(8, 1)) > 100
    assert ssim(np.full((16, 16), 100), np.full((16, 16), 200)) == pytest.approx(0.8, abs=1e-3)


def test_flat_tiles_need_gains_or_the_normalising_input():
    tiles = np.arange(0, 256, 4, np.uint8).reshape(8, 8).repeat(8, 0).repeat(8, 1)
    trial = Trial(tiles, 0)
    assert np.array_equal(quantisers.unit(trial, gains=True).pixels, tiles)
    assert np.array_equal(quantisers.lifted(trial).pixels, tiles)
    assert np.ptp(quantisers.unit(trial, gains=False).pixels) == 0
    assert np.ptp(quantisers.counter_propagation(trial).pixels) == 0


def test_every_picture_gets_as_many_trials():
    pictures = {"wide": np.zeros((70, 900, 1), np.uint8), "tall": np.zeros((600, 64, 3), np.uint8)}
    trials = make_plan(pictures, quick=False, seed=7).trials
    assert [trial.pixels.shape for trial in trials] == [(64, 512), (512, 64, 3)] * 3
    assert [trial.seed for trial in trials] == list(range(7, 13))


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((64, 64), np.uint16), ((64, 64, 4), np.uint8), ((63, 99), np.uint8), ((64,), np.uint8)],
)
def test_an_unusable_picture_is_named_before_anything_is_written(tmp_path, shape, dtype):
    with pytest.raises(InputError, match=r"scan\.tif"):
        run_experiments(tmp_path / "out", {"scan.tif": np.zeros(shape, dtype)})
    assert not (tmp_path / "out").exists()
