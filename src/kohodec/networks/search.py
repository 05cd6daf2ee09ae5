"""The one nearest-neuron search, which every network here uses.

It scores four vectors against many neurons at a time, in registers. A score is the squared
distance, or minus the dot product, so the least wins. Distances are sums of squared differences:
unlike `|x|^2 - 2 x.w + |w|^2`, that loses nothing on data far from the origin.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kohodec.errors import InputError
from kohodec.native import simd
from kohodec.native.jit import inline, kernel, routine
from kohodec.networks.vectors import Floats, Indices, as_floats, check_magnitude, working_type

ROWS = 4
# The neurons scored at once. Their scores for `ROWS` vectors must fit the registers.
GROUP = 32 if simd.HAS_WIDE_REGISTERS else 16
_CHUNK_VALUES = 1 << 18  # Vectors are converted to floats in chunks that stay in the cache.


class Panel(NamedTuple):
    """Weights laid out for the search, with room for the scores of `ROWS` vectors."""

    weights: Floats  # (groups, inputs, GROUP)
    handicaps: Floats  # (groups * GROUP,): 0, or infinite for the lanes that pad the last group
    scores: Floats  # (ROWS, groups * GROUP)
    by_dot: bool


def make_panel(weights: Floats, by_dot: bool = False) -> Panel:
    count, inputs = weights.shape
    lanes = -(-count // GROUP) * GROUP
    padded = np.zeros((lanes, inputs), weights.dtype)
    padded[:count] = weights
    grouped = _aligned((lanes // GROUP, inputs, GROUP), weights.dtype)
    grouped[:] = padded.reshape(-1, GROUP, inputs).transpose(0, 2, 1)
    handicaps = np.where(np.arange(lanes) < count, 0, np.inf).astype(weights.dtype)
    return Panel(grouped, handicaps, _aligned((ROWS, lanes), weights.dtype), bool(by_dot))


def _aligned(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Floats:
    """Allocate on a cache line's edge: a vector load that straddles two lines costs double."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Give writable and read-only arrays one type, so that a kernel is compiled once for both."""
    view = array.view()
    view.flags.writeable = False
    return view


@inline
def set_neuron(panel: Panel, neuron: int, weights: Floats) -> None:
    for k in range(weights.size):
        panel.weights[neuron // GROUP, k, neuron % GROUP] = weights[k]


@inline
def _add_term(score: simd.Vector, weights: simd.Vector, value: float, by_dot: bool) -> simd.Vector:
    if by_dot:
        return simd.multiply_add(weights, -value, score)
    difference = weights - value
    return simd.multiply_add(difference, difference, score)


@inline
def _score_groups(panel: Panel, vectors: Floats, rows: tuple[int, ...], by_dot: bool) -> None:
    first, second = vectors[rows[0]], vectors[rows[1]]
    third, fourth = vectors[rows[2]], vectors[rows[3]]
    for group in range(len(panel.weights)):
        start = group * GROUP
        a = b = c = d = simd.load(panel.handicaps, start, GROUP)
        for k in range(first.size):
            weights = simd.load(panel.weights, (group, k), GROUP)
            a = _add_term(a, weights, first[k], by_dot)
            b = _add_term(b, weights, second[k], by_dot)
            c = _add_term(c, weights, third[k], by_dot)
            d = _add_term(d, weights, fourth[k], by_dot)
        simd.store(panel.scores, (0, start), a)
        simd.store(panel.scores, (1, start), b)
        simd.store(panel.scores, (2, start), c)
        simd.store(panel.scores, (3, start), d)


@routine
def score_rows(panel: Panel, vectors: Floats, rows: Indices) -> None:
    """Fill `panel.scores` for the first `ROWS` of these rows, or for as many as there are."""
    last = rows.size - 1
    four = rows[0], rows[min(1, last)], rows[min(2, last)], rows[min(3, last)]
    if panel.by_dot:  # Decided here, so that the inner loop is compiled without the branch.
        _score_groups(panel, vectors, four, True)
    else:
        _score_groups(panel, vectors, four, False)


@inline
def take_winner(panel: Panel, row: int) -> tuple[int, float]:
    """Return a scored row's best neuron, the first of equals, and its score; then retire it."""
    best = simd.load(panel.scores, (row, 0), GROUP)
    starts = simd.splat(0, np.int32, GROUP)
    for start in range(GROUP, panel.handicaps.size, GROUP):
        scores = simd.load(panel.scores, (row, start), GROUP)
        starts = simd.select(scores < best, start, starts)
        best = simd.minimum(scores, best)
    score = simd.least(best)
    neurons = starts + simd.lane_numbers(starts)
    winner = simd.least(simd.select(best > score, panel.handicaps.size, neurons))
    panel.scores[row, winner] = np.inf
    return winner, score


@kernel
def _find_winners(
    panel: Panel, vectors: Floats, rows: Indices, winners: Indices, scores: Floats
) -> None:
    for start in range(0, rows.size, ROWS):
        score_rows(panel, vectors, rows[start:])
        for row in range(start, min(start + ROWS, rows.size)):
            for rank in range(winners.shape[1]):
                winners[row, rank], scores[row, rank] = take_winner(panel, row - start)


@kernel
def copy_scores(panel: Panel, vectors: Floats, rows: Indices, scores: Floats) -> None:
    """Write every neuron's score for each of these rows of `vectors`, which are read-only."""
    for start in range(0, rows.size, ROWS):
        score_rows(panel, vectors, rows[start:])
        for row in range(start, min(start + ROWS, rows.size)):
            for neuron in range(scores.shape[1]):
                scores[row, neuron] = panel.scores[row - start, neuron]


def _panel_for(vectors: NDArray[Any], weights: Floats, by_dot: bool = False) -> Panel:
    if not (vectors.ndim == 2 and vectors.shape[1:] == weights.shape[1:] and weights.size):
        raise InputError(
            f"vectors {vectors.shape} and weights {weights.shape} must be matrices of one width"
        )
    dtype = np.result_type(working_type(vectors.dtype), weights.dtype)
    return make_panel(weights.astype(dtype, copy=False), by_dot)


def find_winners(
    vectors: NDArray[Any], weights: Floats, count: int = 1, by_dot: bool = False
) -> tuple[Indices, Floats]:
    """Return each vector's `count` best neurons and their scores, best first, as two matrices."""
    panel = _panel_for(vectors, weights, by_dot)
    dtype = panel.weights.dtype
    winners = np.empty((len(vectors), min(count, len(weights))), np.intp)
    scores = np.empty(winners.shape, dtype)
    step = max(ROWS, _CHUNK_VALUES // vectors.shape[1])
    for start in range(0, len(vectors), step):
        part = slice(start, start + step)
        chunk = read_only(np.ascontiguousarray(vectors[part], dtype))
        _find_winners(panel, chunk, np.arange(len(chunk)), winners[part], scores[part])
    return winners, scores


def assign(vectors: NDArray[Any], weights: Floats, by_dot: bool = False) -> tuple[Indices, Floats]:
    """Return each vector's winner, and its squared distance from the winner's weights."""
    ranked, scores = find_winners(vectors, weights, 1, by_dot)
    winners = ranked[:, 0]
    return winners, np.square(vectors - weights[winners]).sum(axis=1) if by_dot else scores[:, 0]


def squared_distances(vectors: Floats, weights: Floats) -> Floats:
    """Return the squared distance from every vector to every neuron."""
    panel = _panel_for(vectors, weights)
    scores = np.empty((len(vectors), len(weights)), panel.weights.dtype)
    chunk = read_only(np.ascontiguousarray(vectors, scores.dtype))
    copy_scores(panel, chunk, np.arange(len(vectors)), scores)
    return scores


def nearest_neurons(vectors: ArrayLike, weights: ArrayLike) -> tuple[Indices, Floats]:
    """Return the nearest row of `weights` for each vector, and the squared distance to it."""
    rows, neurons = as_floats(vectors), as_floats(weights)
    check_magnitude(rows)
    check_magnitude(neurons)
    return assign(rows, neurons)
