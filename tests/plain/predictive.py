"""Predictive streams, from docs/format/exact.md."""

import functools
from math import isqrt

import numpy as np

from plain.entropy import Stream
from plain.notation import i32, length
from plain.scalars import clip, log


def _pairs(text):
    numbers = [int(word) for word in text.split()]
    return [numbers[i : i + 4] for i in range(0, len(numbers), 4)]


OWN = _pairs(
    """-1 0 0 -1   -1 0 -1 -1   -1 1 -1 0    0 -1 0 -2    -1 0 -2 0    -1 1 -2 1
    -1 -1 -1 -2    -1 -1 -2 -1  -1 1 -2 2    0 -2 0 -3    -2 0 -3 0    -2 -1 -2 -2
    -2 1 -3 1      -1 -2 -1 -3  -2 -1 -3 -1  -2 2 -2 3"""
)
EARLIER = _pairs("0 0 0 -1  -1 0 0 -1  -1 0 -1 -1  -1 1 -1 0  0 1 0 0  0 -1 0 -2  -1 0 -2 0")
INPUTS = [[OWN], [OWN[:9], EARLIER], [OWN[:6], EARLIER[:5], EARLIER[:5]]]
FIRST_WEIGHTS = [
    [22, 15, 11, 3, 5, 4, 3, 1, -1, -6, -5, 0, 0, 3, 4, -1],
    [23, 13, 11, 3, 5, 1, 0, -1, 0, 53, -19, -11, -9, 0, -2, -3],
    [25, 11, 10, 1, 1, 0, 14, -3, -5, -1, -3, 39, -17, -5, -7, 3],
]
FIRST = [*range(17), 20, 24, 28, 32, 48, *(64 << i for i in range(11))]


@functools.cache
def curve_of(level, phase):
    width, shift = (9 + 2 * (level % 4) << level // 4) * 7 // 4, max(level - 22 >> 2, 0)

    def half(r):
        sine = isqrt((r * r << 18) // (r * r + width * width) << 18)
        return sine * (3 * 2**36 - sine**2) >> 24

    mass = [
        half(128 * (f >> 1) + 56 - 16 * phase) + half(128 * (f + 1 >> 1) - 56 + 16 * phase)
        for f in (min(first << shift, 65536) for first in FIRST[1:])
    ]
    return [65535 * each // mass[31] for each in mass]


class Lane:
    """One lane in one step."""

    def __init__(self, coder, band, row, column):
        self.coder, self.band, self.row, self.column = coder, band, row, column
        self.coded = coder.is_wanted(row, column)
        self.sample = self.s(0, -1) if coder.is_wanted(row, column - 1) else self.s(-1, 1)
        self.miss = 0

    def s(self, d, r, age=0):
        return self.coder.samples.get((self.band - age, self.row + d, self.column + r), 0)

    def m(self, d, r, age=0):
        return self.coder.misses.get((self.band - age, self.row + d, self.column + r), 0)

    def forecast(self, weights, spreads, usual):
        s, m = self.s, self.m
        self.x = [
            s(a, b, age) - s(c, d, age)
            for age, pairs in enumerate(INPUTS[min(self.band, 2)])
            for a, b, c, d in pairs
        ]
        self.contrast = sum(map(abs, self.x))
        self.g = g = [16 * s(0, -1) + (i32(2048 + _dot(self.x, w)) >> 12) for w in weights]
        g += [16 * (s(*way) + s(0, 0, 1) - s(*way, 1)) for way in ((0, -1), (-1, 0))]
        g += [16 * s(0, -1), 16 * s(-1, 0)]
        ranks = [log(e + 16) + 128 * (j >= 2) for j, e in enumerate(spreads)]
        behind = [min(3 * (rank - min(ranks)), 2560) for rank in ranks]
        claims = [512 - b % 256 >> b // 256 for b in behind]
        shares = [claim * (2**22 // sum(claims)) + 8192 >> 14 for claim in claims]
        blend = g[0] + (_dot(shares, [each - g[0] for each in g]) + 128 >> 8)
        discord = _dot(shares, [abs(each - blend) for each in g]) >> 8
        self.value = clip(blend, 0, 16 * self.coder.peak)
        total = 16 * m(0, -1) + 24 * m(-1, 0) + 20 * (m(-1, -1) + m(-1, 1))
        total += 12 * (m(0, -2) + m(-2, 0) + m(-1, -2) + m(-2, 2))
        total += 16 * m(0, 0, 1) + 4 * m(0, 1, 1) + 8 * m(0, 0, 2)
        self.spread = 1 + (total + 4 * usual + 88 * discord + 2 * self.contrast >> 8)
        self.centre = self.value + 8 >> 4
        lean = self.value - 16 * self.centre
        self.side, self.phase = -1 if lean < 0 else 1, min(abs(lean) >> 1, 3)
        self.level = min(log(self.spread) >> 6, 79)

    def context(self):
        s, centre, side = self.s, self.centre, self.side
        room = min(centre, self.coder.peak - centre)

        def digit(d, r, m):
            return m + clip(side * (s(d, r) - s(d, r, 1) + s(0, 0, 1) - centre), -m, m)

        if self.level >= 30:
            return self.level
        if s(0, -1) == s(-1, 0) == s(-1, 1) == s(-1, -1) == centre:
            pattern = 8
        elif room < 4:
            pattern = 2 * room + ((side < 0) != (centre > room))
        else:
            pattern = 9 + 63 * digit(0, -1, 3) + 9 * digit(-1, 0, 3)
            pattern += 3 * digit(-1, 1, 1) + digit(-1, -1, 1)
        return 80 + 6 * pattern + (3 * self.level >> 4)

    def read_symbol(self, stream, tables):
        curve, key = curve_of(self.level, self.phase), (min(self.band, 2), self.context())
        learned, rate, trust = tables.get(key, (curve, 6000, 11000))
        ends = [
            (learned[k] * trust >> 16) + (curve[k] * (32736 - trust) >> 16) + k + 1
            for k in range(31)
        ]
        self.y = y = stream.symbol([*ends, 32768])
        by_learned, by_curve = (c[y] - (c[y - 1] if y else 0) for c in (learned, curve))
        gain = by_learned - by_curve
        trust += 1024 * gain >> length(by_curve + (gain * trust >> 15) + 32)
        learned = [
            min(v - (v * rate >> 16) + rate * (k >= y), 65535) for k, v in enumerate(learned)
        ]
        tables[key] = learned, rate - (rate * rate >> 16), clip(trust, 1000, 32000)

    def read_rest(self, stream):
        y, shift = self.y, max(self.level - 22 >> 2, 0)
        count = min(length(FIRST[y + 1] - FIRST[y]) - 1 + shift, 15)
        folded = (FIRST[y] << shift) + (stream.raw(count) if count else 0)
        residual = (folded + 1) // 2 if folded % 2 else -(folded // 2)
        self.sample = min((self.centre + self.side * residual) % 65536, self.coder.peak)
        self.miss = abs(16 * self.sample - self.value)

    def new_weights(self, j, own, other):
        error = 16 * self.sample - clip(self.g[j], 0, 16 * self.coder.peak)
        surprise = clip(256 * error >> length(self.spread + 8) - 1, -1024, 1024)
        g = surprise << (14, 16)[j] >> length(self.contrast + 8) - 1 if self.coded else 0
        return [i32(own[k] + other[k] + (g * self.x[k] >> 11) + 1) >> 1 for k in range(16)]


def _dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


class Predictive:
    def __init__(self, data, shape, peak, wanted=None):
        self.stream, self.shape, self.peak, self.wanted = Stream(data), shape, peak, wanted
        self.samples, self.misses, self.tables = {}, {}, {}
        self.weights = [
            [[[1024 * w for w in FIRST_WEIGHTS[min(band, 2)]]] * 2] * 16 for band in range(shape[0])
        ]

    def is_wanted(self, row, column):
        inside = 0 <= row < self.shape[1] and 0 <= column < self.shape[2]
        return inside and (self.wanted is None or bool(self.wanted[row, column]))

    def planes(self):
        bands, height, width = self.shape
        for top in range(0, height, 16):
            for band in range(bands):
                self.spreads, self.usual = [[0] * 6] * 16, [0] * 16
                for t in range(-2, width + 38):
                    self.step(band, [Lane(self, band, top + i, t - 2 * i) for i in range(16)])
        self.stream.finish()
        return np.reshape([self.samples[place] for place in np.ndindex(self.shape)], self.shape)

    def step(self, band, lanes):
        coded = [lane for lane in lanes if lane.coded]
        if coded:
            for i, lane in enumerate(lanes):
                lane.forecast(self.weights[band][i], self.spreads[i], self.usual[i])
            for lane in coded:
                lane.read_symbol(self.stream, self.tables)
            for lane in coded:
                lane.read_rest(self.stream)
            learned = zip(*(self.learn(band, i, lane) for i, lane in enumerate(lanes)), strict=True)
            self.usual, self.spreads, self.weights[band] = learned
        for lane in lanes:
            self.samples[band, lane.row, lane.column] = lane.sample
            self.misses[band, lane.row, lane.column] = lane.miss

    def learn(self, band, i, lane):
        up, down, usual, w = max(i - 1, 0), min(i + 1, 15), self.usual, self.weights[band]
        u = usual[i] + (usual[up] + 3 * usual[down] - 4 * usual[i] >> 3)
        spreads = [e + (3 * (self.spreads[up][j] - e) >> 3) for j, e in enumerate(self.spreads[i])]
        if lane.coded:
            u += 3 * lane.miss - (3 * u >> 4)
            spreads = [(3 * spreads[j] >> 2) + abs(16 * lane.sample - lane.g[j]) for j in range(6)]
        slow, fast = (
            lane.new_weights(0, w[i][0], w[i - 1][0]),
            lane.new_weights(1, w[i][1], w[up][1]),
        )
        return u, spreads, [slow, fast]
