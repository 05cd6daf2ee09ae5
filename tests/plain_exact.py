"""A slow decoder of exact tiles, written from docs/format/exact.md. It imports nothing of ours."""

import functools
from collections import defaultdict
from itertools import accumulate
from math import isqrt

import numpy as np

K = 0x9E3779B1
length = int.bit_length
ones = int.bit_count


def clip(v, a, b):
    return min(max(v, a), b)


def log(v):
    n = length(v) - 1
    return 256 * n + (256 * v >> n) - 256


def u32(v):
    return v % 2**32


def i32(v):
    return (v + 2**31) % 2**32 - 2**31


def number(data):
    return int.from_bytes(data, "little")


def part(data):
    end = 4 + number(data[:4])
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
    n = number(data[:2]) + 1
    stream, data = part(data[2:])
    gaps = Predictive(stream, (1, 1, n), peak).planes().ravel().tolist()
    return (np.arange(n) + list(accumulate(gaps)))[_tool(data, shape, n - 1)]


def block_flags(data, size):
    """Return a flag for each pixel, and the remaining bytes."""
    stream, data = part(data)
    flags = Patterns(stream, (1, *(-(-side // 16) for side in size)), 1).planes()[0]
    return np.kron(flags, np.ones((16, 16), int))[: size[0], : size[1]] == 1, data


class Stream:
    def __init__(self, data):
        head = len(data) if len(data) <= 5 else 5 + (len(data) - 5) % 4
        self.s, self.rest = number(data[:head]) % 2**63, data[head:]

    def _become(self, s):
        if s < 2**31 and self.rest:
            s, self.rest = (s << 32) + number(self.rest[:4]), self.rest[4:]
        self.s = s

    def symbol(self, ends):
        slot = self.s & 32767
        k = sum(end <= slot for end in ends)
        start = ends[k - 1] if k else 0
        self._become((self.s >> 15) * (ends[k] - start) + slot - start)
        return k

    def raw(self, c):
        bits = (self.s & 32767) >> 15 - c
        self._become((self.s >> 15 << 15 - c) + self.s % (1 << 15 - c))
        return bits

    def outcome(self, chance):
        return self.symbol([32768 - chance, 32768])

    def finish(self):
        assert self.s == 0 and not self.rest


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


def stir(v):
    return v ^ (v >> 15)


def mix(a, b):
    return u32(stir(u32((a + 1) * K)) + b)


WINDOW = [(0, r) for r in range(-8, 0)] + [(-d, r) for d in range(1, 8) for r in range(-4, 4)]


def bits_of(flags):
    return sum(flag << i for i, flag in enumerate(flags))


@functools.cache
def near(m):
    return bits_of(d * d + r * r <= m for d, r in WINDOW)


class Patterns:
    def __init__(self, data, shape, peak, flagged=None, given=None):
        self.stream, self.shape, self.peak, self.flagged = Stream(data), shape, peak, flagged
        self.depth, self.stride = length(peak), shape[2] + 32
        self.shifts = self.depth * np.arange(shape[0])[:, None, None]
        padded = np.zeros((shape[1] + 8, self.stride), np.int64)
        if given is not None:
            padded[8:, 16:-16] = (given.astype(np.int64) << self.shifts).sum(0) * flagged
        self.p = padded.ravel().tolist()
        self.bits = clip(length(shape[1] * shape[2]) + 1, 12, 19)
        self.copy, self.fate = defaultdict(lambda: self.stride), defaultdict(int)
        self.latest, self.counters, self.habits = {}, {}, {}
        self.weights = defaultdict(lambda: 13000)

    def planes(self):
        _, height, width = self.shape
        for y in range(height):
            for x in range(0, width, 16):
                if self.flagged is None or not self.flagged[y, x]:
                    self.span(x // 16, x, (y + 8) * self.stride + 16 + x, min(16, width - x))
        self.stream.finish()
        colours = np.reshape(self.p, (-1, self.stride))[8:, 16:-16]
        return np.minimum((colours >> self.shifts) % 2**self.depth, self.peak)

    def habit(self, n):
        count, chance = self.habits.get(n, (0, 7 * 2**19))
        outcome = self.stream.outcome(max(chance >> 7, 1))
        chance += outcome * (2**22 - 1) - chance >> length(count + 1)
        self.habits[n] = min(count + 1, 500), chance
        return outcome

    def decide(self, topic, neuron, contexts):
        opinions = []
        for i, context in enumerate(contexts):
            key = u32((stir(u32((context + i * 0x3C6EF372) * K)) + topic) * K)
            slot, check = key >> 32 - self.bits, (key >> 7) % 32
            stored, count, chance = self.counters.get(slot, (None, 0, 0))
            if stored != check:
                count, chance = 0, 2**19
            weight = neuron, (count > 1) + (count > 3) + (count > 15), i
            opinions.append((log(chance) - log(2**20 - chance), weight, slot, check, count, chance))
        total = sum(odds * (self.weights[weight] >> 4) for odds, weight, *_ in opinions)
        z = clip(i32(total) >> 12, -3840, 3840) + 3840 >> 2 << 2
        r = 256 + z % 256 << z // 256
        p = clip(32768 * r // (r + 2**23), 1, 32767)
        outcome = self.stream.outcome(p)
        for odds, weight, slot, check, count, chance in opinions:
            step = odds * (32768 * outcome - p) + 8192 >> 14
            self.weights[weight] = i32(self.weights[weight] + step)
            chance += (2**20 * outcome - chance >> 1) * (6144 // (3 * count + 4)) >> 10
            self.counters[slot] = check, min(count + 1, 127), clip(chance, 16, 2**20 - 16)
        return outcome

    def span(self, s, x, p, n):
        pixels, stride, fate = self.p, self.stride, self.fate

        def unequal(a, b):
            return bits_of(pixels[a + i] != pixels[b + i] for i in range(n))

        def rows_of(d):
            if d < 16 or pixels[p - 1] != pixels[p - 1 - d]:
                return 0
            wrong = (k for k in range(1, 7) if unequal(p - k * stride, p - k * stride - d))
            return next(wrong, 7) - 1

        d = max((self.copy[x + 8], self.copy[x - 1], stride), key=rows_of)
        if rows := rows_of(d):
            news, edges = unequal(p - d, p - stride), unequal(p - d, p - d - 1)
            kind = 4 * (d == stride) + 2 * (news != 0) + (edges != 0)
            around = 9 * fate[s - 1] + 3 * fate[s] + fate[s + 1]
            contexts = [8 * around + kind, 8 * rows + kind, 8 * (8 * around + kind) + rows]
            contexts += [8 * d + kind, 65536 * news + edges, 4 * (8 * s + kind) + fate[s]]
            contexts += [8 * (p - x) + kind, mix(pixels[p - d], around)]
            is_habit = around == 0 and rows == 6 and news == 0
            fate[s] = 1 - (self.habit(kind) if is_habit else self.decide(0, 24 + kind, contexts))
        else:
            fate[s] = 2
        if fate[s] == 0:
            pixels[p : p + n] = pixels[p - d : p - d + n]
            self.copy.update(dict.fromkeys(range(x, x + 16), d))
            return
        owed = fate[s] == 1
        for i in range(n):
            owed &= self.pixel(x + i, p + i, (n - i) * owed)

    def window(self, p):
        return [self.p[p + d * self.stride + r] for d, r in WINDOW]

    def pixel(self, x, p, due):
        """Read a pixel, and say whether it was the first colour offered."""
        pixels, stride, copy, window = self.p, self.stride, self.copy, self.window(p)

        @functools.cache
        def unlike(d):
            return bits_of(a != b for a, b in zip(window, self.window(p - d), strict=True))

        def equal(c):
            return bits_of(each == c for each in window)

        def cost(d):
            u = unlike(d)
            return ones(u) + ones(u & near(16)) + 3 * ones(u & near(8)) + 8 * ones(u & near(2))

        d, offers = copy[x], {}
        c = pixels[p - d]
        if is_sure := c == pixels[p - copy[x - 1]] and unlike(d) & near(16) == 0:
            plain = (~equal(c) & near(8) == 0) + (~equal(c) & near(2) == 0)
            habit = 8 + 48 * due + 16 * plain + 8 * (d == stride) + 4 * (d == copy[x - 1])
            if self.habit(habit + min(length(ones(unlike(d))), 3)):
                pixels[p] = c
                return True
            offers[c] = d

        hashes, found = [], []
        for m in (2, 5, 18):
            terms = (stir(window[i]) * pow(K, i + 1, 2**32) for i in range(64) if near(m) >> i & 1)
            hashes.append(u32(sum(terms)))
            entry = m, hashes[-1] >> 34 - self.bits
            found.append(p - self.latest.get(entry, p - stride))
            self.latest[entry] = p
        rivals = [copy[x], copy[x - 1], copy[x + 1], *found[::-1], stride, 1]
        for d in sorted(rivals, key=cost):
            offers.setdefault(pixels[p - d], d)
        grades = [length(cost(d) ** 2) for d in offers.values()] + [19]
        west, north = pixels[p - 1], pixels[p - stride]
        for a, (c, d) in list(enumerate(offers.items()))[is_sure:4]:
            grade, backers = grades[a], bits_of(pixels[p - each] == c for each in rivals)
            contexts = [4 * backers + min(grade >> 2, 3), 32 * (32 * grade + grades[a + 1]) + due]
            contexts += [
                equal(c) & near(8),
                4 * (unlike(d) & near(8)) + 2 * (c == west) + (c == north),
            ]
            contexts += [mix(mix(c, west), north), *(mix(c, h) for h in hashes)]
            if self.decide(1 + min(a, 1), 8 * min(a, 2) + min(grade + 1 >> 1, 7), contexts):
                pixels[p], copy[x] = c, d
                return a == 0
        copy[x] = d = min(rivals, key=cost)
        pixels[p] = self.spell(p, d, length(cost(d) ** 2))
        return False

    def spell(self, p, d, grade):
        stride, depth = self.stride, self.depth
        back = [1, stride, stride + 1, stride - 1, 2 * stride, d, d + stride]
        colour, moves = 0, [0] * 7
        for band in range(self.shape[0]):
            samples = [(self.p[p - each] >> band * depth) % 2**depth for each in back]
            w, n, nw, ne, nn, src, over = map(sum, zip(samples, moves, strict=True))
            busy, sample = length(abs(w - nw) + abs(n - nw) + abs(n - ne)), 0
            for bit in reversed(range(depth)):
                turn = sample + 2**bit

                def side(g, turn=turn):
                    return 2 * length(g - turn) if g >= turn else 2 * length(turn - g - 1) + 1

                node = mix(colour, turn)
                shades = [64 * side(w + n - nw) + busy, 64 * side(w) + side(n)]
                shades += [64 * side(2 * n - nn) + side(ne)]
                shades += [16 * (64 * side(src) + side(src + n - over)) + (grade >> 2)]
                contexts = [node, mix(node, w), mix(node, n), mix(mix(node, w), n)]
                contexts += [16 * shade + bit for shade in shades]
                if self.decide(3 + band, 32 + 8 * min(band, 2) + min(bit, 7), contexts):
                    sample = turn
            moves = [sample - each for each in samples]
            colour += sample << band * depth
        return colour
