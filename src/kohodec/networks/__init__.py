"""The classic networks as scikit-learn estimators, for any numeric data.

Each estimator is a thin shell around modules that need no scikit-learn (`search`, `competition`,
`vectors`). Names are imported on first use, so that a codec can train without that slow import.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kohodec.networks.bottleneck import Bottleneck as Bottleneck
    from kohodec.networks.counterpropagation import CounterPropagation as CounterPropagation
    from kohodec.networks.gas import NeuralGas as NeuralGas
    from kohodec.networks.kohonen import Kohonen as Kohonen
    from kohodec.networks.normalizing import NormalizingInput as NormalizingInput
    from kohodec.networks.rbf import RBFRegressor as RBFRegressor
    from kohodec.networks.search import nearest_neurons as nearest_neurons
    from kohodec.networks.vectors import unit_vectors as unit_vectors

_HOMES = {
    "Bottleneck": "bottleneck",
    "CounterPropagation": "counterpropagation",
    "Kohonen": "kohonen",
    "NeuralGas": "gas",
    "NormalizingInput": "normalizing",
    "RBFRegressor": "rbf",
    "nearest_neurons": "search",
    "unit_vectors": "vectors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
