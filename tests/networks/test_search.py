import tracemalloc

import numpy as np
import pytest

from kohodec.errors import InputError
from kohodec.networks import Kohonen, nearest_neurons, unit_vectors
from kohodec.networks.search import find_winners, squared_distances


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 31, 3), (50, 33, 65), (9, 200, 2)], ids=str)
def test_ranks_equal_brute_force_with_ties_to_the_lowest_index(dtype, shape):
    rows, neurons, inputs = shape
    rng = np.random.default_rng(rows)
    X, W = (rng.integers(-2, 3, (count, inputs)).astype(dtype) for count in (rows, neurons))
    distances = ((X[:, None] - W) ** 2).sum(axis=2)
    np.testing.assert_array_equal(squared_distances(X, W), distances)
    for by_dot, scores in ((False, distances), (True, -X @ W.T)):
        winners, found = find_winners(X, W, neurons + 1, by_dot)
        np.testing.assert_array_equal(winners, scores.argsort(axis=1, kind="stable"))
        np.testing.assert_array_equal(found, np.sort(scores, axis=1))


def test_data_far_from_the_origin_keeps_its_precision():
    weights = (1e6 + np.arange(5.0)[:, None]).astype(np.float32)
    winners, squares = nearest_neurons(weights[::-1] + 0.25, weights)
    assert winners.tolist() == [4, 3, 2, 1, 0]
    assert (squares == 0.0625).all()


def test_matrices_that_do_not_match_are_refused():
    with pytest.raises(InputError, match="one width"):
        nearest_neurons(np.ones((2, 3)), np.ones((2, 4)))
    with pytest.raises(InputError, match="NaN"):
        nearest_neurons([[np.nan]], [[0.0]])


def test_predict_never_holds_all_distances():
    X = np.random.default_rng(0).random((200_000, 3))
    model = Kohonen(500, init="sample", epochs=1).fit(X[:1000])
    tracemalloc.start()
    labels = model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes
    assert labels[-1] == np.square(X[-1] - model.cluster_centers_).sum(axis=1).argmin()


def test_a_zero_vector_gets_the_flat_direction():
    assert unit_vectors([[0, 0, 0, 0], [0, 3, 0, 4]]).tolist() == [[0.5] * 4, [0, 0.6, 0, 0.8]]
