import numpy as np
import pytest
from sklearn.cluster import KMeans

from kohodec.classic.blocks import split_blocks
from kohodec.networks import Kohonen, NeuralGas, unit_vectors
from kohodec.samples import astronaut

TEXTBOOK = {"epochs": 1, "batch_size": 1, "revive": False}
SQUARE = np.random.default_rng(0).random((2000, 2))


def test_one_step_moves_the_winner_alone_by_the_rate():
    model = Kohonen(2, init=[[0, 0], [9, 9]], **TEXTBOOK).fit([[1.0, 2.0]])
    np.testing.assert_allclose(model.cluster_centers_, [[0.2, 0.4], [9, 9]])
    np.testing.assert_allclose(model.errors_, [0.8**2 * 5])


def plain_training(X, weights, epochs, move):
    """The textbook loop, in the order that a seed of 5 gives."""
    rng, weights = np.random.default_rng(5), weights.copy()
    rows = np.concatenate([rng.permutation(len(X)) for _ in range(epochs)])
    for step, x in enumerate(X[rows]):
        distances = np.square(x - weights).sum(axis=1)
        weights += move(distances, step / len(rows))[:, None] * (x - weights)
    return weights


def winner_only(distances, stage):
    return 0.2 * (1 - stage) * (np.arange(len(distances)) == distances.argmin())


def by_rank(distances, stage):
    reach = 20 * (0.01 / 20) ** stage
    return 0.5 * 0.01**stage * np.exp(-distances.argsort().argsort() / reach)


def on_map(shift, height):
    row, column = np.divmod(np.arange(40), 8)
    places = np.column_stack([column + row % 2 * shift, row * height])

    def move(distances, stage):
        gaps = np.square(places - places[distances.argmin()]).sum(axis=1)
        return 0.2 * (1 - stage) * np.exp(-gaps / (2 * (1.6 * (0.15 / 1.6) ** stage) ** 2))

    return move


@pytest.mark.parametrize(
    ("model", "move"),
    [
        (Kohonen(40), winner_only),
        (NeuralGas(40, reach=20), by_rank),
        (Kohonen(grid=(5, 8)), on_map(0, 1)),
        (Kohonen(grid=(5, 8), topology="hexagonal"), on_map(0.5, 3**0.5 / 2)),
    ],
)
def test_a_batch_of_one_is_the_textbook_rule(model, move):
    X, start = SQUARE[:20], SQUARE[100:140]
    seed = np.random.default_rng(5)
    model.set_params(init=start, epochs=2, batch_size=1, revive=False, random_state=seed)
    expected = plain_training(X, start, 2, move)
    np.testing.assert_allclose(model.fit(X).cluster_centers_, expected, atol=1e-4)


def test_the_mean_schedule_gives_each_group_its_mean():
    X = np.array([[0.0], [1], [5], [100], [104]])
    for batch_size in (1, 2):
        model = Kohonen(2, init=[[2], [99]], schedule="mean", epochs=1, batch_size=batch_size)
        np.testing.assert_allclose(model.fit(X).cluster_centers_, [[2], [102]])


def test_dot_winners_ignore_length_and_weights_stay_in_the_unit_ball():
    X = unit_vectors(np.random.default_rng(1).random((300, 8)))
    loose = Kohonen(6, winner="dot", init="random", random_state=0, **TEXTBOOK).fit(X)
    assert (np.linalg.norm(loose.cluster_centers_, axis=1) <= 1 + 1e-12).all()
    np.testing.assert_array_equal(loose.predict(2 * X), loose.labels_)
    tight = Kohonen(6, winner="dot", renormalize=True, random_state=0).fit(X)
    np.testing.assert_allclose(np.linalg.norm(tight.cluster_centers_, axis=1), 1)
    np.testing.assert_array_equal(tight.transform(X).argmin(axis=1), tight.labels_)


def test_dead_neurons_are_revived_only_on_request():
    start = [[0.5, 0.5], [50, 50], [60, 60]]
    assert len(set(Kohonen(3, init=start, revive=False).fit(SQUARE).labels_)) == 1
    assert len(set(Kohonen(3, init=start).fit(SQUARE).labels_)) == 3


@pytest.mark.parametrize("init", ["k-means++", "sample"])
def test_rare_vectors_get_a_neuron_when_there_are_enough(init):
    X = np.zeros((5000, 2))
    X[[17, 4000]] = [[1, 0], [0, 1]]
    assert Kohonen(3, init=init, random_state=0).fit(X).inertia_ == 0


def test_gas_covers_two_blobs_from_a_far_start():
    X = np.concatenate([SQUARE[:200], SQUARE[:200] + 10])
    start = 100 + SQUARE[:6]
    centers = (
        NeuralGas(6, init=start, reach=3, revive=False, random_state=0).fit(X).cluster_centers_
    )
    assert (centers[:, 0] < 1).any() and (centers[:, 0] > 10).any() and centers.max() < 11


@pytest.mark.parametrize("network", [Kohonen, NeuralGas])
def test_defaults_match_k_means_on_a_photo(network):
    X = split_blocks(astronaut()[:256, :256]).astype(np.float32)
    model = network(32, random_state=0).fit(X)
    assert model.inertia_ < 1.03 * KMeans(32, random_state=0).fit(X).inertia_
    assert model.errors_[-1] == pytest.approx(model.inertia_ / len(X))
    assert model.errors_[-1] < model.errors_[0]


@pytest.mark.parametrize("settings", [{"n_neurons": 16}, {"grid": (4, 4)}])
def test_partial_fit_nears_fit(settings):
    stream = Kohonen(**settings, random_state=0)
    for chunk in np.split(np.tile(SQUARE, (4, 1)), 40):
        stream.partial_fit(chunk)
    assert len(stream.errors_) == 40
    assert stream.score(SQUARE) > 1.1 * Kohonen(**settings, random_state=0).fit(SQUARE).score(
        SQUARE
    )


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
@pytest.mark.parametrize("seed", range(4))
def test_a_map_unfolds_over_a_square(topology, seed):
    model = Kohonen(grid=(8, 8), topology=topology, random_state=seed).fit(SQUARE)
    assert model.topographic_error(SQUARE) < 0.02
    assert model.quantization_error(SQUARE) < 0.05


def fixed_map(weights, **settings):
    weights = np.array(weights, float)[:, None]
    return Kohonen(init=weights, learning_rate=1e-300, **settings).fit(weights)


def test_map_measures_worked_by_hand():
    line = fixed_map([0, 10, 1], grid=(1, 3))
    np.testing.assert_allclose(line.u_matrix(), [[10, 9.5, 9]])
    assert line.topographic_error([[0.2], [9]]) == 0.5
    assert line.quantization_error([[0.25], [9]]) == pytest.approx(0.625)
    # On the hexagonal grid, the first and the last of these four do not touch.
    hexagons = fixed_map([0, 1, 2, 6], grid=(2, 2), topology="hexagonal")
    np.testing.assert_allclose(hexagons.u_matrix(), [[1.5, 7 / 3], [7 / 3, 4.5]])
    np.testing.assert_allclose(hexagons.positions()[2], [0.5, 3**0.5 / 2])
    np.testing.assert_allclose(fixed_map([0, 1, 2, 6], grid=(2, 2)).u_matrix()[0, 0], 3)


def test_map_measures_need_a_map():
    with pytest.raises(ValueError, match="not a map"):
        Kohonen(2).fit(SQUARE).u_matrix()
