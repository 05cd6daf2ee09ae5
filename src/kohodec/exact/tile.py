"""Codes one tile exactly, with whichever tool suits it."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.errors import InputError
from kohodec.exact import levels, predictive
from kohodec.exact.predictive import Planes
from kohodec.exact.streams import require

Box = tuple[int, int, int, int]


class Tool(IntEnum):
    """A tile's first byte."""

    STORED = 0
    FLAT = 1
    PREDICTIVE = 2
    RANKS = 3


# Each band is predicted from those before it: colour from green, and all from alpha.
_BAND_ORDERS = {2: (1, 0), 3: (1, 0, 2), 4: (3, 1, 0, 2)}


def encode_tile(canvas: NDArray[Any], box: Box, peak: int, effort: int) -> bytes:
    """Code the samples of `canvas` in `box`, which are in `0..peak`."""
    planes = np.array(_bands(canvas, box), np.uint16)
    counts = levels.count_values(planes, peak)
    if counts[-1]:
        raise InputError(f"a sample is above the peak of {peak}")
    used = np.flatnonzero(counts)
    if used.size <= len(planes) and (planes == planes[:, :1, :1]).all():
        return bytes([Tool.FLAT]) + planes[:, 0, 0].astype(_stored_type(peak)).tobytes()
    if levels.ranks_pay(used, counts):
        data = bytes([Tool.RANKS]) + levels.write_levels(used, peak)
        data += _encode_planes(levels.to_ranks(planes, used), used.size - 1, effort)
    else:
        data = _encode_planes(planes, peak, effort)
    if len(data) > planes.size * _stored_type(peak).itemsize:
        return bytes([Tool.STORED]) + planes.astype(_stored_type(peak)).tobytes()
    return data


def decode_tile(data: bytes, canvas: NDArray[Any], box: Box, peak: int) -> None:
    """Fill `box` of `canvas` with samples in `0..peak`, or raise `FormatError`."""
    require(len(data) > 0)
    bands = _bands(canvas, box)
    shape = (len(bands), *bands[0].shape)
    if data[0] == Tool.STORED:
        planes = _stored_samples(data[1:], shape, peak)
    elif data[0] == Tool.FLAT:
        planes = _stored_samples(data[1:], (len(bands), 1, 1), peak)
    elif data[0] == Tool.RANKS:
        used, rest = levels.read_levels(data[1:], peak)
        planes = used.take(_decode_planes(rest, shape, used.size - 1))
    else:
        planes = _decode_planes(data, shape, peak)
    for band, plane in zip(bands, planes, strict=True):
        band[...] = plane


def _bands(canvas: NDArray[Any], box: Box) -> list[NDArray[Any]]:
    """Return views of the tile's bands, in the order of coding."""
    top, left, height, width = box
    pixels = canvas[top : top + height, left : left + width]
    count = pixels.shape[2]
    return [pixels[..., band] for band in _BAND_ORDERS.get(count, range(count))]


def _stored_type(peak: int) -> np.dtype[Any]:
    return np.dtype("u1" if peak < 256 else "<u2")


def _stored_samples(data: bytes, shape: tuple[int, ...], peak: int) -> NDArray[Any]:
    require(len(data) == np.prod(shape) * _stored_type(peak).itemsize)
    samples = np.frombuffer(data, _stored_type(peak)).reshape(shape)
    require(int(samples.max()) <= peak)
    return samples


def _encode_planes(planes: Planes, peak: int, effort: int) -> bytes:
    return bytes([Tool.PREDICTIVE]) + predictive.encode(planes, peak, np.ones_like(planes[0]))


def _decode_planes(data: bytes, shape: tuple[int, ...], peak: int) -> Planes:
    require(len(data) > 0 and data[0] == Tool.PREDICTIVE)
    planes = np.empty(shape, np.uint16)
    predictive.decode(data[1:], planes, peak, np.ones_like(planes[0]))
    return planes
