"""Counter-propagation: a Kohonen layer, and a Grossberg layer behind it."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from kohodec.networks.competition import KOHONEN_RATE
from kohodec.networks.estimator import checked_pairs, checked_vectors, whole
from kohodec.networks.kohonen import Kohonen
from kohodec.networks.search import find_winners
from kohodec.networks.vectors import Floats, Indices, group_means, unit_vectors

# Winners that are alike have almost equal shares, so least squares alone would be ill-posed.
_PULL_TO_GROUP_MEAN = 0.1


class CounterPropagation(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A Kohonen layer groups the inputs by direction, and a Grossberg layer gives each an output.

    Inputs are scaled to length 1, so `x` and `2 * x` give the same output. Put `NormalizingInput`
    in front to keep them apart.

    Args:
        n_neurons: Neurons of the Kohonen layer.
        n_winners: With 1 (accreditation), the output is the mean target of the winner's group,
            where Grossberg's rule ends up. With more (interpolation), it is a mix of the winners'
            outputs in proportion to their responses, and the outputs are fitted by least squares.
        init, epochs, batch_size, learning_rate, revive, random_state: As for `Kohonen`.

    Attributes:
        kohonen_: The fitted `Kohonen` layer.
        outputs_: The Grossberg layer: each neuron's output.
    """

    def __init__(
        self,
        n_neurons: int = 64,
        *,
        n_winners: int = 1,
        init: str | ArrayLike = "k-means++",
        epochs: int | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: float = KOHONEN_RATE,
        revive: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_neurons = n_neurons
        self.n_winners = n_winners
        self.init = init
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.revive = revive
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the Kohonen layer on `X`, freeze it, and fit the outputs to `y`."""
        vectors, targets = checked_pairs(self, X, y)
        settings = self.get_params()
        self._n_winners = whole(settings.pop("n_winners"), "n_winners")
        self.kohonen_ = Kohonen(winner="dot", renormalize=True, **settings)
        groups = self.kohonen_.fit(unit_vectors(vectors)).labels_
        columns = targets.reshape(len(targets), -1)
        outputs = group_means(columns, groups, len(self.kohonen_.cluster_centers_))
        if self._n_winners > 1:
            mixing = self._mixing(vectors)
            normal = (mixing.T @ mixing).toarray() + _PULL_TO_GROUP_MEAN * np.eye(len(outputs))
            outputs += np.linalg.solve(normal, mixing.T @ (columns - mixing @ outputs))
        self.outputs_ = outputs.reshape(len(outputs), *targets.shape[1:])
        return self

    def _winners(self, vectors: Floats) -> tuple[Indices, Floats]:
        weights = self.kohonen_.cluster_centers_
        winners, scores = find_winners(unit_vectors(vectors), weights, self._n_winners, by_dot=True)
        responses = np.maximum(-scores, 0, dtype=np.float64)
        responses[responses[:, 0] == 0] = 1
        return winners, responses / responses.sum(axis=1, keepdims=True)

    def _mixing(self, vectors: Floats) -> Any:
        """Return the Kohonen layer's output for each vector, as a sparse matrix."""
        winners, shares = self._winners(vectors)
        starts = np.arange(0, winners.size + 1, winners.shape[1])
        shape = len(vectors), len(self.kohonen_.cluster_centers_)
        return sparse.csr_array((shares.ravel(), winners.ravel(), starts), shape)

    def winners(self, X: ArrayLike) -> tuple[Indices, Floats]:
        """Return each row's winners, best first, and their shares, which sum to 1."""
        return self._winners(checked_vectors(self, X, reset=False))

    def predict(self, X: ArrayLike) -> Floats:
        return self._mixing(checked_vectors(self, X, reset=False)) @ self.outputs_
