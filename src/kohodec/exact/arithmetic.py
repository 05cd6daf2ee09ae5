"""Integer steps on int32 vectors that processors offer only for floats.

Each is exact within its stated range, so no result depends on how a machine rounds.
"""

import numpy as np

from kohodec.native import simd
from kohodec.native.jit import inline

LOG_BITS = 8
_MANTISSA_BITS = 23
_EXPONENT_BIAS = 127


@inline
def log2(values: simd.Vector) -> simd.Vector:
    """Return `256 * n + (256 * v >> n) - 256`, where `n` is the top bit of `v` in `1..2**24`."""
    bits = simd.reinterpret(simd.convert(values, np.float32), np.int32)
    return (bits >> _MANTISSA_BITS - LOG_BITS) - (_EXPONENT_BIAS << LOG_BITS)


@inline
def divide(dividends: simd.Vector, divisors: simd.Vector) -> simd.Vector:
    """Return `dividends // divisors` for numbers in `1..2**23`."""
    quotients = simd.convert(dividends, np.float32) / simd.convert(divisors, np.float32)
    return simd.convert(quotients, np.int32)


@inline
def clip(values: simd.Vector, low: simd.Vector | int, high: simd.Vector | int) -> simd.Vector:
    return simd.minimum(simd.maximum(values, low), high)
