"""The two methods that send a hidden layer's activations: `bottleneck` and `rbf`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.blocks import in_chunks
from kohodec.classic.hidden import WEIGHT_BITS, Hidden
from kohodec.classic.settings import Classic, Progress
from kohodec.networks import Bottleneck, RBFRegressor
from kohodec.networks.rbf import fit_outputs
from kohodec.networks.vectors import Floats, lift, some_rows

_MOST_SAMPLE = 1 << 15  # A larger picture is learnt from this many blocks.
_BATCH = 128
_STEPS = {"bottleneck": 5000, "rbf": 15000}  # Of descent, unless the user gives the epochs.
_MOST_EPOCHS = 1000
_RBF_OVERLAP = 4
_RBF_RIDGE = 0.3  # Exact output weights are huge and cancel, which leaves the descent no room.
_ROUNDING_SHARE = 0.06  # The error that rounding the activations adds to the network's: 0.25 dB.
_LEAST_STEP, _MOST_STEP = 0.5, 64.0  # In pixel levels. The most keeps weights within 16 bits.
_RIDGE = 1e-9


class Trained(NamedTuple):
    activations: Callable[[NDArray[np.uint8]], Floats]
    output_weights: Floats


def _train(sample: NDArray[np.uint8], classic: Classic, progress: Progress | None) -> Trained:
    batches = -(-len(sample) // _BATCH)
    settings: dict[str, Any] = {
        "epochs": classic.epochs or min(-(-_STEPS[classic.name] // batches), _MOST_EPOCHS),
        "batch_size": _BATCH,
        "random_state": classic.seed,
    }
    if classic.rate:
        settings["learning_rate"] = classic.rate
    if classic.name == "bottleneck":
        narrow = Bottleneck(classic.neuron_count, **settings).fit(sample, progress=progress)
        return Trained(narrow.transform, narrow.coef_)
    length = 255 * classic.block
    rbf = RBFRegressor(classic.neuron_count, overlap=_RBF_OVERLAP, ridge=_RBF_RIDGE, **settings)
    rbf.fit(lift(sample, length), sample, progress=progress)
    return Trained(lambda blocks: rbf.activations(lift(blocks, length)), rbf.coef_)


def _quantize(
    blocks: NDArray[np.uint8], sample: NDArray[np.uint8], network: Trained
) -> NDArray[np.uint8]:
    """Return the activations as bytes, one row for each neuron.

    Neurons respond much alike, so their activations are first turned to the principal axes of the
    output. The output layer can undo that, and one step then suits them all.
    """
    hidden = network.activations(sample).astype(np.float64)
    centre = hidden.mean(axis=0)
    outputs = (hidden - centre) @ network.output_weights
    axes = np.linalg.eigh(outputs.T @ outputs)[1][:, ::-1][:, : len(centre)]
    turn = network.output_weights @ axes
    chunks = ((network.activations(chunk) - centre) @ turn for chunk in in_chunks(blocks))
    turned = np.concatenate([chunk.astype(np.float32) for chunk in chunks])

    error = (sample - outputs).var(axis=0).sum()
    step = np.clip(np.sqrt(12 * _ROUNDING_SHARE * error / len(centre)), _LEAST_STEP, _MOST_STEP)
    turned /= np.maximum(np.ptp(turned, axis=0) / 254, step)  # Rounding may add a level.
    levels = np.rint(turned, out=turned)
    levels -= levels.min(axis=0)
    return np.ascontiguousarray(levels.clip(0, 255).astype(np.uint8).T)


def train_hidden(blocks: NDArray[np.uint8], classic: Classic, progress: Progress | None) -> Hidden:
    rows = some_rows(np.arange(len(blocks)), _MOST_SAMPLE, np.random.default_rng(classic.seed))
    sample = blocks[rows]
    activations = _quantize(blocks, sample, _train(sample, classic, progress))
    activations = activations[np.ptp(activations[:, rows], axis=1) > 0]

    # The output layer is fitted again, to what the decoder will see.
    zeros = np.rint(activations.mean(axis=1)).astype(np.uint8)
    inputs = activations[:, rows].T.astype(np.float64) - zeros
    weights, offsets = fit_outputs(inputs, sample.astype(np.float64), _RIDGE)
    return Hidden(
        classic.block,
        np.rint(weights * (1 << WEIGHT_BITS)).clip(-(2**15), 2**15 - 1).astype(np.int16),
        np.rint(offsets * (1 << WEIGHT_BITS)).clip(0, 2**16 - 1).astype(np.uint16),
        zeros,
        activations,
    )
