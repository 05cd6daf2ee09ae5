"""The bottleneck network, or autoencoder."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from kohodec.errors import InputError
from kohodec.networks.descent import Descent, descend, standardize
from kohodec.networks.estimator import checked_vectors, generator, one_of, positive, whole
from kohodec.networks.vectors import Floats


class TiedLinear:
    """`z = x W` and `x' = z W^T`: the same weights run forwards and backwards."""

    def start(self, weights: Floats) -> list[Floats]:
        return [weights]

    def layers(self, parameters: list[Floats]) -> list[Floats]:
        (weights,) = parameters
        return [weights, np.zeros_like(weights[0]), weights.T, np.zeros_like(weights[:, 0])]

    def outputs(self, parameters: list[Floats], inputs: Floats) -> Floats:
        return inputs @ parameters[0] @ parameters[0].T

    def gradients(self, parameters: list[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
        (weights,) = parameters
        hidden = inputs @ weights
        misses = (hidden @ weights.T - targets) / len(inputs)
        return [misses.T @ hidden + inputs.T @ (misses @ weights)]


class Sigmoid:
    """`z = sigmoid(x W + a)` and `x' = z V + b`."""

    def start(self, weights: Floats) -> list[Floats]:
        # Twice as large each way, which makes up for the sigmoid's slope of a quarter.
        inward, outward = 2 * weights, 2 * weights.T
        return [inward, np.zeros_like(weights[0]), outward, -outward.sum(axis=0) / 2]

    def layers(self, parameters: list[Floats]) -> list[Floats]:
        return parameters

    def outputs(self, parameters: list[Floats], inputs: Floats) -> Floats:
        inward, thresholds, outward, offsets = parameters
        return expit(inputs @ inward + thresholds) @ outward + offsets

    def gradients(self, parameters: list[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
        inward, thresholds, outward, offsets = parameters
        hidden = expit(inputs @ inward + thresholds)
        misses = (hidden @ outward + offsets - targets) / len(inputs)
        blames = misses @ outward.T * hidden * (1 - hidden)
        return [inputs.T @ blames, blames.sum(axis=0), hidden.T @ misses, misses.sum(axis=0)]


class Bottleneck(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A network trained by Adam to rebuild its input through a narrow layer.

    `transform` gives the narrow layer's activations, and `inverse_transform` rebuilds from them.

    Args:
        n_neurons: The width of the narrow layer.
        activation: "linear" uses one set of weights both ways, and approaches the subspace of
            the principal components. "sigmoid" has a second set for the linear output layer.
        epochs: Passes over the data.
        batch_size: Rows for each step.
        learning_rate: The first rate; it falls to 0. The data is scaled to a range of 1 inside.
        random_state: Seeds the start and the order.

    Attributes:
        components_, thresholds_: The narrow layer takes `X @ components_.T + thresholds_`.
        coef_, intercept_: The output is `activations @ coef_ + intercept_`.
        errors_: The mean squared distance from a row to its copy, at the start and each epoch.
    """

    def __init__(
        self,
        n_neurons: int = 2,
        *,
        activation: str = "linear",
        epochs: int = 100,
        batch_size: int = 128,
        learning_rate: float = 0.02,
        random_state: Any = None,
    ) -> None:
        self.n_neurons = n_neurons
        self.activation = activation
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: Any = None, progress: Callable[[int, int], object] | None = None
    ) -> Self:
        """Train on `X`, calling `progress(done, epochs)` after each epoch. `y` is ignored."""
        inputs, centre, scale = standardize(checked_vectors(self, X, reset=True))
        self._is_linear = one_of(self.activation, "activation", ("linear", "sigmoid")) == "linear"
        self._n_features_out = whole(self.n_neurons, "n_neurons")
        descent = Descent(
            "adam",
            whole(self.epochs, "epochs"),
            whole(self.batch_size, "batch_size"),
            positive(self.learning_rate, "learning_rate"),
            progress,
        )
        rng, shape = generator(self.random_state), (inputs.shape[1], self._n_features_out)
        model = TiedLinear() if self._is_linear else Sigmoid()
        start = model.start(rng.normal(0, 0.5 / np.sqrt(max(shape)), shape).astype(inputs.dtype))
        parameters, errors = descend(model, start, (inputs, inputs), descent, rng)
        inward, thresholds, outward, offsets = model.layers(parameters)
        self.components_ = inward.T / scale
        self.thresholds_ = thresholds - self.components_ @ centre
        self.coef_, self.intercept_ = outward * scale, offsets * scale + centre
        self.errors_ = np.array(errors) * scale**2
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the narrow layer's activations."""
        sums = checked_vectors(self, X, reset=False) @ self.components_.T + self.thresholds_
        return sums if self._is_linear else expit(sums)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Rebuild vectors from the narrow layer's activations."""
        check_is_fitted(self)
        activations = check_array(X)
        if activations.shape[1] != len(self.coef_):
            raise InputError(f"expected {len(self.coef_)} activations, not {activations.shape[1]}")
        return activations @ self.coef_ + self.intercept_

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Return minus the mean squared distance from a row to its rebuilt copy."""
        vectors = checked_vectors(self, X, reset=False)
        misses = np.asarray(self.transform(X)) @ self.coef_ + self.intercept_ - vectors
        return -float(np.square(misses).sum(dtype=np.float64)) / len(misses)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
