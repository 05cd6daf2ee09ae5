"""Pattern streams, from docs/format/exact.md."""

import functools
from collections import defaultdict

import numpy as np

from plain.entropy import Stream
from plain.notation import i32, length
from plain.scalars import clip, log, u32

K = 0x9E3779B1
ones = int.bit_count


def outcome_of(stream, chance):
    return stream.symbol([32768 - chance, 32768])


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
        outcome = outcome_of(self.stream, max(chance >> 7, 1))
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
        outcome = outcome_of(self.stream, p)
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
