"""Codes photos and measurements exactly: predicts each sample, and codes what that misses."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy import rans
from kohodec.exact import neurons, residuals, wavefront
from kohodec.exact.memory import aligned_empty
from kohodec.exact.sheet import Planes
from kohodec.exact.streams import as_array, require, stream_of
from kohodec.exact.wavefront import LANES, NORTH_EAST, STEP, WEST, at, band_start
from kohodec.native import simd
from kohodec.native.jit import inline, kernel


class _Model(NamedTuple):
    front: NDArray[np.int32]
    last_rows: NDArray[np.int32]
    weights: NDArray[np.int32]
    tables: NDArray[Any]
    memory: NDArray[Any]
    lanes: NDArray[Any]


def encode(planes: Planes, peak: int, wanted: Planes) -> bytes:
    """Code the pixels of `(bands, height, width)` samples where `wanted` is not 0."""
    tokens = np.empty(2 * planes.size, np.uint32)
    return stream_of(tokens, _write(tokens, _new_model(planes), planes, wanted, peak))


def decode(data: bytes, planes: Planes, peak: int, wanted: Planes) -> None:
    """Fill `planes`. Pixels that are not wanted get some value in `0..peak`."""
    require(_read(as_array(data), _new_model(planes), planes, wanted, peak))


def _new_model(planes: Planes) -> tuple[Any, ...]:
    """Return the fields of a `_Model`. Numba takes a plain tuple far faster than a named one."""
    bands, _, width = planes.shape
    return (
        *wavefront.new_front(bands, width),
        neurons.first_weights(bands),
        residuals.new_tables(min(bands, neurons.KINDS)),
        aligned_empty((1,), neurons.MEMORY),
        aligned_empty((1,), residuals.LANE_VALUES),
    )


@kernel
def _write(tokens: NDArray[Any], model: Any, planes: Planes, wanted: Planes, peak: int) -> int:
    return _code_planes(rans.start_writing(tokens), _Model(*model), planes, wanted, peak).filled


@kernel
def _read(data: NDArray[Any], model: Any, planes: Planes, wanted: Planes, peak: int) -> bool:
    reader = _code_planes(rans.start_reading(data), _Model(*model), planes, wanted, peak)
    return rans.read_to_end(reader)


@inline
def _code_planes(
    coder: rans.Coder, model: _Model, planes: Planes, wanted: Planes, peak: int
) -> rans.Coder:
    front = model.front
    for top in range(0, planes.shape[1], LANES):
        wavefront.set_flags(wanted[top : top + LANES], front)
        for band in range(planes.shape[0]):
            start, rows = band_start(front, band), planes[band][top : top + LANES]
            wavefront.open_strip(model.last_rows[band], front, start)
            if rans.is_writing(coder):
                wavefront.skew(rows, front, start)
            coder = _code_strip(coder, model, band, peak)
            if not rans.is_writing(coder):
                wavefront.unskew(front, start, rows)
            wavefront.close_strip(front, start, model.last_rows[band])
    return coder


@inline
def _code_strip(coder: rans.Coder, model: _Model, band: int, peak: int) -> rans.Coder:
    front, memory, weights = model.front, model.memory[0], model.weights[band]
    tables = model.tables[min(band, neurons.KINDS - 1)]
    size, flags = wavefront.plane_size(front), wavefront.flags_start(front)
    own, before = band_start(front, band), band_start(front, band - 1)
    two_before = band_start(front, band - 2)
    neurons.start_band(memory, front, band)
    for step in range(wavefront.FIRST_STEP * STEP, size, STEP):
        places = neurons.Places(own + step, before + step, two_before + step, size)
        # A sample that is not coded extends a coded one: from its left, or else from above.
        ends_run = at(front, flags + step + WEST) != 0
        west, north_east = at(front, places.own + WEST), at(front, places.own + NORTH_EAST)
        samples = simd.select(ends_run, west, north_east)
        coded = at(front, flags + step) != 0
        if simd.mask_bits(coded):
            forecast = neurons.predict(memory, weights, front, places, peak)
            coder, found = residuals.code_samples(
                coder, tables, model.lanes[0], front, places, forecast, simd.mask_bits(coded), peak
            )
            samples = simd.select(coded, found, samples)
            misses = neurons.learn(memory, weights, forecast, samples, coded, peak)
            simd.store(front, places.own + size, misses)
        simd.store(front, places.own, samples)
    return coder
