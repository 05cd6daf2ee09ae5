"""Codes one tile exactly, with whichever tool suits it."""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.errors import InputError
from kohodec.exact import levels, patterns, predictive, survey
from kohodec.exact import sheet as sheets
from kohodec.exact.glance import glance
from kohodec.exact.layers import no_blocks, read_blocks, write_blocks
from kohodec.exact.sheet import Planes
from kohodec.exact.streams import require, split_part, with_length

Box = tuple[int, int, int, int]


class Tool(IntEnum):
    """A tile's first byte."""

    STORED = 0
    FLAT = 1
    PREDICTIVE = 2
    PATTERNS = 3
    LAYERS = 4
    RANKS = 5


class _Effort(NamedTuple):
    least_flat: float  # A tile this flat is worth the pattern coder, though it looks recorded.
    sure_bits: float  # Patterns at fewer bits for a sample win without a contest.
    tries_all: bool  # Whether the pattern coder is also tried on blocks that look recorded.


_EFFORTS = {
    1: _Effort(0.9, 2, False),
    2: _Effort(0.9, 1, False),
    3: _Effort(0.85, 0.3, False),
    4: _Effort(0.4, 0, True),
    5: _Effort(0, 0, True),
}
_FEW_LEVELS = 4


# Each band is predicted from those before it: colour from green, and all from alpha.
_BAND_ORDERS = {2: (1, 0), 3: (1, 0, 2), 4: (3, 1, 0, 2)}


def encode_tile(canvas: NDArray[Any], box: Box, peak: int, effort: int) -> bytes:
    """Code the samples of `canvas` in `box`, which are in `0..peak`."""
    planes = np.array(bands_of(window_of(canvas, box)), np.uint16)
    counts = levels.count_values(planes, peak)
    if counts[-1]:
        raise InputError(f"a sample is above the peak of {peak}")
    used = np.flatnonzero(counts)
    if used.size <= len(planes) and (planes == planes[:, :1, :1]).all():
        return bytes([Tool.FLAT]) + planes[:, 0, 0].astype(_stored_type(peak)).tobytes()
    if levels.ranks_pay(used, counts):
        head = bytes([Tool.RANKS]) + levels.write_levels(used, peak)
        streams = _tool_streams(levels.to_ranks(planes, used), used.size - 1, used.size, effort)
    else:
        head, streams = b"", _tool_streams(planes, peak, used.size, effort)
    data = head + min(streams, key=len)
    if len(data) > planes.size * _stored_type(peak).itemsize:
        return bytes([Tool.STORED]) + planes.astype(_stored_type(peak)).tobytes()
    return data


def decode_tile(data: bytes, canvas: NDArray[Any], box: Box, peak: int) -> None:
    """Fill `box` of `canvas` with samples in `0..peak`, or raise `FormatError`."""
    require(len(data) > 0)
    bands = bands_of(window_of(canvas, box))
    shape = (len(bands), *bands[0].shape)
    if data[0] == Tool.STORED:
        planes = _stored_samples(data[1:], shape, peak)
    elif data[0] == Tool.FLAT:
        planes = _stored_samples(data[1:], (len(bands), 1, 1), peak)
    elif data[0] == Tool.RANKS:
        used, rest = levels.read_levels(data[1:], peak, math.prod(shape))
        planes = used.take(_decode_planes(rest, shape, used.size - 1))
    else:
        planes = _decode_planes(data, shape, peak)
    for band, plane in zip(bands, planes, strict=True):
        band[...] = plane


def window_of(canvas: NDArray[Any], box: Box) -> NDArray[Any]:
    top, left, height, width = box
    return canvas[top : top + height, left : left + width]


def bands_of(pixels: NDArray[Any]) -> list[NDArray[Any]]:
    """Return views of the bands, in the order of coding."""
    count = pixels.shape[2]
    return [pixels[..., band] for band in _BAND_ORDERS.get(count, range(count))]


def _stored_type(peak: int) -> np.dtype[Any]:
    return np.dtype("u1" if peak < 256 else "<u2")


def _stored_samples(data: bytes, shape: tuple[int, ...], peak: int) -> NDArray[Any]:
    require(len(data) == math.prod(shape) * _stored_type(peak).itemsize)
    samples = np.frombuffer(data, _stored_type(peak)).reshape(shape)
    require(int(samples.max()) <= peak)
    return samples


def _tool_streams(planes: Planes, peak: int, levels_used: int, effort: int) -> Iterator[bytes]:
    """Code the planes with each tool that may win."""
    row = _EFFORTS[effort]
    if sheets.fits(len(planes), peak):
        look = glance(planes.transpose(1, 2, 0))
        if look.is_drawn or look.flat >= row.least_flat or levels_used <= _FEW_LEVELS:
            for head, stream in _pattern_streams(planes, peak, row):
                yield head + stream
                if 8 * len(stream) < row.sure_bits * planes.size:
                    return
    yield bytes([Tool.PREDICTIVE]) + predictive.encode(planes, peak, np.ones_like(planes[0]))


def _pattern_streams(planes: Planes, peak: int, row: _Effort) -> Iterator[tuple[bytes, bytes]]:
    """Yield what goes before the pattern coder's stream, and that stream."""
    sheet = sheets.sheet_of(planes, peak)
    recorded = survey.recorded_blocks(survey.new_patterns(sheet))
    is_mixed = survey.is_mixed(recorded)
    if (row.tries_all or not is_mixed) and (draft := patterns.draft(sheet, no_blocks(sheet))):
        yield bytes([Tool.PATTERNS]), draft.stream()
    if is_mixed and not recorded.all() and (draft := patterns.draft(sheet, recorded)):
        base = predictive.encode(planes, peak, _wanted(recorded, planes))
        yield bytes([Tool.LAYERS]) + write_blocks(recorded) + with_length(base), draft.stream()


def _wanted(blocks: sheets.Blocks, planes: Planes) -> Planes:
    return np.array(sheets.pixels_of(blocks, *planes.shape[1:]), np.uint16, order="C")


def _decode_planes(data: bytes, shape: tuple[int, ...], peak: int) -> Planes:
    require(len(data) > 0)
    tool, data = data[0], data[1:]
    planes = np.empty(shape, np.uint16)
    if tool == Tool.PREDICTIVE:
        predictive.decode(data, planes, peak, np.ones_like(planes[0]))
        return planes
    require(tool in (Tool.PATTERNS, Tool.LAYERS) and sheets.fits(len(planes), peak))
    if tool == Tool.LAYERS:
        given, data = read_blocks(data, sheets.grid_of(*shape[1:]))
        base, data = split_part(data)
        predictive.decode(base, planes, peak, _wanted(given, planes))
        sheet = sheets.sheet_of(planes, peak)
    else:
        sheet = sheets.blank_sheet(shape, peak)
        given = no_blocks(sheet)
    patterns.decode(data, sheet, given)
    return sheet.planes(peak)
