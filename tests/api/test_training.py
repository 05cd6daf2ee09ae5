import copy

import numpy as np
import pytest
from pictures import cut_out, field, photo, psnr
from PIL import Image

import kohodec
from kohodec.mixture.network import built_in
from kohodec.picture import Picture
from kohodec.training import pool, train
from kohodec.training.gain import hold_back


def filled(pictures, seed=0):
    sample = pool.Pool(seed, None)
    for picture in pictures:
        sample.offer(lambda picture=picture: picture)
    return sample.crops()


def test_the_pool_is_bounded_fair_and_reads_few_of_many_pictures(monkeypatch):
    monkeypatch.setattr(pool, "POOL_SAMPLES", 20 * 64 * 64 * 3)
    sample, reads = pool.Pool(0, None), []
    for _ in range(5000):
        sample.offer(lambda: reads.append(1) or Picture.of(photo(64, 64)))
    sources = [crop.picture for crop in sample.crops()]
    assert len(set(sources)) == len(sources) == 20
    assert 1500 < np.mean(sources) < 3500
    assert len(reads) < 250


def test_the_pool_takes_every_kind_that_can_be_lossy_and_is_seeded():
    floats = field((3, 40, 50, 7), "f4", -1, 1)
    floats[:, :9] = np.nan
    pictures = [
        Picture.of(cut_out(0), alpha=True),
        Picture.of(floats, "TYXC"),
        Picture.of(field((40, 700), "i2", -900, 100)),
        Picture.of(photo() > 9),
        Picture.of(photo() // 128),
    ]
    crops = filled(pictures)
    kinds = sorted((crop.picture, crop.peak, crop.tune) for crop in crops)
    assert kinds == [(1, 255, "visual")] + [(2, 65535, "psnr")] * 3 + [(3, 1000, "psnr")] * 2
    assert all(crop.canvas.shape[2] in (1, 3) and crop.canvas.max() <= crop.peak for crop in crops)
    assert [crop.rank for crop in crops] == [crop.rank for crop in filled(pictures)]
    assert [crop.rank for crop in crops] != [crop.rank for crop in filled(pictures, seed=1)]


@pytest.mark.parametrize("count", [1, 2, 4, 12])
def test_what_is_held_back_is_not_learnt_from(count):
    lessons, held = hold_back(filled([Picture.of(photo(32, 700))] * count))
    assert lessons and held
    apart = (lambda crop: crop.picture) if count >= 4 else (lambda crop: crop.rank)
    assert not set(map(apart, lessons)) & set(map(apart, held))


@pytest.mark.parametrize("images", [[], photo(), [photo(16, 16)] * 3, [photo(300, 300) > 9] * 9])
def test_too_little_data_gets_a_plain_message(images):
    with pytest.raises(kohodec.InputError, match="too little to train on"):
        kohodec.train(images)


def test_a_network_that_is_no_better_is_not_handed_over(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(train, "adapt", lambda network, *_: copy.deepcopy(network))
    Image.fromarray(photo(128, 128)).save(path := tmp_path / "a.png")
    assert kohodec.train([path, Image.open(path), photo(128, 128)]) is built_in()
    assert "no gain" in capsys.readouterr().err


def weave(seed):
    """Return cloth: a texture that no photo teaches."""
    rng = np.random.default_rng(seed)
    y, x = np.indices((128, 128)) + rng.uniform(0, 9, (2, 1, 1))
    threads = np.sin(1.1 * x + 0.7 * y) + np.sin(0.5 * x - 1.7 * y) + np.sin(2.3 * x)
    return np.uint8(128 + threads * field((128, 128), "f4", 10, 35, seed))


def test_training_pays_on_an_unusual_collection(monkeypatch, capsys):
    from kohodec.mixture.training import adapt

    monkeypatch.setattr(adapt, "_ROUNDS", [plan._replace(crops=4) for plan in adapt._ROUNDS])
    network = kohodec.train(map(weave, range(12)), tune="psnr")
    assert "smaller than with the built-in" in capsys.readouterr().err
    unseen = weave(99)
    data = kohodec.encode(unseen, psnr=36, tune="psnr", network=network)
    assert len(data) < 0.9 * len(kohodec.encode(unseen, psnr=36, tune="psnr"))
    assert psnr(unseen, kohodec.decode(data, network=network)) >= 36
