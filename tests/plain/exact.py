"""Exact tiles, from docs/format/exact.md."""

from itertools import accumulate

import numpy as np

from plain.notation import little
from plain.patterns import Patterns
from plain.predictive import Predictive


def part(data):
    end = 4 + little(data[:4])
    return data[4:end], data[end:]


def band_order(bands):
    return {2: [1, 0], 3: [1, 0, 2], 4: [3, 1, 0, 2]}.get(bands, list(range(bands)))


def decode_tile(data, shape, peak):
    """Return `(height, width, bands)` samples."""
    height, width, bands = shape
    pixels = np.empty(shape, np.int64)
    pixels[..., band_order(bands)] = np.moveaxis(_tool(data, (bands, height, width), peak), 0, -1)
    return pixels


def _tool(data, shape, peak):
    tool, data = data[0], data[1:]
    stored = "u1" if peak < 256 else "<u2"
    if tool == 0:
        return np.frombuffer(data, stored).reshape(shape)
    if tool == 1:
        return np.broadcast_to(np.frombuffer(data, stored)[:, None, None], shape)
    if tool == 2:
        return Predictive(data, shape, peak).planes()
    if tool == 3:
        return Patterns(data, shape, peak).planes()
    if tool == 4:
        flagged, data = block_flags(data, shape[1:])
        base, data = part(data)
        given = Predictive(base, shape, peak, flagged).planes()
        return Patterns(data, shape, peak, flagged, given).planes()
    assert tool == 5
    n = little(data[:2]) + 1
    stream, data = part(data[2:])
    gaps = Predictive(stream, (1, 1, n), peak).planes().ravel().tolist()
    return (np.arange(n) + list(accumulate(gaps)))[_tool(data, shape, n - 1)]


def block_flags(data, size):
    """Return a flag for each pixel, and the remaining bytes."""
    stream, data = part(data)
    flags = Patterns(stream, (1, *(-(-side // 16) for side in size)), 1).planes()[0]
    return np.kron(flags, np.ones((16, 16), int))[: size[0], : size[1]] == 1, data
