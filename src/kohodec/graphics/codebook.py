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
# What one more colour costs, and how much of a colour's plain code length a new pixel pays.
_NEURON_BITS = 150
_LENGTH_SHARE = 1.0


class Tally(NamedTuple):
    colours: Floats  # By colour and band.
    pixels: Floats
    new_pixels: Floats


def nearest_colours(tally: Tally, price: float) -> Floats:
    """Return the codebook's colour for each colour of the tally."""
    if not len(tally.colours):
        return tally.colours
    neurons = np.empty((tally.colours.shape[1], _MOST_NEURONS), np.float32)
    scratch = np.empty(_MOST_NEURONS, np.float32)
    order = np.argsort(-tally.pixels, kind="stable")
    count = _grow(tally.colours[order], tally.pixels[order], price, neurons, scratch)
    neurons, charges = neurons[:, :count].copy(), np.zeros(count, np.float32)
    winners, margins = np.empty(len(order), np.intp), np.empty(len(order), np.float32)
    rivals = np.empty_like(winners)
    urgency = tally.new_pixels / tally.pixels
    for _ in range(_ROUNDS):
        _compete(tally.colours, urgency, neurons, charges, scratch, winners, rivals, margins)
        count = neurons.shape[1]
        won = np.bincount(winners, tally.pixels, count)
        worth = np.bincount(winners, margins * tally.pixels, count)
        # Of two that stand in for one another, only the lesser goes in one round.
        needed = np.zeros(count, np.bool_)
        needed[rivals[worth[winners] < np.minimum(worth[rivals], price * _NEURON_BITS)]] = True
        kept = (won > 0) & (needed | (worth >= min(price * _NEURON_BITS, worth.max())))
        sums = [np.bincount(winners, band * tally.pixels, count) for band in tally.colours.T]
        neurons = np.ascontiguousarray(np.rint(np.array(sums)[:, kept] / won[kept]), np.float32)
        uses = np.bincount(winners, tally.new_pixels, count)[kept] + 1
        charges = (price * _LENGTH_SHARE * np.log2(uses.sum() / uses)).astype(np.float32)
    _compete(tally.colours, urgency, neurons, charges, scratch, winners, rivals, margins)
    return neurons.T[winners]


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
        if count < neurons.shape[1] and error * (pixels[i] + 16) > price * _NEURON_BITS:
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
    urgency: Floats,
    neurons: Floats,
    charges: Floats,
    costs: Floats,
    winners: NDArray[np.intp],
    rivals: NDArray[np.intp],
    margins: Floats,
) -> None:
    """Find each colour's two cheapest neurons, and the difference in their costs for a pixel."""
    count = len(charges)
    for i in range(len(colours)):
        for neuron in range(count):
            costs[neuron] = urgency[i] * charges[neuron]
        _add_distances(colours[i], neurons, costs[:count])
        winner = rival = 0
        least = second = np.float32(1e20)
        for neuron in range(count):
            if costs[neuron] < second:
                rival, second = neuron, costs[neuron]
                if second < least:
                    winner, rival, least, second = rival, winner, second, least
        winners[i], rivals[i], margins[i] = winner, rival, second - least
