"""The encoder's kernels against plain NumPy."""

import itertools

import numpy as np
import pytest
from scipy.fft import dctn, idctn

from kohodec.mixture.encoder.aids import OPTION_MAGNITUDES
from kohodec.mixture.encoder.memory import NEVER, SEARCH
from kohodec.mixture.encoder.target import take_target
from kohodec.mixture.encoder.trellis import find_path, follow_path
from kohodec.mixture.network import built_in
from kohodec.mixture.quantisers import NEXT_STATE
from kohodec.mixture.workspace import SIDE, TILE, TOP
from kohodec.native.jit import kernel
from kohodec.native.records import copy_records, new_records


@kernel
def quantise(searches, networks, all_aids):
    search, aids = searches[0], all_aids[0]
    block, trial = search.nodes[0].block, search.trials[0]
    cost = find_path(search, aids, networks[0].small[0], aids.small[0], block, trial)
    follow_path(trial, block)
    return cost


def least_error(sizes):
    """Try every path of parities, from every choice of last axis."""
    best = np.square(sizes).sum()
    for count in range(1, len(sizes) + 1):
        for parities in itertools.product((0, 1), repeat=count):
            state, error = 0, np.square(sizes[count:]).sum()
            for size, parity in zip(sizes[count - 1 :: -1], parities, strict=True):
                error += (OPTION_MAGNITUDES[int(size), 2 * parity + state % 2] - size) ** 2
                state = NEXT_STATE[state, parity]
            best = min(best, error)
    return best


def free_bits():
    aids = copy_records(built_in().aids(False))
    aids["option_bits"][aids["option_bits"] < NEVER] = 0
    aids["small"]["count_bits"] = 0
    return aids


def run_trellis(positions, aids):
    searches = new_records(SEARCH)
    searches["error_weight"] = 1
    searches["trials"]["positions"][0, 0, : len(positions)] = positions
    cost = quantise(searches, built_in().weights, aids)
    block = searches["nodes"]["block"][0, 0]
    return cost, block["multiples"][: len(positions)], block["count"]


@pytest.mark.parametrize("seed", range(10))
def test_with_free_bits_the_trellis_finds_the_least_error(seed):
    positions = np.append(np.random.default_rng(seed).normal(0, 4, 7), -3.3)
    cost, multiples, _ = run_trellis(positions, free_bits())
    assert cost == pytest.approx(least_error(np.abs(positions)), rel=1e-4)
    assert cost == pytest.approx(np.square(positions - multiples).sum(), rel=1e-4)


@pytest.mark.parametrize("spread", [0.3, 3, 300, 5000])
def test_every_multiple_belongs_to_the_quantiser_of_its_state(spread):
    positions = np.random.default_rng(3).normal(0, spread, 16)
    _, multiples, count = run_trellis(positions, built_in().aids(False))
    assert not multiples[count:].any()
    assert np.abs(positions - multiples).max() < 2.5
    state = 0
    for magnitude in np.abs(multiples[:count])[::-1]:
        assert magnitude == 0 or magnitude % 2 == state % 2
        state = NEXT_STATE[state, (magnitude + 1) // 2 % 2]


@kernel
def reduce_block(searches, tiles):
    take_target(searches[0], tiles[0], searches[0].nodes[0])


@pytest.mark.parametrize("level", [2, 3, 4])
def test_a_large_block_is_reduced_to_its_lowest_cosines(level):
    side, searches = 4 << level, new_records(SEARCH)
    samples = np.random.default_rng(level).integers(-4000, 4000, (side, side))
    searches["sources"][0, 0, TOP : TOP + side, SIDE : SIDE + side] = samples + 500
    searches["error_weight"] = 1
    node = searches["nodes"][0, 0]
    node["block"]["level"], node["block"]["mean"], node["block"]["step"] = level, 500, 10
    reduce_block(searches, new_records(TILE))
    lowest = dctn(samples, norm="ortho")[:8, :8]
    expected = idctn(lowest, norm="ortho") * 8 / side
    np.testing.assert_allclose(node["target"].reshape(8, 8), expected, atol=0.51)
    lost = np.square(samples).sum() - np.square(lowest).sum()
    assert node["detail"] == pytest.approx(lost / 10**2, rel=1e-4)
