"""The blocks of a mixture tile's plane, from docs/format/mixture.md."""

import functools
from typing import NamedTuple

import numpy as np

from plain.network import FIRST_NEURONS, LAYER_SIZES
from plain.notation import clip, i16, i32, length, limit

COUNT_STARTS = (0, 1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 41, 49, 57, 61)
COUNT_BITS = (0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 3, 2, 2)
INDEX_STARTS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 15, 23, 39, 71, 199)
INDEX_BITS = (0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 7, 14)
NEXT_STATES = ((0, 7, 1, 6, 2, 5, 3, 4), (2, 5, 3, 4, 0, 7, 1, 6))


class Record(NamedTuple):
    level: int
    neuron: int
    density: int


NOTHING = Record(4, 0, 0)


class Plane:
    def __init__(self, size, steps, visual, network, guide):
        self.height, self.width = size
        self.steps, self.visual, self.network, self.guide = steps, visual, network, guide
        self.samples = np.zeros(size, np.int64)
        self.records = {}  # By cell of 4 by 4 samples, once it is decoded.

    def at(self, y, x):
        return NOTHING if -1 in (y, x) else self.records[y // 4, x // 4]

    def is_decoded(self, y, x):
        return (y // 4, x // 4) in self.records

    def read(self, stream):
        for y in range(0, self.height, 64):
            for x in range(0, self.width, 64):
                self.read_block(stream, y, x, 4)

    def read_block(self, stream, y, x, level):
        if y >= self.height or x >= self.width:
            return
        block = Block(self, y, x, level)
        ends = self.network["split_tables"][block.layer, block.activity, block.situation]
        if level and stream.symbol(ends):
            for down, across in np.ndindex(2, 2):
                half = block.side // 2
                self.read_block(stream, y + down * half, x + across * half, level - 1)
            return
        number = block.read_winner(stream)
        neuron = self.network.neuron(number)
        multiples, density = block.read_multiples(stream, neuron)
        block.rebuild(neuron, multiples)
        for row in range(y, min(y + block.side, self.height), 4):
            for column in range(x, min(x + block.side, self.width), 4):
                self.records[row // 4, column // 4] = Record(level, number, density)


class Block:
    def __init__(self, plane, y, x, level):
        self.plane, self.y, self.x, self.level, self.side = plane, y, x, level, 4 << level
        self.n = 8 if level else 4
        self.u = self.side // self.n
        self.survey()

    def survey(self):
        plane, y, x, level, side = self.plane, self.y, self.x, self.level, self.side
        y1, y3 = (min(y + quarters * side // 4, plane.height - 1) for quarters in (1, 3))
        x1, x3 = (min(x + quarters * side // 4, plane.width - 1) for quarters in (1, 3))
        left, above = plane.at(y1, x - 1), plane.at(y - 1, x1)
        around = sum(r.density for r in (left, above, plane.at(y3, x - 1), plane.at(y - 1, x3)))
        smaller = (left.level < level) + (above.level < level)
        if plane.guide:
            self.layer, within = 5 + level, plane.guide.at(y1, x1)
            inner = sum(plane.guide.at(i, j).density for i in (y1, y3) for j in (x1, x3))
            larger = clip(level - within.level, 0, 2)
        else:
            self.layer, within, inner = level, NOTHING, 0
            larger = (left.level > level) + (above.level > level)
        self.neighbours = left, above, within
        self.situation = smaller + 3 * larger
        scaled = (around + (inner >> 4) >> (8, 7, 5, 3, 2, 6, 5, 4, 3, 2)[self.layer]) + 2
        self.activity = min(length(scaled * scaled) - 3, 15)
        self.step = plane.steps[
            y // 32 : (y + side + 31) // 32, x // 32 : (x + side + 31) // 32
        ].min()

    def read_winner(self, stream):
        network, size = self.plane.network, LAYER_SIZES[self.layer]
        logit = network["activity_logits"][self.layer, self.activity, :size]
        for relation, neighbour in enumerate(self.neighbours):
            hints = network["neighbour_logits"][relation, self.level, neighbour.neuron]
            logit = logit + hints[:size]
        logit = clip(i16(logit), 0, 2559)
        running = np.cumsum(256 + logit % 256 << logit // 256)
        ends = ((running << 15) + running[-1] - 1) // running[-1]
        return FIRST_NEURONS[self.layer] + stream.symbol(ends)

    def read_multiples(self, stream, neuron):
        """Return the multiples and the density."""
        symbol = stream.symbol(neuron.count_tables[self.activity])
        count = min(number_of(stream, COUNT_STARTS[symbol], COUNT_BITS[symbol]), self.n**2)
        tables = self.plane.network["multiple_tables"][self.layer]
        magnitudes, multiples = np.zeros((2, self.n**2), np.int64)
        state, role, rise = 0, 2, self.activity * (self.activity + 4) >> 4
        for a in reversed(range(count)):
            expected = (neuron.spread[0, a] + neuron.spread[1, a] * rise) % 65536
            expected += neuron.coupling[a + 2 :, a] @ np.minimum(magnitudes[a + 2 :], 63)
            raised = expected + 32
            octave = length(raised) - 3
            symbol = stream.symbol(tables[min(4 * octave + (raised >> octave) - 16, 43), role])
            index = number_of(stream, INDEX_STARTS[symbol // 2], INDEX_BITS[symbol // 2])
            magnitudes[a] = max(2 * index - state % 2, 0)
            multiples[a] = i16(-magnitudes[a] if symbol % 2 else magnitudes[a])
            state = NEXT_STATES[index % 2][state]
            role = state % 2
        return multiples, min(int(magnitudes.sum()) << 2 * (4 - self.level), 65535)

    def border_in(self, samples):
        """Return the border less its mean, and the mean."""
        plane, y, x, n, u = self.plane, self.y, self.x, self.n, self.u

        def unit(line, start):
            return line[start + u // 4] + line[start + 3 * u // 4] + 1 >> 1

        def top(depth, i):
            if y == 0:
                return flank(1, 0) if x else 0
            return top(1, 0) if x + i * u < 0 else unit(samples[y - depth], x + i * u)

        def flank(depth, i):
            return unit(samples[:, x - depth], y + i * u) if x else top(1, 0)

        across = min(2 * n if plane.is_decoded(y - 1, x + self.side) else n, (plane.width - x) // u)
        down = min(2 * n if plane.is_decoded(y + self.side, x - 1) else n, (plane.height - y) // u)
        border = []
        for d in range(12 if self.level else 8):
            border += [top(depth, min(d, across) - 1) for depth in (2, 1)]
            border += [flank(depth, min(d, down - 1)) for depth in (2, 1)]
        mean = (n + sum(border[4 * d + 5] + border[4 * d + 3] for d in range(n))) // (2 * n)
        return np.array(border, np.int64) - mean, mean

    def slope(self, guide_border, border):
        g, b = guide_border >> 2, border >> 2
        gg, gb, bb = int(g @ g), int(g @ b), int(b @ b)
        spare = max(length(gg * bb) - 50, 0)
        fit = (gb * gb >> spare << 12) // ((gg * bb >> spare) + 1)
        steepness = (abs(gb) << 14) // (gg + (self.step * self.step >> 2) + 1)
        return min(steepness * fit >> 12, 32767) * (-1 if gb < 0 else 1)

    def rebuild(self, neuron, multiples):
        plane = self.plane
        square = np.s_[self.y : self.y + self.side, self.x : self.x + self.side]
        border, mean = self.border_in(plane.samples)
        from_guide = 0
        if plane.guide:
            guide_border, guide_mean = self.border_in(plane.guide.samples)
            slope = self.slope(guide_border, border)
            border -= guided(guide_border, slope)
            from_guide = guided(plane.guide.samples[square] - guide_mean, slope)
        axes = neuron.axes
        if plane.visual:
            axes = limit(axes * neuron.visual_scales[:, None] + 32 >> 6, 32767)
        guess, mend = border @ neuron.predictor, i32(multiples @ axes) // self.u
        units = (i32(guess + mend * self.step + 8192) >> 14).reshape(self.n, self.n)
        values = units if self.level < 2 else stretch(units, self.side)
        rows, columns = plane.samples[square].shape
        plane.samples[square] = limit(values[:rows, :columns] + mean + from_guide, 8191)


def number_of(stream, start, bits):
    return start + stream.raw(bits) if bits else start


def guided(v, slope):
    return 2 * limit(v * slope >> 15, 8191)


def stretch(units, side):
    weights = np.rint(unrounded_weights(side)).astype(np.int64)
    wide = i16(8192 + limit(units, 14336) @ weights.T >> 14)
    return 8192 + weights @ wide >> 14


@functools.cache
def unrounded_weights(side):
    j, c = np.indices((side, 8)) + 0.5
    series = sum(np.cos(np.pi * f * j / side) * np.cos(np.pi * f * c / 8) for f in range(1, 8))
    return 2048 * (1 + 2 * series)
