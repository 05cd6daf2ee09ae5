"""The few plain bytes in front of each stream of a tile."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.errors import FormatError
from kohodec.mixture.steps import MAX_STEP, MIN_STEP

# BT.601 luma, red and blue difference, scaled so that their steps are 1, 0.9 and 1.4 of an
# orthonormal plane's. Rows are red, green and blue.
VIDEO_MATRIX = np.array([[37, 47, 0], [37, -24, -18], [37, 0, 92]], np.int8)
VIDEO_MATRIX.flags.writeable = False

_HEAD = struct.Struct("<Hb")
_STEP_VARIES, _OWN_MATRIX = 1 << 14, 1 << 15
_SHIFTS = range(-3, 13)


class Preamble(NamedTuple):
    step: int  # In the planes' units.
    step_varies: bool
    shift: int
    matrix: NDArray[np.int8]  # From planes to bands. One band ignores it.

    def pack(self) -> bytes:
        own = self.matrix is not VIDEO_MATRIX
        head = _HEAD.pack(
            self.step | self.step_varies * _STEP_VARIES | own * _OWN_MATRIX, self.shift
        )
        return head + self.matrix.tobytes() if own else head


def read_preamble(data: bytes | memoryview) -> tuple[Preamble, int]:
    """Return the preamble at the start of `data`, and its length."""
    if len(data) < _HEAD.size:
        raise FormatError("a tile is cut short")
    word, shift = _HEAD.unpack_from(data)
    length = _HEAD.size + (VIDEO_MATRIX.size if word & _OWN_MATRIX else 0)
    if len(data) < length or word & MAX_STEP < MIN_STEP or shift not in _SHIFTS:
        raise FormatError("a tile is damaged")
    matrix = VIDEO_MATRIX
    if word & _OWN_MATRIX:
        matrix = np.frombuffer(bytes(data[_HEAD.size : length]), np.int8).reshape(3, 3)
    return Preamble(word & MAX_STEP, bool(word & _STEP_VARIES), shift, matrix), length
