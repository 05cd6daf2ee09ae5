"""Chooses the layers of a page: which bands go together, and how their samples become codes."""

import math
from typing import NamedTuple

import numpy as np

from kohodec.coding.lattice import RealLattice, whole_lattice
from kohodec.coding.layout import Layer
from kohodec.coding.mappings import DIGIT_TOP, Bits, Mapping, Overlay, Real, Table, Whole
from kohodec.coding.survey import distinct_keys, strips, value_range

# A table of values pays for itself if each entry serves this many samples.
_SAMPLES_PER_ENTRY = 16


class Source(NamedTuple):
    """A layer, with the `(height, width, bands)` samples from which its codes are made."""

    layer: Layer
    samples: np.ndarray

    def remapped(self, mapping: Mapping) -> "Source":
        return Source(self.layer._replace(mapping=mapping), self.samples)


def _source(samples: np.ndarray, mapping: Mapping, first_band: int = 0) -> Source:
    return Source(Layer(first_band, samples.shape[2], mapping), samples)


def exact_layer(samples: np.ndarray, first_band: int = 0) -> Source:
    if samples.dtype.kind != "f":
        return _source(samples, whole_lattice(samples, 1, None), first_band)
    keys = distinct_keys(samples, min(samples.size // _SAMPLES_PER_ENTRY, DIGIT_TOP))
    return _source(samples, Bits.of(samples.dtype) if keys is None else Table(keys), first_band)


def rounded_layers(
    samples: np.ndarray, max_error: float, fill: float | None
) -> list[Source] | None:
    """Return the layers of samples rounded by up to `max_error`, or None if that changes none."""
    if samples.dtype.kind != "f":
        mapping = whole_lattice(samples, 2 * math.floor(max_error) + 1, fill)
        return [_source(samples, mapping)] if mapping.step > 1 else None
    lattice = RealLattice(samples.dtype, max_error, fill)
    if lattice.is_exact:
        return None
    rounded = lattice.round(samples)
    most = min(rounded.size // _SAMPLES_PER_ENTRY + 4, DIGIT_TOP)
    apart = distinct_keys(rounded, most, lattice.is_apart)
    if apart is None:
        return [exact_layer(rounded)]
    parts = (rounded[rows] for rows in strips(rounded.shape))
    if len(apart):
        parts = (np.where(lattice.is_apart(part), np.nan, part) for part in parts)
    first, last = (round(value / lattice.step) for value in value_range(parts))
    return _with_overlay(rounded, Real(max(last - first, 1), first, lattice.step), apart)


def lossy_mapping(dtype: np.dtype, low: float, high: float) -> Whole | Real | None:
    """Return the mapping that spreads the range in use over a canvas, if one can."""
    if dtype.kind != "f":
        return Whole(int(high - low), int(low)) if low < high else None
    step = (high - low) / DIGIT_TOP
    return Real(DIGIT_TOP, 0, step, low) if np.finfo(np.float64).tiny < step < math.inf else None


def fine_mapping(dtype: np.dtype, low: float, span: float, step: float) -> Real | None:
    """Return the mapping that rounds to any step, or None if the type is no finer than that."""
    if dtype.kind == "f":
        finest = max(span * float(np.finfo(dtype).eps), float(np.finfo(np.float64).tiny))
    else:
        finest = 1
    return Real(max(round(span / step), 1), 0, step, low) if step > finest else None


def lossy_layers(samples: np.ndarray, mapping: Whole | Real) -> list[Source] | None:
    """Return a layer to code with loss and any overlay, or None if no table holds all its NaNs."""
    if samples.dtype.kind != "f":
        return [_source(samples, mapping)]
    apart = distinct_keys(samples, DIGIT_TOP, lambda strip: ~np.isfinite(strip))
    return None if apart is None else _with_overlay(samples, mapping, apart)


def _with_overlay(samples: np.ndarray, mapping: Mapping, apart: np.ndarray) -> list[Source]:
    return [_source(samples, mapping)] + [_source(samples, Overlay(apart))] * bool(len(apart))


def without_hidden(page: np.ndarray) -> np.ndarray:
    """Return a page of integers with zeros under full transparency, unless one colour is there."""
    clear = page[..., -1:] == 0
    if page.dtype.kind == "f" or not clear.any():  # A NaN must stay, even if hidden.
        return page
    first = page[np.unravel_index(clear.argmax(), clear.shape[:2])]
    if not any(
        (clear[..., 0] & (page[..., band] != first[band])).any() for band in range(len(first))
    ):
        return page
    shown = page.copy()
    for band in range(len(first) - 1):
        np.copyto(shown[..., band], 0, where=clear[..., 0])
    return shown
