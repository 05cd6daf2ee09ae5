import numpy as np
import pytest

from kohodec.mixture.network import Network
from kohodec.mixture.tile import Settings, encode_tile
from kohodec.mixture.training.scratch import train_from_scratch
from kohodec.mixture.training.start import untrained_network
from kohodec.mixture.training.trainer import Round
from kohodec.samples import astronaut

ROUNDS = [
    Round(crops=4, keep=0.0, moves=False),
    Round(crops=8, keep=0.5, moves=True, revives=True),
    Round(crops=8, keep=0.5, moves=False, guesser_steps=40, fits_filters=True),
]


def train():
    return train_from_scratch([astronaut()[:, :300]], seed=5, rounds=ROUNDS)


@pytest.fixture(scope="module")
def trained():
    return train()


def cost(network, step=24):
    pixels = np.ascontiguousarray(astronaut()[:, 300:])
    decoded = np.empty_like(pixels)
    data = encode_tile(pixels, (0, 0, 512, 212), 255, Settings(step, 5, "psnr"), network, decoded)
    return np.square(pixels - decoded.astype(float)).sum() + 0.135 * step**2 * 8 * len(data)


def test_training_pays_on_pixels_that_it_has_not_seen(trained):
    assert cost(trained) < 0.95 * cost(untrained_network())


def test_the_same_seed_gives_the_same_valid_file(trained, tmp_path):
    train().save(tmp_path / "again.kohnet")
    assert Network.load(tmp_path / "again.kohnet").to_bytes() == trained.to_bytes()
