"""The notation of docs/format.md, for numbers and for arrays of int64."""

import numpy as np


class InvalidError(Exception):
    """The bytes break a rule of the format."""


def require(condition, rule):
    if not condition:
        raise InvalidError(rule)


def length(v):
    return int(v).bit_length()


def clip(v, a, b):
    return np.minimum(np.maximum(v, a), b)


def limit(v, a):
    return clip(v, -a, a)


def i16(v):
    return (v + 2**15) % 2**16 - 2**15


def i32(v):
    return (v + 2**31) % 2**32 - 2**31


def little(data):
    return int.from_bytes(data, "little")
