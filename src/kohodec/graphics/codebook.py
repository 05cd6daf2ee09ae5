"""A Kohonen codebook of colours, grown and pruned for the least `error + price * bits`.

A colour has two weights. Its error counts in every pixel that has it. Its bits count only in the
pixels that the pattern coder cannot copy. So backgrounds and much-repeated text keep their
colours, while noise and rare shades merge.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.native.jit import inline, kernel

Floats = NDArray[np.float32]

_MOST_NEURONS = 1024
_ROUNDS = 8
_COMMONEST = 4096
_NEURON_BITS = 150  # What the pattern coder spends on getting to know one more colour.
_KIN = 16  # When growing, a colour speaks for this many pixels of shades that are yet to come.


class Tally(NamedTuple):
    colours: Floats  # By colour and band.
    pixels: Floats
    new_pixels: Floats


class _Contest(NamedTuple):
    winners: NDArray[np.intp]
    runners_up: NDArray[np.intp]
    margins: Floats  # How much less a pixel costs with the winner.


def nearest_colours(tally: Tally, price: float) -> Floats:
    """Return the codebook's colour for each colour of the tally."""
    if not len(tally.colours):
        return tally.colours
    sample = _sample(tally)
    neurons = np.empty((tally.colours.shape[1], _MOST_NEURONS), np.float32)
    count = _grow(sample.colours, sample.pixels, price, neurons, np.empty_like(neurons[0]))
    neurons, charges = neurons[:, :count].copy(), np.zeros(count, np.float32)
    for _ in range(_ROUNDS):
        neurons, charges = _learn(sample, _contest(sample, neurons, charges), len(charges), price)
    return neurons.T[_contest(tally, neurons, charges).winners]


def _sample(tally: Tally) -> Tally:
    """Return the commonest colours in order, and then a few that stand for all the others."""
    order = np.argsort(-tally.pixels, kind="stable")
    stride = len(order) // _COMMONEST + 1
    chosen = np.concatenate([order[:_COMMONEST], order[_COMMONEST::stride]])
    sample = Tally(*(field[chosen] for field in tally))
    sample.pixels[_COMMONEST:] *= stride
    sample.new_pixels[_COMMONEST:] *= stride
    return sample


def _contest(tally: Tally, neurons: Floats, charges: Floats) -> _Contest:
    count, novelty = len(tally.colours), tally.new_pixels / tally.pixels
    contest = _Contest(np.empty(count, np.intp), np.empty(count, np.intp), np.empty_like(novelty))
    _compete(tally.colours, novelty, neurons, charges, np.empty_like(charges), *contest)
    return contest


def _learn(tally: Tally, contest: _Contest, count: int, price: float) -> tuple[Floats, Floats]:
    """Move neurons to the mean of what they won, drop idle ones, and charge rare ones more."""
    winners, runners_up, margins = contest
    won = np.bincount(winners, tally.pixels, count)
    worth = np.bincount(winners, margins * tally.pixels, count)
    upkeep = min(price * _NEURON_BITS, worth.max())
    # Of two that stand in for one another, only the lesser goes in one round.
    needed = worth >= upkeep
    needed[runners_up[worth[winners] < np.minimum(worth[runners_up], upkeep)]] = True
    kept = needed & (won > 0)
    sums = np.array([np.bincount(winners, band * tally.pixels, count) for band in tally.colours.T])
    neurons = np.ascontiguousarray(np.rint(sums[:, kept] / won[kept]), np.float32)
    uses = np.bincount(winners, tally.new_pixels, count)[kept] + 1
    return neurons, (price * np.log2(uses.sum() / uses)).astype(np.float32)


@kernel
def _grow(colours: Floats, pixels: Floats, price: float, neurons: Floats, costs: Floats) -> int:
    """Make a neuron of each colour, commonest first, that those so far serve badly."""
    count = 0
    for i in range(len(colours)):
        costs[:count] = 0
        _add_distances(colours[i], neurons, costs[:count])
        error = np.float32(np.inf)
        for neuron in range(count):
            error = min(error, costs[neuron])
        if count < neurons.shape[1] and error * (pixels[i] + _KIN) > price * _NEURON_BITS:
            for band in range(colours.shape[1]):
                neurons[band, count] = colours[i, band]
            count += 1
    return count


@inline
def _add_distances(colour: Floats, neurons: Floats, costs: Floats) -> None:
    for band in range(len(colour)):
        value = colour[band]
        for neuron in range(len(costs)):
            costs[neuron] += (neurons[band, neuron] - value) * (neurons[band, neuron] - value)


@kernel
def _compete(
    colours: Floats,
    novelty: Floats,
    neurons: Floats,
    charges: Floats,
    costs: Floats,
    winners: NDArray[np.intp],
    runners_up: NDArray[np.intp],
    margins: Floats,
) -> None:
    """Find each colour's two cheapest neurons, and the difference in their costs for a pixel."""
    count = len(charges)
    for i in range(len(colours)):
        for neuron in range(count):
            costs[neuron] = novelty[i] * charges[neuron]
        _add_distances(colours[i], neurons, costs[:count])
        winner = rival = 0
        least = second = np.float32(1e20)
        for neuron in range(count):
            if costs[neuron] < second:
                rival, second = neuron, costs[neuron]
                if second < least:
                    winner, rival, least, second = rival, winner, second, least
        winners[i], runners_up[i], margins[i] = winner, rival, second - least
