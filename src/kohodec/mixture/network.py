"""A trained network, and its `.kohnet` file."""

import functools
import hashlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from kohodec.entropy.shortcuts import shortcuts_of
from kohodec.entropy.tables import are_tables
from kohodec.errors import NetworkError
from kohodec.mixture.encoder.aids import HINTS, prepare_aids
from kohodec.mixture.smoothing import spread_filters
from kohodec.mixture.weights import WEIGHTS, scale_axes
from kohodec.native.records import copy_records, new_records

BUILT_IN_PATH = Path(__file__).with_name("built_in.kohnet")
_MAX_PRICE = 1000
_HINT_PREFIX = "encoder."
_MAX_FILE_BYTES = 2 * (WEIGHTS.itemsize + HINTS.itemsize)


def _tensors(record: np.ndarray, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Yield a view of each plain field of nested records, under its dotted name."""
    for name in record.dtype.names or ():
        field = record[name]
        if not field.dtype.names:
            yield prefix + name, field
        elif name != "shortcuts":  # They are worked out, not stored.
            yield from _tensors(field, f"{prefix}{name}.")


class Network:
    """The neurons that code pictures: the built-in ones, or those trained on a collection."""

    def __init__(self, weights: NDArray[np.void], hints: NDArray[np.void]) -> None:
        self.weights = weights
        self.hints = hints
        self._aids: dict[bool, NDArray[np.void]] = {}

    @functools.cached_property
    def hash(self) -> str:
        """Sixteen hex digits that name everything the decoder uses, and nothing else."""
        digest = hashlib.sha256()
        for name, tensor in sorted(_tensors(self.weights[0])):
            shape = "x".join(map(str, tensor.shape))
            digest.update(f"{name} {tensor.dtype.name} {shape}\n".encode())
            digest.update(tensor.tobytes())
        return digest.hexdigest()[:16]

    @functools.cached_property
    def _visual_weights(self) -> NDArray[np.void]:
        return scale_axes(self._plain_weights)

    @functools.cached_property
    def _plain_weights(self) -> NDArray[np.void]:
        self.weights["shortcuts"] = shortcuts_of(self.weights["multiple_tables"])
        return self.weights

    def weights_for(self, visual: bool) -> NDArray[np.void]:
        return self._visual_weights if visual else self._plain_weights

    def aids(self, visual: bool) -> NDArray[np.void]:
        """Return what only the encoder needs. It is prepared at the first call."""
        if visual not in self._aids:
            self._aids[visual] = prepare_aids(self.weights[0], self.hints[0], visual)
        return self._aids[visual]

    @functools.cached_property
    def filters(self) -> NDArray[np.void]:
        return spread_filters(self.weights["filters"][0])

    def tensors(self) -> dict[str, np.ndarray]:
        """Return a view of each array, under its name in the file."""
        return dict(_tensors(self.weights[0])) | dict(_tensors(self.hints[0], _HINT_PREFIX))

    def to_bytes(self) -> bytes:
        """Return the content of the network's file."""
        tensors = {name: np.ascontiguousarray(view) for name, view in self.tensors().items()}
        return safetensors.numpy.save(tensors, {"kohnet": self.hash})

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Network":
        """Read and check a `.kohnet` file."""
        network = cls(new_records(WEIGHTS), new_records(HINTS))
        try:
            if Path(path).stat().st_size > _MAX_FILE_BYTES:
                raise ValueError("it is far too large")
            with safetensors.safe_open(path, "numpy") as file:
                network._fill_from(file)
        except OSError as error:
            raise NetworkError(
                f"cannot read the network {path}: {error.strerror or error}"
            ) from None
        except (ValueError, safetensors.SafetensorError) as error:
            raise NetworkError(f"{path} is damaged or is no kohodec network: {error}") from None
        return network

    def _fill_from(self, file: Any) -> None:
        for name, view in self.tensors().items():
            stored = file.get_slice(name)
            kind = f"{view.dtype.kind.upper()}{8 * view.itemsize}"
            if (stored.get_dtype(), tuple(stored.get_shape())) != (kind, view.shape):
                raise ValueError(f"{name} has the wrong type or shape")
            view[...] = file.get_tensor(name)
            if name.endswith("_tables") and not are_tables(view):
                raise ValueError(f"{name} holds no probabilities")
            if view.dtype.kind == "f" and not (np.abs(view) < _MAX_PRICE).all():
                raise ValueError(f"{name} is out of range")
        if (file.metadata() or {}).get("kohnet") != self.hash:
            raise ValueError("its weights do not match its hash")

    def copy(self) -> "Network":
        return _from_records(self.weights, self.hints)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_records, (self.weights, self.hints)

    def __repr__(self) -> str:
        return f"<kohodec.Network {self.hash}>"


def _from_records(weights: NDArray[np.void], hints: NDArray[np.void]) -> Network:
    """Copy records into a network of their own, on cache lines."""
    return Network(copy_records(weights), copy_records(hints))


@functools.cache
def built_in() -> Network:
    return Network.load(BUILT_IN_PATH)
