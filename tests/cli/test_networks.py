import shutil
from pathlib import Path

import pytest

import kohodec
from kohodec.mixture.network import built_in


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


def test_a_bad_network_stops_the_job_before_it_starts(run, own):
    assert len(run("compress a.png --network a.png", status=1).errors) == 1
    run("compress a.png --network nets/own.kohnet --lossless", status=2)
    run("compress a.png --network nets/own.kohnet -o nets/own.kohnet --force", status=1)
    assert kohodec.Network.load("nets/own.kohnet").hash == own
