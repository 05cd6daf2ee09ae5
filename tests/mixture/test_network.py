import contextlib
import pickle

import numpy as np
import pytest
import safetensors.numpy

from kohodec.errors import FormatError, NetworkError
from kohodec.mixture.network import BUILT_IN_PATH, Network, built_in
from kohodec.mixture.tile import Settings, decode_tile, encode_tile
from kohodec.mixture.training.layers import layers_of, read_matrix
from kohodec.samples import astronaut


def test_the_built_in_network_is_small_and_its_axes_are_orthonormal():
    assert BUILT_IN_PATH.stat().st_size < 3_000_000
    for layer in layers_of(built_in()):
        axes = read_matrix(layer.neurons["axes"])
        assert np.abs(axes @ axes.swapaxes(1, 2) - np.eye(layer.inputs)).max() < 1e-3


def test_saving_and_pickling_keep_everything(tmp_path):
    built_in().save(tmp_path / "a.kohnet")
    for copy in (Network.load(tmp_path / "a.kohnet"), pickle.loads(pickle.dumps(built_in()))):
        assert copy.to_bytes() == BUILT_IN_PATH.read_bytes()


def test_the_hash_covers_the_decoders_weights_and_not_the_encoders_hints():
    hinted, changed = built_in().copy(), built_in().copy()
    hinted.hints["large_prices"] += 1
    changed.weights["filters"][0, 1, 2, 3] ^= 1
    assert hinted.hash == built_in().hash != changed.hash


def with_tensor(name, change):
    tensors = safetensors.numpy.load_file(BUILT_IN_PATH)
    tensors[name] = change(tensors[name])
    kept = {key: value for key, value in tensors.items() if value is not None}
    return safetensors.numpy.save(kept, {"kohnet": built_in().hash})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: b"", "no kohodec network"),
        (lambda: pickle.dumps({"weights": [1, 2]}), "no kohodec network"),
        (lambda: BUILT_IN_PATH.read_bytes()[:-10], "damaged"),
        (lambda: bytes(8_000_000), "too large"),
        (lambda: with_tensor("large.axes", lambda axes: None), "large.axes"),
        (lambda: with_tensor("large.axes", lambda axes: axes[1:]), "wrong type or shape"),
        (lambda: with_tensor("filters", lambda taps: taps.view(np.uint8)), "wrong type or shape"),
        (lambda: with_tensor("large.axes", lambda axes: axes + 1), "hash"),
        (lambda: with_tensor("split_tables", lambda tables: tables // 2), "no probabilities"),
        (lambda: with_tensor("encoder.large_prices", lambda bits: bits * np.nan), "out of range"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, damage, message):
    path = tmp_path / "bad.kohnet"
    path.write_bytes(damage())
    with pytest.raises(NetworkError, match=f"bad.kohnet.*{message}"):
        Network.load(path)


@pytest.mark.parametrize("seed", range(4))
def test_wild_weights_still_decode_to_what_the_encoder_saw(seed):
    rng, network = np.random.default_rng(seed), built_in().copy()
    for name, tensor in network.tensors().items():
        if not name.endswith("_tables") and tensor.dtype.kind != "f" and rng.random() < 0.6:
            limits = np.iinfo(tensor.dtype)
            tensor[...] = rng.integers(limits.min, limits.max, tensor.shape, endpoint=True)
    pixels, box = np.ascontiguousarray(astronaut()[:70, :100]), (0, 0, 70, 100)
    for settings in (Settings(1, 5, "visual"), Settings(60, 2, "psnr")):
        expected, decoded = np.zeros_like(pixels), np.zeros_like(pixels)
        data = encode_tile(pixels, box, 255, settings, network, expected)
        decode_tile(data, decoded, box, 255, network)
        np.testing.assert_array_equal(decoded, expected)
        with contextlib.suppress(FormatError):
            decode_tile(data[:3] + rng.bytes(500), decoded, box, 255, network)
