"""Between the kernels' tokens and the parts of a tile's bytes."""

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy import rans
from kohodec.errors import FormatError
from kohodec.native.jit import kernel

_LENGTH_BYTES = 4


def stream_of(tokens: NDArray[np.uint32], count: int) -> bytes:
    out = np.empty(2 * count + 16, np.uint8)
    return out[_finish(tokens, count, out) :].tobytes()


@kernel
def _finish(tokens: NDArray[np.uint32], count: int, out: NDArray[np.uint8]) -> int:
    return rans.finish_writing(rans.Writer(tokens, count), out)


def as_array(data: bytes) -> NDArray[np.uint8]:
    """View a stream as an array that is always read-only, so that one kernel serves all."""
    return np.frombuffer(bytes(data), np.uint8)


def with_length(part: bytes) -> bytes:
    return len(part).to_bytes(_LENGTH_BYTES, "little") + part


def split_part(data: bytes) -> tuple[bytes, bytes]:
    """Return the part that `with_length` made, and what follows it."""
    end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")
    require(end <= len(data))
    return data[_LENGTH_BYTES:end], data[end:]


def require(intact: bool) -> None:
    if not intact:
        raise FormatError("a tile is damaged: its data does not fit its size")
