import copy
import os

import numpy as np
import pytest
from pictures import photo

import kohodec
from kohodec.mixture.network import built_in


def varied(change):
    network = copy.deepcopy(built_in())
    network.weights.view(np.uint8)[0] ^= change
    assert network.hash != built_in().hash
    return network


@pytest.fixture(scope="module")
def own():
    return varied(1)


@pytest.fixture(scope="module")
def data(own):
    return kohodec.encode(photo(), network=own)


def test_a_missing_or_wrong_network_is_an_error_that_names_the_hash(own, data):
    assert kohodec.info(data).network == own.hash
    for network in None, built_in(), varied(2):
        with pytest.raises(kohodec.NetworkError, match=own.hash):
            kohodec.decode(data, network=network)


def test_a_network_is_found_by_file_folder_or_variable(own, data, tmp_path, monkeypatch):
    expected = kohodec.decode(data, network=own)
    (tmp_path / "a damaged.kohnet").write_bytes(b"nothing")
    with pytest.raises(kohodec.NetworkError, match="not found"):
        kohodec.decode(data, network=tmp_path)
    own.save(path := tmp_path / "scans.kohnet")
    assert kohodec.encode(photo(), network=path) == data
    for place in path, str(tmp_path), [varied(2), tmp_path]:
        assert np.array_equal(kohodec.decode(data, network=place), expected)
    monkeypatch.setenv("KOHODEC_NETWORKS", f"{tmp_path / 'absent'}{os.pathsep}{tmp_path}")
    assert np.array_equal(kohodec.decode(data), expected)
    path.unlink()
    with pytest.raises(kohodec.NetworkError, match=own.hash):
        kohodec.decode(data)


def test_a_file_of_the_built_in_network_opens_whatever_is_offered(own):
    data = kohodec.encode(photo())
    assert np.array_equal(kohodec.decode(data, network=own), kohodec.decode(data))
