"""Streams, from docs/format/entropy.md."""

from bisect import bisect_right

from plain.notation import length, little, require


def range_of(ends, k):
    """Return a symbol's start and frequency."""
    start = int(ends[k - 1]) if k else 0
    return start, int(ends[k]) - start


class Stream:
    def __init__(self, data):
        n = len(data)
        head = n if n <= 5 else 5 + (n - 5) % 4
        self.state = little(data[:head]) % 2**63
        self.words = [little(data[i : i + 4]) for i in range(head, n, 4)]

    def symbol(self, ends):
        k = bisect_right(ends, self.state & 32767)
        self._advance(*range_of(ends, k))
        return k

    def raw(self, c):
        k = (self.state & 32767) >> 15 - c
        self._advance(k << 15 - c, 1 << 15 - c)
        return k

    def _advance(self, start, frequency):
        self.state = (self.state >> 15) * frequency + (self.state & 32767) - start
        if self.state < 2**31 and self.words:
            self.state = (self.state << 32) + self.words.pop(0)

    def finish(self):
        require(self.state == 0 and not self.words, "a stream ends with a state of 0 and no word")


def write(ranges):
    """Return the stream of some pairs of start and frequency."""
    state, words = 0, []
    for start, frequency in reversed(ranges):
        if state >> 48 >= frequency:
            words.insert(0, (state % 2**32).to_bytes(4, "little"))
            state >>= 32
        state = (state // frequency << 15) + state % frequency + start
    head = max((length(state) + 7) // 8, 5 if words else 0)
    return state.to_bytes(head, "little") + b"".join(words)
