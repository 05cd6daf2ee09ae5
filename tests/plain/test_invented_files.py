"""Both decoders agree on valid files that no encoder would write, and on which are invalid.

Random symbols and wild weights reach the wrap-arounds and the limits of every formula.
"""

import struct
import zlib
from itertools import product

import numpy as np
import pytest
import safetensors.numpy
from pictures import photo

import kohodec
from kohodec.mixture.network import BUILT_IN_PATH, built_in
from kohodec.mixture.tile import decode_tile
from plain import container, entropy, mixture
from plain.network import TENSORS, Network, hash_of
from plain.notation import InvalidError


class Inventor:
    """Stands in for a stream: makes up each value, and notes its range for the writer."""

    def __init__(self, rng):
        self.rng, self.ranges = rng, []
        self.daring = rng.choice([0, 0.03, 0.3, 1])  # How often the probabilities are ignored.

    def symbol(self, ends):
        if len(ends) == 2:
            k = int(self.rng.random() < 0.6)
        elif self.rng.random() < self.daring:
            k = int(self.rng.integers(len(ends)))
        else:
            k = int(np.searchsorted(ends, self.rng.integers(32768), "right"))
        self.ranges.append(entropy.range_of(ends, k))
        return k

    def raw(self, c):
        k = min(int(self.rng.integers(1.2 * 2**c)), 2**c - 1)
        self.ranges.append((k << 15 - c, 1 << 15 - c))
        return k

    def finish(self):
        self.data = entropy.write(self.ranges)


def invent_group(rng, shape, peak, network):
    base = int(np.clip(2 ** rng.uniform(1, 15), 4, 16383))
    visual, own = rng.integers(2, size=2).tolist()
    shift = 13 - max(peak.bit_length(), 1)
    data = struct.pack("<Hb", base | visual << 14 | own << 15, shift) + rng.bytes(9)[: 9 * own]
    mixture.read_planes(inventor := Inventor(rng), shape, mixture.read_preamble(data)[0], network)
    return data + inventor.data


def invent_tile(rng, shape, peak, network):
    sizes = [3] * (shape[2] // 3) + [1] * (shape[2] % 3)
    first, *later = (invent_group(rng, (*shape[:2], size), peak, network) for size in sizes)
    return first + b"".join(group + struct.pack("<I", len(group)) for group in later)


def numbers(*values):
    data = bytearray()
    for value in values:
        while value >= 128:
            data.append(128 + value % 128)
            value //= 128
        data.append(value)
    return bytes(data)


def blob(data):
    return numbers(len(data)) + data


def checked(data, start=0):
    return data + struct.pack("<I", zlib.crc32(data, start))


def invent_file(rng, shape, parts, peak, network):
    """Return a page of uint16, cut into `parts` by `parts` mixture tiles."""
    header = numbers(1) + bytes.fromhex(network.hash) + numbers(1, 2) + blob(b"YXC")
    boxes = product(*(container.cut(side, parts) for side in shape[:2]))
    tiles = [invent_tile(rng, np.empty(shape)[box].shape, peak, network) for box in boxes]
    description = numbers(parts, parts, 8 * shape[2] + container.WHOLE, peak, 1, 0)
    index = blob(blob(description) + numbers(*(4 * len(t) + container.MIXTURE for t in tiles)))
    stored = (checked(tile, zlib.crc32(index) ^ position) for position, tile in enumerate(tiles))
    return checked(b"\x89KOH\x01" + blob(header + numbers(*shape))) + index + b"".join(stored)


def wild(rng, name, like):
    """Return any valid tensor, whose rows range from tiny to stuck at the type's limits."""
    if name.endswith("_tables"):
        shares = np.cumsum(rng.random(like.shape) ** 6 + 1e-9, axis=-1)
        n = like.shape[-1]
        ends = np.rint(shares / shares[..., -1:] * (32768 - n)) + np.arange(1, n + 1)
        return ends.astype(like.dtype)
    kind = np.iinfo(like.dtype)
    scales = kind.max * 2 ** rng.uniform(-7, 3, (*like.shape[:-2], 1, 1))
    values = rng.uniform(-1 if kind.min else 0, 1, like.shape) * scales
    return np.clip(values, kind.min, kind.max).astype(like.dtype)


def save_network(path, change):
    """Save the built-in network with each tensor changed, under the right hash."""
    tensors = safetensors.numpy.load_file(BUILT_IN_PATH)
    tensors |= {name: change(name, tensors[name]) for name in TENSORS}
    safetensors.numpy.save_file(tensors, path, {"kohnet": hash_of(tensors)})
    return path


@pytest.fixture(scope="module", params=["built-in", "wild"])
def networks(request, tmp_path_factory):
    path, rng = BUILT_IN_PATH, np.random.default_rng(0)
    if request.param == "wild":
        path = tmp_path_factory.mktemp("networks") / "wild.kohnet"
        save_network(path, lambda name, like: wild(rng, name, like))
    return kohodec.Network.load(path), Network(path.read_bytes())


def assert_agreement(data, networks):
    fast, plain = networks
    [expected] = container.File(data).decode(plain)
    for threads in 1, 3:
        np.testing.assert_array_equal(kohodec.decode(data, network=fast, threads=threads), expected)


@pytest.mark.parametrize("seed", range(17))
def test_random_symbols(seed, networks):
    rng = np.random.default_rng(seed)
    shape = (*rng.integers(1, 100, 2).tolist(), (3, 1, 3, 5)[seed % 4])
    peak = (65535, 255, 65535, 1, 1000)[seed % 5]
    assert_agreement(invent_file(rng, shape, 1, peak, networks[1]), networks)


@pytest.mark.parametrize("shape", [(65, 66, 3), (67, 65, 1), (75, 80, 1)])
def test_seams_that_cross_beside_narrow_tiles(shape, networks):
    rng = np.random.default_rng(shape)
    assert_agreement(invent_file(rng, shape, 2, 65535, networks[1]), networks)


def test_what_the_encoder_makes_of_any_network(networks):
    data = kohodec.encode(photo(40, 40), 0, network=networks[0])
    assert_agreement(data, networks)


def test_both_refuse_the_same_tiles(plain_network):
    rng, shape = np.random.default_rng(0), (5, 6, 4)
    whole = invent_tile(rng, shape, 255, plain_network)
    tiles = [whole[:end] for end in (0, 2, 3, 4, len(whole) - 1)] + [whole + bytes(4)]
    for at, bit in product([0, 1, 2, 3, len(whole) // 2, -5, -4, -1], [0, 3, 6, 7]):
        tiles.append(bytearray(whole))
        tiles[-1][at] ^= 1 << bit
    refused = 0
    for tile in map(bytes, tiles):
        canvas = np.empty(shape, np.uint8)
        arguments = tile, canvas, (0, 0, *shape[:2]), 255, built_in()
        try:
            expected, strength = mixture.decode_tile(tile, shape, 255, plain_network)
        except InvalidError:
            refused += 1
            with pytest.raises(kohodec.FormatError):
                decode_tile(*arguments)
        else:
            assert decode_tile(*arguments) == strength
            np.testing.assert_array_equal(canvas, expected)
    assert 0 < refused < len(tiles)


@pytest.mark.parametrize("ends", [(0, 32768), (32768, 32768), (40000, 32768), (5, 32767)])
def test_both_refuse_a_network_with_a_broken_table(ends, tmp_path):
    def change(name, tensor):
        return np.full_like(tensor, ends) if name == "split_tables" else tensor

    path = save_network(tmp_path / "broken.kohnet", change)
    with pytest.raises(InvalidError):
        Network(path.read_bytes())
    with pytest.raises(kohodec.NetworkError):
        kohodec.Network.load(path)
