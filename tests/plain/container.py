"""A whole `.koh` file, from docs/format/container.md.

It checks the checksums and that the parts fit together, but not the limits on their sizes.
"""

import math
import struct
import zlib
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from classic import plain_classic

from plain import exact, graphics, mixture
from plain.notation import little, require

TYPES = ("uint8", "uint16", "int16", "bool", "float16", "float32", "float64")
EXACT, MIXTURE, CLASSIC, GRAPHIC = range(4)
WHOLE, REAL, BITS, TABLE, OVERLAY = range(5)


class Fields:
    def __init__(self, data):
        self.rest = data

    def take(self, count):
        require(count <= len(self.rest), "a field is whole")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def number(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def signed(self):
        n = self.number()
        return -(n + 1) // 2 if n % 2 else n // 2

    def real(self):
        return struct.unpack("<d", self.take(8))[0]

    def blob(self):
        return self.take(self.number())

    def since(self, earlier):
        """Return the bytes taken since `rest` was `earlier`."""
        return earlier[: len(earlier) - len(self.rest)]

    def checked(self, data, start=0):
        require(little(self.take(4)) == zlib.crc32(data, start), "a checksum holds")
        return data


def inflate(data):
    return zlib.decompress(data, wbits=-15)


class Series:
    def __init__(self, header):
        kind, self.alpha = divmod(header.number(), 2)
        self.dtype, axes = np.dtype(TYPES[kind]), header.blob().decode()
        self.shape = [header.number() for _ in axes]
        within = [axes.index("Y"), axes.index("X")] + [len(axes) - 1] * (axes[-1] in "CS")
        self.page_shape = (*(self.shape[axis] for axis in within), 1)[:3]
        self.stored_axes = [axis for axis in range(len(axes)) if axis not in within] + within
        self.pages = math.prod(self.shape) // math.prod(self.page_shape)

    def array_of(self, pages):
        stored = np.reshape(pages, [self.shape[axis] for axis in self.stored_axes])
        return stored.transpose(np.argsort(self.stored_axes))


class File:
    """Its `series`, its `sections` by role, owner and name, and its `pages`."""

    def __init__(self, data):
        file = Fields(data)
        require(file.take(5) == b"\x89KOH\x01", "the signature and the version")
        header = Fields(file.blob())
        file.checked(file.since(data))
        self.method, flags = divmod(header.number(), 16)
        self.network_hash = header.take(8).hex() if flags & 1 else None
        self.max_error = header.real() if flags & 4 else 0 if flags & 2 else None
        self.psnr = header.real() if flags & 8 else None
        self.series = [Series(header) for _ in range(header.number())]
        self.sections = {}
        while header.rest:
            role, owner, size, saving = (header.number() for _ in range(4))
            stored = file.checked(file.take(size - saving))
            self.sections[role, owner, header.blob().decode()] = (
                inflate(stored) if saving else stored
            )
        owners = [series for series in self.series for _ in range(series.pages)]
        parts = split_pages(file.rest, len(owners))
        self.pages = [Page(parts[number], number, series) for number, series in enumerate(owners)]

    def decode(self, network):
        """Return the array of each series."""
        require(self.network_hash in (None, network.hash), "the network is the one named")
        decode_page = Page.decode_classic if self.method else lambda page: page.decode(network)
        return [
            series.array_of([decode_page(page) for page in self.pages if page.series is series])
            for series in self.series
        ]


def split_pages(data, count):
    if count == 1:
        return [data]
    width = data[-1]
    start = len(data) - 1 - count * width
    ends = [little(data[at : at + width]) for at in range(start, len(data) - 1, width)]
    require(ends[-1] == start, "the last page ends where the table starts")
    return [data[begin:end] for begin, end in pairwise([0, *ends])]


class Page:
    def __init__(self, data, number, series):
        page, self.series, self.tiles = Fields(data), series, []
        index = Fields(page.blob())
        start = zlib.crc32(page.since(data), number % 2**32)
        self.description = index.blob()
        while index.rest:
            size, mode = divmod(index.number(), 4)
            self.tiles.append((mode, page.checked(page.take(size), start ^ len(self.tiles))))
        require(not page.rest, "the tiles fill the page")

    def decode_classic(self):
        [(mode, data)] = self.tiles
        require(mode == CLASSIC and not self.description, "a classic page is one classic tile")
        return plain_classic.decode(data, self.series.page_shape)

    def describe(self):
        """Return the boxes and the layers."""
        description, (height, width, bands) = Fields(self.description), self.series.page_shape
        rows, columns = cut(height, description.number()), cut(width, description.number())
        layers = []
        while description.rest:
            layers.append(read_layer(description, self.series.dtype))
        layers = layers or [Layer(bands, WHOLE, np.iinfo(self.series.dtype).max)]
        return list(product(rows, columns)), layers

    def decode(self, network):
        (boxes, layers), size = self.describe(), self.series.page_shape[:2]
        stacks = [
            [(np.zeros((*size, layer.bands), np.int64), peak) for peak in peaks(layer.top)]
            for layer in layers
        ]
        planes = [plane for stack in stacks for plane in stack]
        strengths = []
        for (box, (plane, peak)), (mode, data) in zip(
            product(boxes, planes), self.tiles, strict=True
        ):
            arguments = data, plane[box].shape, peak
            if mode == EXACT:
                plane[box] = exact.decode_tile(*arguments)
                continue
            require(plane is planes[0][0] and mode != CLASSIC, "a tile's mode fits its place")
            if mode == GRAPHIC:
                plane[box] = graphics.decode_tile(*arguments, network)
            else:
                plane[box], strength = mixture.decode_tile(*arguments, network)
                strengths.append((box, strength))
        mend_seams(planes[0][0], strengths)
        samples = []
        for layer, stack in zip(layers, stacks, strict=True):
            codes = sum(plane.astype(np.uint64) << 16 * i for i, (plane, _) in enumerate(stack))
            under = samples.pop() if layer.mapping == OVERLAY else None
            samples.append(layer.samples(codes, self.series.dtype, under))
        return np.dstack(samples)


def cut(side, parts):
    units = -(-side // 64)
    starts = [64 * (units * i // parts) for i in range(parts)]
    return [slice(start, end) for start, end in pairwise([*starts, side])]


def peaks(top):
    return [top] if top <= 65535 else [65535, *peaks(top >> 16)]


def mend_seams(plane, strengths):
    is_mixture = np.zeros(plane.shape[:2], bool)
    for box, _ in strengths:
        is_mixture[box] = True
    for (rows, columns), strength in strengths:
        if columns.start and is_mixture[rows.start, columns.start - 1]:
            mixture.mend_left_seam(plane[rows], columns.start, strength)
    for (rows, columns), strength in strengths:
        if rows.start and is_mixture[rows.start - 1, columns.start]:
            mixture.mend_top_seam(plane[:, columns], rows.start, strength)


class Layer(NamedTuple):
    bands: int
    mapping: int
    top: int
    step: float = 1
    origin: float = 0
    first: int = 0
    keys: np.ndarray | None = None

    def samples(self, codes, dtype, under):
        if self.mapping in (WHOLE, REAL):
            # Binary64 holds every value of a `whole` layer exactly.
            with np.errstate(over="ignore"):
                values = (self.first + codes.astype(np.int64)) * float(self.step) + self.origin
            if dtype.kind == "f":
                largest = float(np.finfo(dtype).max)
                return np.clip(values, -largest, largest).astype(dtype)
            ends = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
            return np.rint(np.clip(values, *ends)).astype(dtype)
        if self.mapping == BITS:
            return floats_of(codes, dtype)
        listed, codes = floats_of(self.keys, dtype), codes.astype(np.int64)
        if self.mapping == TABLE:
            return listed[np.minimum(codes, len(listed) - 1)]
        return np.where(codes == 0, under, listed[np.minimum(codes, len(listed)) - 1])


def read_layer(fields, dtype):
    bands, mapping = divmod(fields.number(), 8)
    if mapping == WHOLE:
        return Layer(bands, WHOLE, fields.number(), fields.number(), fields.signed())
    if mapping == REAL:
        top, first, step, origin = fields.number(), fields.signed(), fields.real(), fields.real()
        return Layer(bands, REAL, top, step, origin, first)
    if mapping == BITS:
        return Layer(bands, BITS, 256**dtype.itemsize - 1)
    require(mapping in (TABLE, OVERLAY), "a mapping is known")
    count, gaps = fields.number(), np.frombuffer(inflate(fields.blob()), f"<u{dtype.itemsize}")
    require(len(gaps) == count, "a list has all its keys")
    top = max(count - 1, 1) if mapping == TABLE else count
    return Layer(bands, mapping, top, keys=np.cumsum(gaps, dtype=gaps.dtype))


def floats_of(keys, dtype):
    keys, sign = keys.astype(f"u{dtype.itemsize}"), 1 << 8 * dtype.itemsize - 1
    return np.where(keys >= sign, keys ^ sign, ~keys).view(dtype)
