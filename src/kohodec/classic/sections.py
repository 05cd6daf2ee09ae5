"""Arrays of 8-bit or 16-bit numbers, entropy-coded by Zstandard."""

import struct
from typing import NamedTuple

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from kohodec.errors import FormatError
from kohodec.native.bits import as_int
from kohodec.native.jit import kernel

_HEAD = struct.Struct("<IBB")  # The frame's length, bytes to a value, and whether predicted.
_BIAS = 128  # Added to each residual, so that a small negative one has a high byte of 0.
_SLOW_LEVEL, _QUICK_LEVEL = 19, 7
_MOST_SLOW_BYTES = 1 << 18


class Section(NamedTuple):
    frame: memoryview
    value_bytes: int
    is_predicted: bool

    @property
    def size(self) -> int:
        return _HEAD.size + len(self.frame)


def pack(values: NDArray[np.generic], width: int = 0) -> bytes:
    """Code values. Given the `width` of their rows, predict them from neighbours if that pays."""
    flat = values.ravel().astype(np.uint16)
    value_bytes = 1 if flat.max(initial=0) < 256 else 2
    forms = {False: flat}
    if width:
        residuals = np.diff(flat, prepend=np.uint16(0))
        residuals[width:] = residuals[width:] - residuals[:-width]
        forms[True] = residuals + _BIAS
    level = _SLOW_LEVEL if flat.size * value_bytes <= _MOST_SLOW_BYTES else _QUICK_LEVEL
    sections = []
    for is_predicted, form in forms.items():
        byte_planes = np.concatenate([(form >> 8 * i).astype(np.uint8) for i in range(value_bytes)])
        frame = bytes(imagecodecs.zstd_encode(byte_planes.tobytes(), level=level))
        sections.append(_HEAD.pack(len(frame), value_bytes, is_predicted) + frame)
    return min(sections, key=len)


def split(data: memoryview, count: int) -> list[Section]:
    """Find the `count` sections that make up `data`."""
    sections: list[Section] = []
    end = 0
    while len(sections) < count and end + _HEAD.size <= len(data):
        length, value_bytes, is_predicted = _HEAD.unpack_from(data, end)
        if value_bytes not in (1, 2) or is_predicted > 1:
            break
        end += _HEAD.size + length
        sections.append(Section(data[end - length : end], value_bytes, bool(is_predicted)))
    if len(sections) != count or end != len(data):
        raise FormatError("the file is damaged: its sections do not add up to its length")
    return sections


@kernel
def _restore(planes: NDArray[np.uint8], width: int, values: NDArray[np.uint16]) -> int:
    """Join the byte planes, undo the prediction unless `width` is 0, and return the greatest."""
    low, high = planes[: values.size], planes[values.size :]
    for i in range(low.size):
        values[i] = low[i]
    for i in range(high.size):
        values[i] |= high[i] << 8
    if width:
        mask = 0xFFFF if high.size else 0xFF
        running = 0
        for i in range(values.size):
            running += as_int(values[i]) - _BIAS
            values[i] = running & mask
        below = values[width:]
        for i in range(below.size):
            below[i] = below[i] + values[i] & mask
    greatest = np.uint16(0)
    for i in range(values.size):
        greatest = max(greatest, values[i])
    return int(greatest)


def unpack(
    section: Section, count: int, most: int, width: int = 0, room: int = 0
) -> NDArray[np.uint16]:
    """Return `count` values of at most `most`, and then `room` zeros."""
    planes = np.empty(count * section.value_bytes, np.uint8)
    try:
        found = len(imagecodecs.zstd_decode(section.frame, out=planes))  # type: ignore[arg-type]
    except imagecodecs.ZstdError:
        found = -1
    if found != planes.size or (section.is_predicted and not width):
        raise FormatError("the file is damaged: a section does not fit the picture")
    values = np.zeros(count + room, np.uint16)
    if _restore(planes, width * section.is_predicted, values[:count]) > most:
        raise FormatError("the file is damaged: a section holds a number that is out of range")
    return values
