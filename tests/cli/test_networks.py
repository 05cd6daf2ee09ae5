import shutil
import sys
from pathlib import Path

import pytest

import kohodec
from kohodec.mixture.network import built_in
from kohodec.training.train import Training


@pytest.fixture
def own(run):
    """The hash of a network in `nets/own.kohnet` that differs from the built-in one."""
    network = built_in().copy()
    field = network.weights
    while field.dtype.names:
        field = field[next(name for name in field.dtype.names if "table" not in name)]
    field.flat[0] ^= 1
    Path("nets").mkdir()
    network.save("nets/own.kohnet")
    return network.hash


def test_the_network_stays_with_the_archive(run, data, own, tree):
    assert own in run("compress data -o out --network nets/own.kohnet").err
    assert kohodec.info("out/one.png.koh").network == own
    shutil.rmtree("nets")
    run("decompress out/cats/two.png.koh -o two.png")
    run("verify out --against data")
    run("decompress out -o back")
    assert tree("back").keys() == tree("data").keys()


def test_a_missing_network_is_named_by_hash(run, own, monkeypatch):
    run("compress a.png -o out/ --network nets/own.kohnet")
    Path(f"out/{own}.kohnet").write_bytes(b"damaged")
    assert len(run("verify out", status=1).errors) == 2
    assert own in run("decompress out/a.png.koh", status=1).err
    run("decompress out/a.png.koh --network nets/own.kohnet")
    with monkeypatch.context() as patch:
        patch.setenv("KOHODEC_NETWORKS", "nets")
        run("verify out/a.png.koh")

    run("compress a.png -o out/ --network nets/own.kohnet")  # It is done, but mends the copy.
    run("verify out")


def test_another_network_is_another_setting(run, own):
    run("compress a.png")
    run("compress a.png --network nets/own.kohnet", status=1)
    assert not list(Path().glob("*.kohnet"))


@pytest.fixture
def training(monkeypatch, own):
    """Stands in for the training itself, which has its own tests, and lists what it was given."""

    def train_on(readers, seed, **options):
        pictures = [picture for read in readers if (picture := read())]
        calls.append((len(pictures), seed))
        network = kohodec.Network.load("nets/own.kohnet") if len(pictures) > 1 else None
        return Training(network, 0.125 if network else 0.001, len(pictures), 1)

    calls = []
    monkeypatch.setattr(sys.modules[Training.__module__], "train_on", train_on)
    return calls


def test_train_writes_the_network_and_replaces_none_unasked(run, data, own, training):
    assert "12.5% smaller" in run("train data -o new.kohnet --seed 7").out
    assert kohodec.Network.load("new.kohnet").hash == own
    assert "--force" in run("train data -o new.kohnet", status=1).err
    run("train data -o new.bin", status=2)
    assert training == [(3, 7)]

    (data / "broken.png").write_bytes(b"")
    Path("new.kohnet").write_bytes(b"old")
    assert "broken.png" in run("train data -o new.kohnet --force", status=1).errors[0]
    assert kohodec.Network.load("new.kohnet").hash == own


def test_train_hands_over_nothing_without_a_gain(run, training):
    assert "no gain" in run("train a.png -o new.kohnet", status=1).out
    assert not Path("new.kohnet").exists()


def test_too_little_data_gets_a_plain_message(run):
    assert "too little" in run("train a.png -o new.kohnet", status=1).errors[0]


def test_a_bad_network_stops_the_job_before_it_starts(run, own):
    assert len(run("compress a.png --network a.png", status=1).errors) == 1
    run("compress a.png --network nets/own.kohnet --lossless", status=2)
    run("compress a.png --network nets/own.kohnet -o nets/own.kohnet --force", status=1)
    assert kohodec.Network.load("nets/own.kohnet").hash == own
