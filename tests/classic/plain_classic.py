"""A slow decoder written from docs/format/classic.md. It shares no code with the package."""

import struct

import imagecodecs
import numpy as np


class Sections:
    def __init__(self, data):
        self.data = data

    def read(self, count, width=0):
        length, value_bytes, predicted = struct.unpack("<IBB", self.data[:6])
        planes = imagecodecs.zstd_decode(self.data[6 : 6 + length], out=count * value_bytes)
        self.data = self.data[6 + length :]
        values = [int.from_bytes(planes[i::count], "little") for i in range(count)]
        if predicted:
            values = [value - 128 for value in values]
            for lag in (1, width):
                for i in range(lag, count):
                    values[i] += values[i - lag]
        return [value % 256**value_bytes for value in values]


def rho(sample, seed):
    h = (sample * 0x9E3779B1) % 2**32 ^ seed
    h = (h ^ h >> 16) * 0x85EBCA6B % 2**32
    h = (h ^ h >> 13) * 0xC2B2AE35 % 2**32
    return 2 * (h >> 24) - 255


def decode(data, shape):
    height, width, planes = shape
    method, flags, side, neurons, _, seed = struct.unpack("<BBBHHI", data[:11])
    sections = Sections(bytes(data[11:]))
    rows, columns, n = -(-height // side), -(-width // side), side * side
    blocks = planes * rows * columns
    if method < 5:
        table, winners = sections.read(neurons * n, side), sections.read(blocks)
        gains = sections.read(blocks, columns) if method == 1 and not flags & 2 else [64] * blocks
        spreads = sections.read(neurons * n, side) if flags & 1 else [0] * len(table)
    else:
        weights, offsets = sections.read(neurons * n, side), sections.read(n, side)
        zeros = sections.read(neurons)
        activations = [sections.read(blocks, columns) for _ in range(neurons)]
    assert not sections.data

    pixels = np.empty(shape, np.uint8)
    for sample, (y, x, plane) in enumerate(np.ndindex(shape)):
        block, k = (plane * rows + y // side) * columns + x // side, y % side * side + x % side
        if method < 5:
            at = winners[block] * n + k
            value = (256 * table[at] + rho(sample, seed) * spreads[at]) * gains[block] + 8192 >> 14
        else:
            terms = (
                (activations[j][block] - zeros[j]) * (weights[j * n + k] - 32768)
                for j in range(neurons)
            )
            value = offsets[k] + sum(terms) + 128 >> 8
        pixels[y, x, plane] = min(max(value, 0), 255)
    return pixels
