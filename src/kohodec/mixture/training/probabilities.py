"""Recounting the probability tables, and fitting the logits of the winners."""

import numpy as np
from scipy.sparse import csr_array

from kohodec.entropy.rans import TOTAL
from kohodec.entropy.tables import frequencies, table_from_counts
from kohodec.mixture.context import first_spreads, spread_class, widen_spreads
from kohodec.mixture.network import Network
from kohodec.mixture.quantisers import index_of, next_state
from kohodec.mixture.syntax import COUNT_STARTS, INDEX_STARTS, class_of
from kohodec.mixture.training.layers import Layer, Memory
from kohodec.mixture.weights import (
    LAST_MULTIPLE,
    LOGIT_BITS,
    ODD_QUANTISER,
    SPREAD_BITS,
    SPREAD_CLASSES,
)
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import kernel

USUAL_LOGIT = 7  # Of the likeliest winner, when the neighbours say nothing.
_SHRINKAGE = 20.0  # How many blocks' worth a broader table counts for.
_LOGIT_SHRINKAGE = 2.0
_MOST_BLOCKS = 60_000


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def _tally(shape: tuple[int, ...], *indices: np.ndarray) -> np.ndarray:
    flat = np.ravel_multi_index(indices, shape)
    return np.bincount(flat, minlength=np.prod(shape)).reshape(shape)


def usual_multiples() -> np.ndarray:
    """Return, by spread class and role, the shares of index classes in a long-tailed law."""
    means = 2 ** (5 + np.arange(SPREAD_CLASSES) / 4 - SPREAD_BITS)[:, None, None] / 2
    offsets = np.where(np.arange(3) == ODD_QUANTISER, 0.4, 0)[:, None]
    beyond = (1 + np.maximum(INDEX_STARTS - offsets, 0) / (4 * (means + 0.3))) ** -5.0
    shares = -np.diff(beyond, append=0)
    shares[:, LAST_MULTIPLE, 0] = 0
    return _shares(shares)


def multiple_tables_from(counts: np.ndarray) -> np.ndarray:
    """Give each index class its two signs. Zero has one."""
    signed = np.repeat(counts / 2, 2, axis=-1)
    signed[..., 0], signed[..., 1] = counts[..., 0], 0
    return table_from_counts(signed)


@kernel
def _tally_multiples(neurons: np.ndarray, nodes: np.ndarray, counts: np.ndarray) -> None:
    for node in nodes:
        block, state, role = node.block, 0, LAST_MULTIPLE
        neuron = neurons[block.winner]
        spreads = first_spreads(neuron, as_int(block.activity))
        for axis in range(block.count - 1, -1, -1):
            multiple = as_int(block.multiples[axis])
            spread = spread_class(as_int(simd.lane(spreads, axis)))
            counts[spread, role, class_of(INDEX_STARTS, index_of(multiple))] += 1
            spreads = widen_spreads(spreads, neuron, axis, abs(multiple))
            state = next_state(state, index_of(multiple))
            role = state & 1


def recount_multiples(
    network: Network, layer: Layer, leaves: np.ndarray, memory: Memory, stiffness: float
) -> None:
    counts = np.zeros((SPREAD_CLASSES, 3, len(INDEX_STARTS)))
    _tally_multiples(layer.neurons, leaves, counts)
    tables = network.weights["multiple_tables"][0, layer.number]
    current = frequencies(tables).reshape(*counts.shape, 2).sum(axis=-1) / TOTAL
    counts = memory.add(("multiples", layer.number), counts) + stiffness * current
    classes = np.clip(np.arange(SPREAD_CLASSES)[:, None] + [-1, 0, 1], 0, SPREAD_CLASSES - 1)
    nearby = _shares(counts[classes].sum(axis=1) + _SHRINKAGE * usual_multiples())
    tables[...] = multiple_tables_from(counts + _SHRINKAGE * nearby)


def recount_counts(layer: Layer, blocks: np.ndarray, memory: Memory, stiffness: float) -> None:
    classes = np.searchsorted(COUNT_STARTS, blocks["count"], "right") - 1
    tables = layer.neurons["count_tables"]
    counts = _tally(tables.shape, blocks["winner"], blocks["activity"], classes)
    counts = memory.add(("counts", layer.number), counts) + stiffness * frequencies(tables) / TOTAL
    # What a neuron has not seen follows the layer's counts, leaning as the neuron's do overall.
    by_activity = _shares(counts.sum(axis=0) + 0.3 * (layer.inputs >= COUNT_STARTS))
    expected = (counts.sum(axis=2, keepdims=True) * by_activity).sum(axis=1, keepdims=True)
    leaning = (counts.sum(axis=1, keepdims=True) + 3) / (expected + 3)
    tables[...] = table_from_counts(counts + _SHRINKAGE * _shares(by_activity * leaning))


def recount_splits(
    network: Network,
    layer: Layer,
    blocks: np.ndarray,
    split: np.ndarray,
    memory: Memory,
    stiffness: float,
) -> None:
    tables = network.weights["split_tables"][0, layer.number]
    counts = _tally(tables.shape, blocks["activity"], blocks["split_situation"], split)
    counts = memory.add(("splits", layer.number), counts) + stiffness * frequencies(tables) / TOTAL
    tables[...] = table_from_counts(counts + 4 * _shares(counts.sum(axis=1, keepdims=True) + 1))


def refit_logits(
    network: Network, layer: Layer, blocks: np.ndarray, memory: Memory, stiffness: float
) -> None:
    """Take a Newton step on each table in turn, held back by the curvature of earlier rounds."""
    blocks, competitors = blocks[:_MOST_BLOCKS], len(layer.neurons)
    stored = [
        network.weights["activity_logits"][0, layer.number],
        *network.weights["neighbour_logits"][0, :, layer.level],
    ]
    rows = [blocks["activity"], *blocks["neighbours"].T]
    tables = [
        table[:, :competitors].astype(np.float32) * np.float32(np.log(2) / (1 << LOGIT_BITS))
        for table in stored
    ]
    logits = sum(table[row] for table, row in zip(tables, rows, strict=True))
    won = np.eye(competitors, dtype=np.float32)[blocks["winner"]]
    for number, (table, row) in enumerate(zip(tables, rows, strict=True)):
        members = csr_array(
            (np.ones(len(row), np.float32), (row, np.arange(len(row)))), (len(table), len(row))
        )
        expected, seen = members @ _shares(np.exp(logits)), members @ won
        curvature = memory.add(("logits", layer.number, number), (expected + seen) / 2)
        centre = table.mean(axis=1, keepdims=True) if number == 0 else 0
        pull = seen - expected - _LOGIT_SHRINKAGE * (1 - memory.keep) * (table - centre)
        change = pull / (curvature + _LOGIT_SHRINKAGE + stiffness / competitors)
        # Rows that were not seen belong to the other kind of plane, and row 0 is "no neighbour".
        used = np.bincount(row, minlength=len(table)) > 0
        used[0] &= number == 0
        change[~used] = 0
        logits += change[row]
        bits = (table + change) / np.log(2)
        if number == 0:
            bits = np.maximum(bits - bits.max(axis=1, keepdims=True) + USUAL_LOGIT, 0)
        stored[number][used, :competitors] = np.rint(bits[used] * (1 << LOGIT_BITS))
