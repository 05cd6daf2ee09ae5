import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from kohodec.networks import (
    Bottleneck,
    CounterPropagation,
    Kohonen,
    NeuralGas,
    NormalizingInput,
    RBFRegressor,
)

ESTIMATORS = [
    Kohonen(),
    Kohonen(grid=(2, 2), topology="hexagonal", epochs=5),
    NeuralGas(),
    NormalizingInput(),
    CounterPropagation(),
    CounterPropagation(n_winners=3, epochs=3),
    Bottleneck(epochs=10),
    RBFRegressor(epochs=3),
]
RNG = np.random.default_rng(0)
AWKWARD = {
    "constant": np.full((20, 3), 7.0),
    "zeros": np.zeros((20, 3)),
    "some zeros": RNG.normal(size=(20, 3)) * (np.arange(20) % 2)[:, None],
    "one row": np.ones((1, 3)),
    "fewer rows than neurons": RNG.normal(size=(3, 3)),
    "far from the origin": (1e6 + RNG.normal(size=(20, 3))).astype(np.float32),
    "bytes": RNG.integers(0, 256, (20, 3), np.uint8),
}


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def results(estimator, X, **settings):
    known = {name: value for name, value in settings.items() if name in estimator.get_params()}
    model = clone(estimator).set_params(**known).fit(X, X[:, 0])
    return model.transform(X) if hasattr(model, "transform") else model.predict(X)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_a_finite_model(estimator, kind):
    for epochs in (1, 3):
        assert np.isfinite(results(estimator, AWKWARD[kind], epochs=epochs)).all()


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (1e200, "too large")])
def test_unusable_data_gets_a_plain_message(estimator, value, message):
    X = np.ones((5, 2))
    X[2, 1] = value
    with pytest.raises(ValueError, match=message):
        results(estimator, X)


@pytest.mark.parametrize("estimator", ESTIMATORS[:3] + ESTIMATORS[4:], ids=repr)
def test_results_follow_the_seed(estimator):
    X = np.random.default_rng(1).normal(size=(150, 3))
    first, again, other = (results(estimator, X, random_state=s, epochs=2) for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Kohonen(0), "n_neurons"),
        (Kohonen(winner="cosine"), "'distance', 'dot'"),
        (Kohonen(learning_rate=2), "at most 1"),
        (Kohonen(5, grid=(2, 2)), "cannot hold"),
        (Kohonen(grid=4), "rows, columns"),
        (Kohonen(radius=2), "apply to a map"),
        (Kohonen(2, init=[[0.0]]), "shape"),
        (NeuralGas(reach=np.nan), "reach"),
        (RBFRegressor(widths="wide"), "'knn'"),
        (Bottleneck(activation="relu"), "'sigmoid'"),
    ],
    ids=str,
)
def test_a_wrong_setting_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        results(estimator, np.eye(3))
