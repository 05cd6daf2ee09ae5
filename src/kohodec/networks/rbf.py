"""The radial basis function network, started by clustering (R. Bobnev and O. Rudenko, 2014)."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from kohodec.networks.competition import Layer, Recipe, gas_recipe
from kohodec.networks.descent import SOLVERS, Descent, descend, standardize
from kohodec.networks.estimator import (
    checked_pairs,
    checked_vectors,
    generator,
    one_of,
    positive,
    whole,
)
from kohodec.networks.search import assign, find_winners, squared_distances
from kohodec.networks.starts import start_weights
from kohodec.networks.vectors import Floats, group_means, squared_lengths

_LEAST_WIDTH = 1e-6  # Of the data's range.
_FAR = 50  # An activation is at least exp(-_FAR): denormal numbers are slow, and as good as 0.


def gaussians(squares: Floats, widths: Floats) -> Floats:
    """Turn squared distances from the centres into activations."""
    return np.exp(np.maximum(squares * (-0.5 / widths**2), -_FAR))


class Gaussians:
    """`y = b + sum(v * exp(-|x - c|^2 / (2 s^2)))`, with the parameters c, log s, v and b."""

    def outputs(self, parameters: list[Floats], inputs: Floats) -> Floats:
        centers, log_widths, weights, offsets = parameters
        return gaussians(squared_distances(inputs, centers), np.exp(log_widths)) @ weights + offsets

    def gradients(self, parameters: list[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
        centers, log_widths, weights, offsets = parameters
        squares, widths = squared_distances(inputs, centers), np.exp(log_widths)
        hidden = gaussians(squares, widths)
        misses = (hidden @ weights + offsets - targets) / len(inputs)
        blames = misses @ weights.T * hidden / widths**2
        return [
            blames.T @ inputs - blames.sum(axis=0)[:, None] * centers,
            (blames * squares).sum(axis=0),
            hidden.T @ misses,
            misses.sum(axis=0),
        ]


def start_widths(inputs: Floats, centers: Floats, rule: str, neighbours: int) -> Floats:
    """Return a positive width for each centre; one that its rule leaves at 0 takes the median."""
    count = len(centers)
    if count == 1:
        squares = np.zeros(1)
    elif rule == "knn":  # A centre's nearest centre is itself.
        squares = find_winners(centers, centers, neighbours + 1)[1][:, 1:].mean(axis=1)
    elif rule == "global":
        squares = np.full(count, squared_distances(centers, centers).max() / (2 * count))
    else:
        groups, errors = assign(inputs, centers)
        squares = group_means(errors[:, None], groups, count)[:, 0]
        squares[np.bincount(groups, minlength=count) < 2] = 0
    widths = np.sqrt(squares)
    usable = widths > _LEAST_WIDTH
    radius = np.sqrt(squared_lengths(inputs - inputs.mean(axis=0)).mean())
    usual = np.median(widths[usable]) if usable.any() else radius or 1.0
    return np.where(usable, widths, usual).astype(inputs.dtype)


def fit_outputs(hidden: Floats, targets: Floats, ridge: float) -> list[Floats]:
    """Return the output weights and offsets of least squared error, with a ridge penalty."""
    means = hidden.mean(axis=0, dtype=np.float64)
    centred = hidden - means
    normal = centred.T @ centred + ridge * np.eye(len(means))
    weights = np.linalg.lstsq(normal, centred.T @ targets)[0]
    return [weights, targets.mean(axis=0, dtype=np.float64) - means @ weights]


class RBFRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Gaussian hidden neurons and a linear output layer.

    Clustering places the centres, a rule sets the widths, and gradient descent tunes everything.
    Inputs and targets are scaled to a range of 1 inside, so no setting depends on their units.

    Args:
        n_neurons: Hidden neurons.
        centers: From "gas", "kohonen" or "random" training points; or an array of `n_neurons`.
        widths: The root mean square distance from a centre to its nearest other centres ("knn")
            or to the points that it wins ("kmeans"); or "global", one width for all:
            the largest distance between centres over `sqrt(2 * n_neurons)`.
        n_neighbors: How many centres "knn" looks at.
        overlap: Multiplies the widths.
        ridge: The output layer is solved by least squares with this penalty, before and after
            the descent. With None, it starts at 0 and is left to the descent.
        solver: "adam" with a rate that falls to 0, or plain "sgd" with a fixed rate.
        epochs: Passes of the descent, which may be 0. The best epoch's parameters are kept.
        batch_size: Rows for each step.
        learning_rate: The first rate.
        random_state: Seeds the clustering and the order.

    Attributes:
        centers_, widths_: The hidden neurons.
        coef_, intercept_: The output is `activations(X) @ coef_ + intercept_`.
        errors_: The mean squared distance from the targets, at the start and after each epoch.
    """

    def __init__(
        self,
        n_neurons: int = 25,
        *,
        centers: str | ArrayLike = "gas",
        widths: str = "knn",
        n_neighbors: int = 2,
        overlap: float = 1.0,
        ridge: float | None = 1e-3,
        solver: str = "adam",
        epochs: int = 50,
        batch_size: int = 32,
        learning_rate: float = 0.01,
        random_state: Any = None,
    ) -> None:
        self.n_neurons = n_neurons
        self.centers = centers
        self.widths = widths
        self.n_neighbors = n_neighbors
        self.overlap = overlap
        self.ridge = ridge
        self.solver = solver
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, progress: Callable[[int, int], object] | None = None
    ) -> Self:
        """Train on `X` and `y`, calling `progress(done, epochs)` after each epoch."""
        # Wide neurons respond almost alike, and float32 would lose the differences.
        vectors, wanted = checked_pairs(self, X, y)
        vectors, wanted = vectors.astype(np.float64), wanted.astype(np.float64)
        descent = Descent(
            one_of(self.solver, "solver", SOLVERS),
            whole(self.epochs, "epochs", least=0),
            whole(self.batch_size, "batch_size"),
            positive(self.learning_rate, "learning_rate"),
            progress,
        )
        rng = generator(self.random_state)
        inputs, centre, scale = standardize(vectors)
        targets, target_centre, target_scale = standardize(wanted.reshape(len(wanted), -1))
        centers: Floats = (self._start_centers(vectors, rng) - centre) / scale
        rule = one_of(self.widths, "widths", ("knn", "kmeans", "global"))
        widths = start_widths(inputs, centers, rule, whole(self.n_neighbors, "n_neighbors"))
        widths *= positive(self.overlap, "overlap")

        outputs: list[Floats] = [
            np.zeros((len(centers), targets.shape[1])),
            np.zeros(targets.shape[1]),
        ]
        start = self._with_best_outputs([centers, np.log(widths), *outputs], inputs, targets)
        tuned, errors = descend(Gaussians(), start, (inputs, targets), descent, rng)
        centers, log_widths, weights, offsets = self._with_best_outputs(tuned, inputs, targets)

        self.centers_, self.widths_ = centers * scale + centre, np.exp(log_widths) * scale
        self.coef_ = (weights * target_scale).reshape(len(centers), *wanted.shape[1:])
        self.intercept_ = (offsets * target_scale + target_centre).reshape(wanted.shape[1:])
        self.errors_ = np.array(errors) * target_scale**2
        return self

    def _start_centers(self, vectors: Floats, rng: np.random.Generator) -> Floats:
        count = whole(self.n_neurons, "n_neurons")
        if not isinstance(self.centers, str):
            return start_weights(vectors, count, self.centers, rng)
        if one_of(self.centers, "centers", ("gas", "kohonen", "random")) == "random":
            return start_weights(vectors, count, "sample", rng)
        layer = Layer(gas_recipe(count) if self.centers == "gas" else Recipe(count), vectors, rng)
        layer.train(vectors)
        return layer.weights

    def _with_best_outputs(
        self, parameters: list[Floats], inputs: Floats, targets: Floats
    ) -> list[Floats]:
        if self.ridge is None:
            return parameters
        centers, log_widths = parameters[:2]
        hidden = gaussians(squared_distances(inputs, centers), np.exp(log_widths))
        ridge = self.ridge and positive(self.ridge, "ridge")
        return [centers, log_widths, *fit_outputs(hidden, targets, ridge)]

    def activations(self, X: ArrayLike) -> Floats:
        """Return each hidden neuron's response to each row."""
        vectors = checked_vectors(self, X, reset=False)
        return gaussians(squared_distances(vectors, self.centers_), self.widths_)

    def predict(self, X: ArrayLike) -> Floats:
        return self.activations(X) @ self.coef_ + self.intercept_
