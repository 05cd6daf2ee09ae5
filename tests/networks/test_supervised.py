import numpy as np
import pytest
from sklearn.decomposition import PCA

from kohodec.networks import Bottleneck, CounterPropagation, RBFRegressor
from kohodec.networks.bottleneck import Sigmoid, TiedLinear
from kohodec.networks.rbf import Gaussians

RNG = np.random.default_rng(0)
POINTS = RNG.random((400, 2))
HEIGHTS = np.sin(5 * POINTS[:, 0]) * POINTS[:, 1]
CLOUD = RNG.normal(size=(500, 6)) * [9, 5, 3, 1, 1, 0.5] @ RNG.normal(size=(6, 6)) + 100


def test_counterpropagation_outputs_the_mean_of_each_direction():
    X = np.array([[1, 0], [5, 0], [0, 1], [0, 2]])
    model = CounterPropagation(2).fit(X, X)
    np.testing.assert_allclose(model.predict([[7, 1], [14, 2], [0, 9]]), [[3, 0], [3, 0], [0, 1.5]])


def test_interpolation_mixes_winners_and_fits_a_smooth_target_better():
    angles = np.linspace(0, 2 * np.pi, 500)
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    one, two = (CounterPropagation(6, n_winners=m, random_state=0).fit(X, X) for m in (1, 2))
    assert two.score(X, X) > one.score(X, X)
    winners, shares = two.winners(X)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(two.predict(X), (two.outputs_[winners] * shares[..., None]).sum(1))


@pytest.mark.parametrize(
    ("model", "shapes"),
    [
        (TiedLinear(), [(3, 2)]),
        (Sigmoid(), [(3, 2), (2,), (2, 3), (3,)]),
        (Gaussians(), [(4, 3), (4,), (4, 3), (3,)]),
    ],
)
def test_gradients_match_finite_differences(model, shapes):
    rng = np.random.default_rng(1)
    parameters = [rng.normal(size=shape) / 2 for shape in shapes]
    inputs, targets = rng.random((2, 5, 3))

    def loss():
        return np.square(model.outputs(parameters, inputs) - targets).sum() / 2 / len(inputs)

    gradients = model.gradients(parameters, inputs, targets)
    for parameter, gradient in zip(parameters, gradients, strict=True):
        for index in np.ndindex(parameter.shape):
            before = loss()
            parameter[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-5)
            parameter[index] -= 1e-7


@pytest.mark.parametrize(("activation", "slack"), [("linear", 1.01), ("sigmoid", 1.2)])
def test_a_bottleneck_nears_principal_components(activation, slack):
    model = Bottleneck(2, activation=activation, random_state=0).fit(CLOUD)
    error, best = (
        np.square(each.inverse_transform(each.transform(CLOUD)) - CLOUD).sum(axis=1).mean()
        for each in (model, PCA(2).fit(CLOUD))
    )
    assert best <= error < slack * best
    assert error == pytest.approx(model.errors_.min()) == pytest.approx(-model.score(CLOUD))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("knn", [np.sqrt(52), np.sqrt(34), np.sqrt(82)]),
        ("global", [10 / np.sqrt(6)] * 3),
        ("kmeans", [0.5, 1.25, 2]),  # The middle centre wins one point, so it takes the median.
    ],
)
def test_widths_worked_by_hand(rule, expected):
    X, centers = np.array([[-0.5], [0.5], [2.5], [8], [12]]), np.array([[0.0], [2], [10]])
    for scale in (1, 1000):
        model = RBFRegressor(3, centers=centers * scale, widths=rule, epochs=0, overlap=2)
        np.testing.assert_allclose(model.fit(X * scale, X).widths_ / 2 / scale, expected)


def test_one_neuron_for_each_point_interpolates():
    model = RBFRegressor(30, centers="random", ridge=1e-12, epochs=0, random_state=0)
    model.fit(POINTS[:30], HEIGHTS[:30])
    np.testing.assert_allclose(model.predict(POINTS[:30]), HEIGHTS[:30], atol=1e-4)
    assert model.predict([[1e9, 1e9]])[0] == pytest.approx(model.intercept_)


@pytest.mark.parametrize("centers", ["gas", "kohonen", "random"])
def test_descent_improves_on_the_start(centers):
    start, tuned = (
        RBFRegressor(9, centers=centers, epochs=epochs, random_state=0).fit(POINTS, HEIGHTS)
        for epochs in (0, 20)
    )
    assert 1 - tuned.score(POINTS, HEIGHTS) < (1 - start.score(POINTS, HEIGHTS)) / 2
    assert not np.allclose(start.centers_, tuned.centers_)
    assert not np.allclose(start.widths_, tuned.widths_)


@pytest.mark.filterwarnings("error")
def test_a_rate_that_diverges_leaves_a_finite_model():
    model = RBFRegressor(solver="sgd", learning_rate=1e6, ridge=None, random_state=0)
    assert np.isfinite(model.fit(POINTS, HEIGHTS).predict(POINTS)).all()
