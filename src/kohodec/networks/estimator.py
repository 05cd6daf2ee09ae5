"""What the estimators share: checks of arguments and data, and the shell of a clusterer."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from kohodec.errors import InputError
from kohodec.networks.competition import Layer, Recipe
from kohodec.networks.search import assign, squared_distances
from kohodec.networks.starts import STARTS
from kohodec.networks.vectors import Floats, Indices, as_floats, check_magnitude


def checked_vectors(estimator: BaseEstimator, X: ArrayLike, reset: bool) -> Floats:
    """Validate `X` for fitting (`reset`), or against what the estimator was fitted on."""
    if not reset:
        check_is_fitted(estimator)
    vectors = as_floats(validate_data(estimator, X, reset=reset, ensure_all_finite=False))
    check_magnitude(vectors)  # Finds NaN as well, in the same pass.
    return vectors


def checked_pairs(estimator: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Validate a regressor's inputs and targets."""
    vectors, targets = map(
        as_floats, validate_data(estimator, X, y, multi_output=True, y_numeric=True)
    )
    check_magnitude(vectors)
    return vectors, targets


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def whole(value: Any, name: str, least: int = 1) -> int:
    return int(check_scalar(value, name, Integral, min_val=least))


def whole_or_auto(value: Any, name: str) -> int | None:
    return None if value == "auto" else whole(value, name)


def positive(value: Any, name: str, most: float = np.inf) -> float:
    if not (isinstance(value, Real) and 0 < float(value) <= most and np.isfinite(float(value))):
        limit = f" and at most {most:g}" if np.isfinite(most) else ""
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}")
    return float(value)


def one_of(value: Any, name: str, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def schedule_settings(estimator: Any) -> dict[str, Any]:
    """Check the arguments that every competitive layer takes, and name them as `Recipe` does."""
    if isinstance(estimator.init, str):
        one_of(estimator.init, "init", STARTS)
    return {
        "init": estimator.init,
        "epochs": whole_or_auto(estimator.epochs, "epochs"),
        "batch_size": whole_or_auto(estimator.batch_size, "batch_size"),
        "rate": positive(estimator.learning_rate, "learning_rate", most=1),
        "revive": bool(estimator.revive),
    }


class Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """A `Layer` with the interface of `sklearn.cluster.KMeans`."""

    random_state: Any

    def _recipe(self) -> Recipe:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Train from the start. `y` is ignored."""
        vectors = checked_vectors(self, X, reset=True)
        self._layer = Layer(self._recipe(), vectors, generator(self.random_state))
        self._layer.train(vectors)
        return self._publish(vectors)

    def partial_fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Show each row of `X` once more. The first call draws the start weights from its rows."""
        is_first = not hasattr(self, "_layer")
        vectors = checked_vectors(self, X, reset=is_first)
        if is_first:
            self._layer = Layer(self._recipe(), vectors, generator(self.random_state))
        vectors = vectors.astype(self._layer.weights.dtype, copy=False)
        if vectors.dtype == np.float32:
            check_magnitude(vectors)
        self._layer.train_on_stream(vectors)
        return self._publish(vectors)

    def _publish(self, vectors: Floats) -> Self:
        self.cluster_centers_ = self._layer.weights
        self.errors_ = np.array(self._layer.errors)
        self.labels_, errors = assign(vectors, self.cluster_centers_, self._layer.recipe.by_dot)
        self.inertia_ = float(errors.sum(dtype=np.float64))
        self._n_features_out = len(self.cluster_centers_)
        return self

    def _assign(self, X: ArrayLike) -> tuple[Indices, Floats]:
        vectors = checked_vectors(self, X, reset=False)
        return assign(vectors, self.cluster_centers_, self._layer.recipe.by_dot)

    def predict(self, X: ArrayLike) -> Indices:
        """Return each row's winner."""
        return self._assign(X)[0]

    def transform(self, X: ArrayLike) -> Floats:
        """Return the distance from each row to each neuron."""
        squares = squared_distances(checked_vectors(self, X, reset=False), self.cluster_centers_)
        return np.sqrt(squares, out=squares)

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Return minus the sum of squared distances from the rows to their winners."""
        return -float(self._assign(X)[1].sum(dtype=np.float64))

    def quantization_error(self, X: ArrayLike) -> float:
        """Return the mean distance from a row to its winner."""
        return float(np.sqrt(self._assign(X)[1]).mean(dtype=np.float64))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
