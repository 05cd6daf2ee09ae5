"""Moving a neuron towards the blocks that it won: its predictor, and the turn of its axes.

Both descend the same stand-in for bits, the sum of `log(1 + (position / _KNEE) ** 2)`. It grows
like error for small positions, which are left uncoded, and like bits for large ones.
"""

from collections.abc import Hashable

import numpy as np

from kohodec.mixture.training.layers import Layer, Memory, read_matrix, stored_matrix

_KNEE = 1.0  # In steps.
_PREDICTOR_STIFFNESS = 20.0  # Hold neurons with few blocks near where they are.
_AXES_STIFFNESS = 15.0
_PASSES = 3
_OVERSTEP = 0.8  # The share of the bound on a turn's curvature that the stand-in gives back.


def refit_geometry(layer: Layer, place: int, nodes: np.ndarray, memory: Memory) -> np.ndarray:
    """Move one neuron, sort its axes by use, and return where each axis was before."""
    neuron, key = layer.neurons[place], (layer.number, place)
    predictor, axes = read_matrix(neuron["predictor"]), read_matrix(neuron["axes"])
    scale = (layer.unit / nodes["block"]["step"]).astype(np.float32)[:, None]
    targets = nodes["target"][:, : layer.inputs] * scale
    borders = nodes["block"]["border"][:, : len(predictor)] * scale

    predictor = _refit_predictor(predictor, axes, targets, borders, memory, key)
    residuals = targets - borders @ predictor
    axes = _turn_axes(axes, residuals, memory, key)

    use = memory.add(("use", key), _usefulness(residuals @ axes.T))
    order = np.argsort(-use, kind="stable")
    memory.sums["use", key] = use[order]
    memory.sums["turning", key] = memory.sums["turning", key][np.ix_(order, order)]
    neuron["predictor"], neuron["axes"] = stored_matrix(predictor), stored_matrix(axes[order])
    return order


def _usefulness(positions: np.ndarray) -> np.ndarray:
    return np.clip(np.abs(positions) - 0.9, 0, 1).sum(axis=0)


def _slack(positions: np.ndarray) -> np.ndarray:
    """Return how much of each position the stand-in for bits still counts as error."""
    return 1 / (1 + np.square(positions / _KNEE))


def _refit_predictor(
    predictor: np.ndarray,
    axes: np.ndarray,
    targets: np.ndarray,
    borders: np.ndarray,
    memory: Memory,
    key: Hashable,
) -> np.ndarray:
    """Take reweighted least-squares steps, held back by the curvature of earlier rounds."""
    positions = (targets - borders @ predictor) @ axes.T
    slack = _slack(positions)
    # One weight for each block, that of its first axes, stands in for one on every axis.
    block_slack = slack[:, : len(axes) // 4].mean(axis=1, keepdims=True)
    by_axis = np.maximum(slack.sum(axis=0) / block_slack.sum(), 1)
    held = memory.faded(("borders", key)) + _PREDICTOR_STIFFNESS * np.eye(len(predictor))
    curvature = memory.add(("borders", key), (borders * block_slack).T @ borders)
    inverse = np.linalg.inv(curvature + _PREDICTOR_STIFFNESS * np.eye(len(predictor)))
    change = np.zeros_like(predictor)
    for _ in range(_PASSES):
        moved = positions - borders @ change
        pull = borders.T @ (moved * _slack(moved)) / by_axis - held @ change
        change += inverse @ pull
    return predictor + change @ axes


def _turn_axes(
    axes: np.ndarray, residuals: np.ndarray, memory: Memory, key: Hashable
) -> np.ndarray:
    """Rotate every pair of axes by a Newton step of its own, all at once."""
    held = memory.faded(("turning", key)) + _AXES_STIFFNESS
    turned = np.zeros_like(axes)
    for _ in range(_PASSES):
        positions = residuals @ axes.T
        slack = _slack(positions)
        gradient = (positions * slack).T @ positions
        # Turning a pair mixes each position into the other, where it costs by the other's slack.
        spill = slack.T @ np.square(positions)
        curvature = spill + spill.T
        curvature -= _OVERSTEP * np.minimum(curvature, np.add.outer(np.diag(spill), np.diag(spill)))
        angles = (gradient.T - gradient - held * turned) / (curvature + held)
        turned += angles
        left, _, right = np.linalg.svd(axes + angles @ axes)
        axes = (left @ right).astype(np.float32)
    memory.add(("turning", key), curvature)
    return axes
