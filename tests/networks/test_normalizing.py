import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from kohodec.errors import InputError
from kohodec.networks import Kohonen, NeuralGas, NormalizingInput, RBFRegressor

BLOCKS = np.random.default_rng(0).integers(0, 256, (200, 64)).astype(float)


def test_black_and_white_blocks_lift_to_the_poles():
    lifted = NormalizingInput(2040).fit_transform([[0] * 64, [255] * 64])
    assert lifted.tolist() == [[0] * 64 + [2040], [255] * 64 + [0]]


@pytest.mark.parametrize("length", ["auto", "data", 2040])
def test_all_get_one_length_and_keep_their_values(length):
    step = NormalizingInput(length)
    lifted = step.fit_transform(BLOCKS)
    np.testing.assert_allclose(np.linalg.norm(lifted, axis=1), step.length_)
    np.testing.assert_array_equal(step.inverse_transform(lifted), BLOCKS)
    assert step.get_feature_names_out()[-2:].tolist() == ["x63", "normalizing_input"]


def test_too_small_a_length_names_one_that_works():
    with pytest.raises(InputError, match=r"least valid length is 5$"):
        NormalizingInput(4).fit([[3, 4]])
    with pytest.raises(InputError) as caught:
        NormalizingInput(255).fit(BLOCKS)
    least = float(str(caught.value).split()[-1])
    assert NormalizingInput(least).fit(BLOCKS).length_ == least
    with pytest.raises(InputError, match="least valid"):
        NormalizingInput(least * 0.9999).fit(BLOCKS)
    with pytest.raises(InputError, match="least valid"):
        NormalizingInput("data").fit(BLOCKS).transform(2 * BLOCKS)


def test_unsafe_lengths_need_strict_off():
    with pytest.raises(InputError, match="rounding"):
        NormalizingInput(2**31).fit(BLOCKS)
    assert (NormalizingInput(255, strict=False).fit_transform(BLOCKS)[:, -1] == 0).all()


def test_it_lets_a_dot_product_find_the_nearest_neuron():
    model = make_pipeline(NormalizingInput(), Kohonen(9, winner="dot", renormalize=True))
    np.testing.assert_array_equal(model.fit_predict(BLOCKS), model.transform(BLOCKS).argmin(axis=1))


def test_it_works_before_gas_and_rbf():
    X = np.linspace(0, 3, 200)[:, None]
    assert len(set(make_pipeline(NormalizingInput(), NeuralGas(4)).fit_predict(X))) == 4
    regressor = make_pipeline(NormalizingInput(), RBFRegressor(8, epochs=5, random_state=0))
    assert regressor.fit(X, np.sin(X[:, 0])).score(X, np.sin(X[:, 0])) > 0.99
