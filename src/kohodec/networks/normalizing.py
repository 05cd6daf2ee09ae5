"""The normalising input (R. Bobnev and O. Rudenko, 2014)."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from kohodec.errors import InputError
from kohodec.networks.estimator import checked_vectors, one_of, positive
from kohodec.networks.vectors import Floats, lengths_of, lift

_HEADROOM = 2
_MOST_EXCESS = 1000  # Times the "auto" length. Beyond it, rounding the extra input drowns the data.


class NormalizingInput(TransformerMixin, BaseEstimator):
    """Append one input, `sqrt(length**2 - |x|**2)`, which gives every vector the same length.

    Scaling vectors to one length loses their size. This leaves their values as they are, so a
    neuron's weights are usable data once the last is dropped, which `inverse_transform` does.

    Args:
        length: The common length, at least that of the longest vector: `255 * 8` for any 8x8
            block of bytes. "data" is the longest in `fit`, and "auto" twice that, which leaves
            room for unseen data.
        strict: If false, accept any length: a vector that is too long gets an extra input of 0.

    Attributes:
        length_: The length in use.

    Example:
        >>> NormalizingInput(5).fit_transform([[3.0], [0.0]]).tolist()
        [[3.0, 4.0], [0.0, 5.0]]
    """

    def __init__(self, length: float | str = "auto", *, strict: bool = True) -> None:
        self.length = length
        self.strict = strict

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Fix the length and check it against `X`. `y` is ignored."""
        vectors = checked_vectors(self, X, reset=True)
        longest = float(lengths_of(vectors).max())
        if isinstance(self.length, str):
            is_auto = one_of(self.length, "length", ("auto", "data")) == "auto"
            length = (longest or 1.0) * (_HEADROOM if is_auto else 1)
        else:
            length = positive(self.length, "length")
        most = _MOST_EXCESS * _HEADROOM * longest
        if self.strict and 0 < most < length:
            raise InputError(
                f"length {length:g} would lose the data to rounding: use at most {most:g}"
            )
        self._check_room(vectors, length)
        self.length_ = length
        return self

    def _check_room(self, vectors: Floats, length: float) -> None:
        longest = float(lengths_of(vectors).max())
        if self.strict and longest > length * (1 + 4 * float(np.finfo(vectors.dtype).eps)):
            unit = 10.0 ** (math.floor(math.log10(longest)) - 5)
            least = math.ceil(longest / unit - 1e-10) * unit  # Six digits, rounded up to be valid.
            raise InputError(
                f"length {length:g} is less than that of the longest vector: "
                f"the least valid length is {least:.6g}"
            )

    def transform(self, X: ArrayLike) -> Floats:
        """Return `X` with the extra input as its last column."""
        vectors = checked_vectors(self, X, reset=False)
        self._check_room(vectors, self.length_)
        return lift(vectors, self.length_)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Drop the extra column of transformed vectors, or of weights trained on them."""
        check_is_fitted(self)
        lifted = check_array(X)
        if lifted.shape[1] != self.n_features_in_ + 1:
            raise InputError(f"expected {self.n_features_in_ + 1} columns, not {lifted.shape[1]}")
        return lifted[:, :-1].copy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array([*names, "normalizing_input"], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
