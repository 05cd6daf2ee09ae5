"""NumPy records: the cheapest way to hand many arrays to a kernel.

A record is one pointer, and the shapes of its fields are constants of the compiled code.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

#: Inside a kernel, one element of a structured array, whose fields are attributes.
Record: TypeAlias = Any

_CACHE_LINE = 64


def record_type(**fields: Any) -> np.dtype[np.void]:
    """Lay out fields, each a dtype or a `(dtype, shape)`, with the large ones on cache lines."""
    formats = [np.dtype(field) for field in fields.values()]
    offsets, end = [], 0
    for field in formats:
        start = end + -end % min(_CACHE_LINE, 1 << (field.itemsize - 1).bit_length())
        offsets.append(start)
        end = start + field.itemsize
    size = end + -end % _CACHE_LINE
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    )


def new_records(dtype: np.dtype[np.void], count: int = 1) -> NDArray[np.void]:
    """Allocate zeroed records that start on a cache line."""
    memory = np.zeros(dtype.itemsize * count + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + dtype.itemsize * count].view(dtype)


def copy_records(records: NDArray[np.void]) -> NDArray[np.void]:
    copy = new_records(records.dtype, len(records))
    copy.view(np.uint8)[:] = records.view(np.uint8)
    return copy
