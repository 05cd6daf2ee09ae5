"""The compiled learning rule of Kohonen layers, maps and Neural Gas.

The vectors of a batch pull on neurons, and then each neuron moves towards the mean of its pulls.
A batch of one vector is exactly the textbook rule, `w += rate * share * (x - w)`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.native import simd
from kohodec.native.jit import inline, kernel, routine
from kohodec.networks.search import ROWS, Panel, score_rows, set_neuron, take_winner
from kohodec.networks.vectors import Floats, Indices

_LEAST_SHARE = 1e-4  # A neighbour with a smaller share of a pull is left alone.
_VALUES_PER_CACHE_LINE = 16


class Pulls(NamedTuple):
    """What a batch has asked of each neuron so far."""

    sums: NDArray[np.float64]  # (neurons, inputs): vectors times their shares
    shares: NDArray[np.float64]  # (neurons,)


class Neurons(NamedTuple):
    weights: Floats  # (neurons, inputs)
    wins: NDArray[np.float64]  # (neurons,): all the shares that each has had
    places: NDArray[np.int64]  # (neurons, 2): a map's row, and its column in halves; or empty
    pulls: Pulls
    map_pulls: Pulls  # A map's `pulls`, after each winner has shared them with its neighbours.


class Rule(NamedTuple):
    batch_size: int
    by_rank: bool  # Neural Gas: the runners-up learn too.
    running_mean: bool  # The rate is 1 / wins.
    length: float  # Neurons are rescaled to this length after they move, unless it is 0.
    row_height: float  # Of a map, in columns.


class Epoch(NamedTuple):
    order: Indices  # The vectors to show.
    rates: NDArray[np.float64]  # For each batch.
    reaches: NDArray[np.float64]  # For each batch: the map's radius, or the gas's range of ranks.
    scores: Floats  # Filled in: each vector's winning score.
    won: NDArray[np.bool_]  # Filled in: which neurons won.
    falloff: NDArray[np.float64]  # Scratch, (2, 2 * neurons): a map's shares by rows and columns.


@inline
def _pull(pulls: Pulls, neuron: int, vector: Floats, scale: float, shares: float) -> None:
    sums = pulls.sums[neuron]
    for k in range(vector.size):
        sums[k] += scale * vector[k]
    pulls.shares[neuron] += shares


@inline
def _release(pulls: Pulls, neuron: int) -> None:
    pulls.sums[neuron] = 0
    pulls.shares[neuron] = 0


@routine
def _compete(
    neurons: Neurons, panel: Panel, vectors: Floats, rows: Indices, epoch: Epoch, decay: float
) -> None:
    """Let each vector pull its winner, and each next neuron by `decay` times the one before."""
    for start in range(0, rows.size, ROWS):
        for coming in rows[start + ROWS : start + 2 * ROWS]:
            for k in range(0, vectors.shape[1], _VALUES_PER_CACHE_LINE):
                simd.prefetch(vectors, (coming, k))
        score_rows(panel, vectors, rows[start:])
        for i, row in enumerate(rows[start : start + ROWS]):
            share = 1.0
            for rank in range(len(neurons.weights)):
                neuron, score = take_winner(panel, i)
                if rank == 0:
                    epoch.scores[row] = score
                    epoch.won[neuron] = True
                _pull(neurons.pulls, neuron, vectors[row], share, share)
                share *= decay
                if share < _LEAST_SHARE:
                    break


@routine
def _share_on_map(neurons: Neurons, rule: Rule, radius: float, falloff: Floats) -> None:
    """Pass each winner's pulls to the neurons around it, by a Gaussian of distance on the map."""
    places, pulls = neurons.places, neurons.pulls
    for axis, unit in enumerate((rule.row_height, 0.5)):
        for gap in range(places[-1, axis] + 2):
            falloff[axis, gap] = math.exp(-0.5 * (gap * unit / radius) ** 2)
    for winner in range(len(places)):
        if pulls.shares[winner] == 0:
            continue
        for neuron in range(len(places)):
            share = falloff[0, abs(places[neuron, 0] - places[winner, 0])]
            share *= falloff[1, abs(places[neuron, 1] - places[winner, 1])]
            if share >= _LEAST_SHARE:
                shares = share * pulls.shares[winner]
                _pull(neurons.map_pulls, neuron, pulls.sums[winner], share, shares)
        _release(pulls, winner)


@inline
def _rescale(weights: Floats, length: float) -> None:
    squares = 0.0
    for k in range(weights.size):
        squares += np.float64(weights[k]) ** 2
    if squares > 0:
        scale = length / math.sqrt(squares)
        for k in range(weights.size):
            weights[k] *= scale


@routine
def _move(neurons: Neurons, panel: Panel, pulls: Pulls, rule: Rule, rate: float) -> None:
    """Move each neuron as far towards the mean of its pulls as they would take it one by one."""
    for neuron in range(len(neurons.weights)):
        shares = pulls.shares[neuron]
        if shares == 0:
            continue
        neurons.wins[neuron] += shares
        if rule.running_mean:
            step = shares / neurons.wins[neuron]
        else:
            step = rate * shares if shares <= 1 else 1 - (1 - rate) ** shares
        weights, sums, to_mean = neurons.weights[neuron], pulls.sums[neuron], 1 / shares
        for k in range(weights.size):
            weights[k] += step * (sums[k] * to_mean - weights[k])
        if rule.length > 0:
            _rescale(weights, rule.length)
        set_neuron(panel, neuron, weights)
        _release(pulls, neuron)


@kernel
def learn_epoch(neurons: Neurons, panel: Panel, vectors: Floats, rule: Rule, epoch: Epoch) -> None:
    """Show the vectors, which are read-only, in batches. The panel follows the weights."""
    for batch in range(epoch.rates.size):
        rows = epoch.order[batch * rule.batch_size : (batch + 1) * rule.batch_size]
        reach = epoch.reaches[batch]
        decay = math.exp(-1 / reach) if rule.by_rank else 0.0
        _compete(neurons, panel, vectors, rows, epoch, decay)
        pulls = neurons.pulls
        if len(neurons.places):
            _share_on_map(neurons, rule, reach, epoch.falloff)
            pulls = neurons.map_pulls
        _move(neurons, panel, pulls, rule, epoch.rates[batch])
