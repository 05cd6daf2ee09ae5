"""The few plain bytes in front of each stream of a tile."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.errors import FormatError
from kohodec.mixture.steps import MAX_STEP, MIN_STEP

# BT.601 luma, red difference and blue difference, scaled so that their steps suit the eye.
VIDEO_MATRIX = (37, 65, 0, 37, -33, -15, 37, 0, 75)

_HEAD = struct.Struct("<Hb")
_MATRIX = struct.Struct("9b")
_VISUAL, _OWN_MATRIX = 1 << 14, 1 << 15
_BYTE = np.dtype(np.uint8)


class Preamble(NamedTuple):
    step: int  # In the planes' units.
    visual: bool  # Whether steps vary by area and by axis.
    shift: int
    matrix: tuple[int, ...]  # From planes to red, green and blue, by rows. One band ignores it.

    @property
    def strength(self) -> int:
        """Of the seams of a tile that starts so: the step in sixteenths of the picture's unit."""
        return self.step << 7 >> self.shift + 3

    def pack(self) -> bytes:
        own = self.matrix != VIDEO_MATRIX
        word = self.step | self.visual * _VISUAL | own * _OWN_MATRIX
        return _HEAD.pack(word, self.shift) + (_MATRIX.pack(*self.matrix) if own else b"")


def split_group(data: bytes) -> tuple[Preamble, NDArray[np.uint8]]:
    """Return the preamble at the start of `data`, and the stream behind it."""
    matrix: tuple[int, ...] = VIDEO_MATRIX
    try:
        (word, shift), length = _HEAD.unpack_from(data), _HEAD.size
        if word & _OWN_MATRIX:
            matrix, length = _MATRIX.unpack_from(data, length), length + _MATRIX.size
    except struct.error:
        raise FormatError("a tile is cut short") from None
    if word & MAX_STEP < MIN_STEP:
        raise FormatError("a tile is damaged")
    preamble = Preamble(word & MAX_STEP, word & _VISUAL > 0, shift, matrix)
    return preamble, np.frombuffer(data, _BYTE, -1, length)
