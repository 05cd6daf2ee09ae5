"""An image codec built on Kohonen networks: `encode` an array to bytes, and `decode` them."""

import importlib
from typing import TYPE_CHECKING, Any

from kohodec.errors import FormatError, InputError, KohodecError, NetworkError

if TYPE_CHECKING:
    from kohodec.api import decode, encode, info
    from kohodec.classic.settings import Classic
    from kohodec.mixture.network import Network
    from kohodec.training.train import train

__all__ = [
    "Classic",
    "FormatError",
    "InputError",
    "KohodecError",
    "Network",
    "NetworkError",
    "decode",
    "encode",
    "info",
    "train",
]

# Loaded at first use, so that `kohodec --help` and `kohodec.evolution` do not wait for Numba.
_HOMES = {
    "Classic": "kohodec.classic.settings",
    "Network": "kohodec.mixture.network",
    "decode": "kohodec.api",
    "encode": "kohodec.api",
    "info": "kohodec.api",
    "train": "kohodec.training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kohodec' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
