"""Mixture tiles, from docs/format/mixture.md: groups, steps, bands and seams."""

import struct
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from plain.blocks import Plane
from plain.entropy import Stream
from plain.notation import clip, i32, little, require
from plain.smoothing import smooth

DEFAULT_MATRIX = (37, 65, 0, 37, -33, -15, 37, 0, 75)
STEP_FREQUENCIES = (15241, 6097, 1627, 509, 204, 82, 42, 21, 22, 21, 21, 22, 21, 21, 22, 21)
STEP_FREQUENCIES += (21, 22, 21, 21, 22, 21, 21, 22, 21, 21, 42, 82, 204, 509, 1627, 6097)


class Preamble(NamedTuple):
    base: int
    visual: bool
    shift: int
    matrix: tuple


def decode_tile(data, shape, peak, network):
    """Return the `(height, width, bands)` samples, and the seam strength."""
    height, width, bands = shape
    require(max(height, width) <= 768, "a tile has at most 768 pixels each way")
    sizes = [3] * (bands // 3) + [1] * (bands % 3)
    groups = [read_preamble(group) for group in split_groups(data, len(sizes))]
    samples = []
    for size, (preamble, rest) in zip(sizes, groups, strict=True):
        planes = read_planes(Stream(rest), (height, width, size), preamble, network)
        samples.append(mix_bands(planes, preamble, peak)[:height, :width])
    first = groups[0][0]
    return np.dstack(samples), first.base << 7 >> first.shift + 3


def split_groups(data, count):
    later = []
    for _ in range(count - 1):
        start = len(data) - 4 - little(data[-4:])
        require(start >= 0, "a group lies within its tile")
        data, later = data[:start], [data[start:-4], *later]
    return [data, *later]


def read_preamble(data):
    """Return a group's preamble, and the bytes of its stream."""
    word = little(data[:2])
    base, visual, own = word % 2**14, bool(word >> 14 & 1), word >> 15
    size = 3 + 9 * own
    require(len(data) >= size, "a group has a whole preamble")
    shift, *matrix = struct.unpack(f"{size - 2}b", data[2:size])
    require(base >= 4 and -3 <= shift <= 12, "the base and the shift are in range")
    return Preamble(base, visual, shift, tuple(matrix) or DEFAULT_MATRIX), data[size:]


def read_planes(stream, shape, preamble, network):
    size = [-(-side // 8) * 8 for side in shape[:2]]
    steps, planes = read_steps(stream, size, preamble), []
    for _ in range(shape[2]):
        planes.append(Plane(size, steps, preamble.visual, network, planes[0] if planes else None))
        planes[-1].read(stream)
    stream.finish()
    return planes


def read_steps(stream, size, preamble):
    indices = np.zeros([-(-side // 64) * 2 for side in size], np.int64)
    for row, column in np.ndindex(indices.shape):
        left, above = indices[row, column - 1], indices[row - 1, column]
        index = (
            left + above + 1 >> 1 if row and column else above if row else left if column else 16
        )
        if preamble.visual and 32 * row < size[0] and 32 * column < size[1]:
            index += stream.symbol(list(accumulate(STEP_FREQUENCIES)))
        indices[row, column] = index % 32
    factors = np.array([256, 304, 362, 431])[indices % 4]
    return clip(preamble.base * factors << indices // 4 >> 12, 4, 16383)


def mix_bands(planes, preamble, peak):
    smoothed = np.dstack([smooth(plane) for plane in planes])
    matrix = np.reshape(preamble.matrix, (3, 3)) if len(planes) == 3 else np.array([[64]])
    require(preamble.shift == 13 - max(peak.bit_length(), 1), "the shift suits the peak")
    mixed, bits = smoothed @ matrix.T, 6 + preamble.shift
    return clip(i32(mixed + ((peak + 1) // 2 << bits) + (1 << bits - 1)) >> bits, 0, peak)


def mend_left_seam(rows, x, strength):
    """Mend the seam before column `x` of some rows of `(height, width, bands)` samples."""
    mend_top_seam(rows.swapaxes(0, 1), x, strength)


def mend_top_seam(columns, y, strength):
    p, q = columns[:y][::-1][:4], columns[y:][:4]
    q1 = q[1] if len(q) > 1 else q[0]
    gap = q[0] - p[0]
    jump = 16 * gap - 8 * (p[0] - p[1] + q1 - q[0])
    rough = 16 * (abs(p[0] - p[1]) + abs(q1 - q[0]))
    size = np.min([abs(jump), 16 * abs(gap), np.maximum(strength - abs(jump) - rough, 0)], axis=0)
    low, high = np.minimum(p[0], q[0]), np.maximum(p[0], q[0])
    for line, sign in (p, np.sign(gap)), (q, -np.sign(gap)):
        for old, share in zip(line, (22, 13, 7, 3), strict=False):
            change = (size * share + 512 >> 10) * sign * (jump * gap > 0)
            old[...] = clip(old + change, np.minimum(old, low), np.maximum(old, high))
