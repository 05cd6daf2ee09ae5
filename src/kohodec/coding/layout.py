"""A page's description: its tiles, and the layers of codes that make up its samples."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kohodec.coding.grid import Box, cut, fewest_parts, units
from kohodec.coding.mappings import (
    MAPPINGS,
    Mapping,
    Overlay,
    Whole,
    code_type,
    copy_samples,
    digit_peaks,
    join_digits,
    limits_of,
)
from kohodec.container.fields import Fields, damaged, pack_numbers

_MOST_LAYERS = 4
_REMEMBERED_BYTES = 64


class Layer(NamedTuple):
    """Neighbouring bands that share a mapping."""

    first_band: int
    bands: int
    mapping: Mapping

    def part(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[..., self.first_band : self.first_band + self.bands]


class Plane(NamedTuple):
    """One digit of a layer's codes: what the tile coders see as a canvas."""

    bands: int
    peak: int
    dtype: np.dtype


class Layout:
    """The tiles of a stored page come box by box, and within a box plane by plane."""

    def __init__(
        self, shape: tuple[int, ...], dtype: np.dtype, rows: int, columns: int, layers: list[Layer]
    ) -> None:
        self.shape, self.dtype = shape, dtype  # The shape is always (height, width, bands).
        self.rows, self.columns, self.layers = rows, columns, layers
        self.whole = Box(0, 0, *shape[:2])
        self.boxes = cut(shape[0], shape[1], rows, columns)
        self.planes = [
            Plane(layer.bands, peak, code_type(peak))
            for layer in layers
            for peak in digit_peaks(layer.mapping.top)
        ]
        mapping = layers[0].mapping
        #: Whether the one plane is the samples as they stand.
        self.is_direct = (
            len(layers) == 1
            and isinstance(mapping, Whole)
            and mapping.is_identity
            and self.planes[0].dtype == dtype
        )

    def pack(self) -> bytes:
        parts = [pack_numbers(self.rows, self.columns)]
        if self.is_direct and self.planes[0].peak == limits_of(self.dtype)[1]:
            return parts[0]
        for _, bands, mapping in self.layers:
            parts += pack_numbers(bands << 3 | mapping.NUMBER), mapping.pack()
        return b"".join(parts)

    def paint(self, canvases: Sequence[np.ndarray], pixels: np.ndarray) -> None:
        """Fill `pixels` with the samples that the planes' canvases, of the same size, stand for."""
        digits = iter(canvases)
        for layer in self.layers:
            mapping, part = layer.mapping, layer.part(pixels)
            codes = join_digits([next(digits) for _ in digit_peaks(mapping.top)], mapping.top)
            if isinstance(mapping, Overlay):
                np.copyto(part, mapping.to_samples(codes, self.dtype), where=codes > 0)
            else:
                copy_samples(mapping.to_samples(codes, self.dtype), part)


def parse_layout(data: bytes, shape: tuple[int, ...], dtype: np.dtype, tiles: int) -> Layout:
    """Return the layout of a page of `(height, width, bands)` whose index lists `tiles` tiles."""
    parse = _parse_short if len(data) < _REMEMBERED_BYTES and tiles < 256 else _parse
    return parse(data, shape, dtype, tiles)


def _parse(data: bytes, shape: tuple[int, ...], dtype: np.dtype, tiles: int) -> Layout:
    fields = Fields(data)
    rows, columns = (
        fields.within(fewest_parts(side), units(side), "a count of tiles") for side in shape[:2]
    )
    layers: list[Layer] = []
    if not fields.remain() and dtype.kind == "u":
        layers.append(Layer(0, shape[2], Whole(limits_of(dtype)[1])))
    while fields.remain() and len(layers) < _MOST_LAYERS:
        layers.append(_parse_layer(fields, dtype, layers[-1] if layers else None))
    if fields.remain() or not layers or layers[-1].first_band + layers[-1].bands != shape[2]:
        raise damaged("a page's layers do not cover its bands")
    if rows * columns * sum(len(digit_peaks(layer.mapping.top)) for layer in layers) != tiles:
        raise damaged("a page has the wrong number of tiles")
    return Layout(shape, dtype, rows, columns, layers)


_parse_short = functools.lru_cache(256)(_parse)


def _parse_layer(fields: Fields, dtype: np.dtype, before: Layer | None) -> Layer:
    bands, kind = divmod(fields.number(), 8)
    if bands == 0 or kind >= len(MAPPINGS):
        raise damaged("a page has a layer of no known kind")
    mapping = MAPPINGS[kind].parse(fields, dtype)
    if not isinstance(mapping, Overlay):
        return Layer(before.first_band + before.bands if before else 0, bands, mapping)
    if before is None or bands != before.bands:
        raise damaged("a page has an overlay with nothing under it")
    return Layer(before.first_band, bands, mapping)
