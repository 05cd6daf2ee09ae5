import pytest

from kohodec.mixture.network import BUILT_IN_PATH
from plain.network import Network


@pytest.fixture(scope="session")
def plain_network():
    return Network(BUILT_IN_PATH.read_bytes())
