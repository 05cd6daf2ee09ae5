"""The notation of docs/format/exact.md, on integers of any size."""

from plain.notation import length


def clip(v, a, b):
    return min(max(v, a), b)


def log(v):
    n = length(v) - 1
    return 256 * n + (256 * v >> n) - 256


def u32(v):
    return v % 2**32
