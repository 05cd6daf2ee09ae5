"""Closes the gaps in data that uses only some of its values, such as 8 bits scaled to 16."""

import numpy as np
from numpy.typing import NDArray

from kohodec.exact import predictive
from kohodec.exact.sheet import Planes
from kohodec.exact.streams import require, split_part, with_length
from kohodec.native.jit import kernel

_COUNT_BYTES = 2
_HEADER_BITS = 80


def count_values(planes: Planes, peak: int) -> NDArray[np.int32]:
    """Return how often each of `0..peak` occurs, and then how many samples are above `peak`."""
    counts = np.zeros(peak + 2, np.int32)
    _count(planes.reshape(-1), counts)
    return counts


@kernel
def _count(samples: NDArray[np.uint16], counts: NDArray[np.int32]) -> None:
    for sample in samples:
        counts[np.uint32(min(sample, counts.size - 1))] += 1


def ranks_pay(used: NDArray[np.intp], counts: NDArray[np.int32]) -> bool:
    """Estimate whether coding the samples' ranks saves more than the list of values costs."""
    gaps = np.diff(used)
    if gaps.size == 0 or gaps.max() == 1:
        return False
    # A value counts only as far as it stands clear on both sides; and a very common one, such as
    # a background, costs next to nothing wherever it stands.
    clearance = np.minimum(np.append(gaps, gaps[-1]), np.append(gaps[0], gaps))
    weights = np.minimum(counts[used], np.partition(counts[used], -2)[-2])
    saved = (weights * np.log2(clearance)).sum()  # A dot product would wake the threads of BLAS.
    listed = np.log2(gaps).sum() + 2 * gaps.size + _HEADER_BITS
    return bool(saved > 2 * listed + weights.sum() / 32)


def to_ranks(planes: Planes, used: NDArray[np.intp]) -> Planes:
    ranks = np.zeros(used[-1] + 1, np.uint16)
    ranks[used] = np.arange(used.size)
    return ranks.take(planes)


def write_levels(used: NDArray[np.intp], peak: int) -> bytes:
    skipped = (np.diff(used, prepend=-1) - 1).astype(np.uint16).reshape(1, 1, -1)
    stream = predictive.encode(skipped, peak, np.ones_like(skipped[0]))
    return (used.size - 1).to_bytes(_COUNT_BYTES, "little") + with_length(stream)


def read_levels(data: bytes, peak: int, samples: int) -> tuple[NDArray[np.uint16], bytes]:
    """Return the values in use, and the bytes that follow their list."""
    count = int.from_bytes(data[:_COUNT_BYTES], "little") + 1
    require(count <= samples)
    skipped = np.empty((1, 1, count), np.uint16)
    stream, rest = split_part(data[_COUNT_BYTES:])
    predictive.decode(stream, skipped, peak, np.ones_like(skipped[0]))
    used = np.cumsum(skipped.reshape(-1) + np.int64(1)) - 1
    require(used[-1] <= peak)
    return used.astype(np.uint16), rest
