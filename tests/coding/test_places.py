import numpy as np
import pytest

from kohodec.coding.places import _SCATTER, places_in

COLLIDING = [step * pow(int(_SCATTER), -1, 2**64) % 2**64 for step in range(100)]


@pytest.mark.parametrize(
    "table",
    [np.uint16([7]), np.arange(65535, dtype=np.uint32) << 9, np.sort(np.uint64(COLLIDING))],
    ids=["one", "longest", "colliding"],
)
def test_keys_are_found_where_they_are(table):
    places = np.random.default_rng(0).integers(len(table), size=(50, 40, 1))
    places[0, 0] = len(table) - 1
    np.testing.assert_array_equal(places_in(table, table[places]), places)
