"""The bytes of a classic page: a header, and then sections. See docs/format/classic.md."""

import struct
from typing import NamedTuple

import numpy as np

from kohodec.classic import sections
from kohodec.classic.blocks import block_grid
from kohodec.classic.hidden import Hidden
from kohodec.classic.lookup import MOST_VALUE, RUN, Lookup, rows_of
from kohodec.classic.sections import Section, pack, unpack
from kohodec.classic.settings import (
    METHODS,
    MOST_BLOCK,
    MOST_HIDDEN_NEURONS,
    MOST_TABLE_NEURONS,
    TABLE_METHODS,
    Classic,
)
from kohodec.classic.table import Table
from kohodec.errors import FormatError

_HEADER = struct.Struct("<BBBHHI")
_SPREAD, _AS_PUBLISHED = 1, 2
_WEIGHT_BIAS = 1 << 15


class Header(NamedTuple):
    method_number: int
    flags: int
    block: int
    neurons: int
    dead_neurons: int  # Trained, but of no use, and so left out.
    seed: int

    @property
    def method(self) -> str:
        return METHODS[self.method_number]

    @property
    def spread(self) -> bool:
        return bool(self.flags & _SPREAD)

    @property
    def as_published(self) -> bool:
        return bool(self.flags & _AS_PUBLISHED)

    def section_names(self) -> list[str]:
        if self.method not in TABLE_METHODS:
            return ["weights"] * 3 + ["activations"] * self.neurons
        has_gains = self.method == "unit" and not self.as_published
        return ["table", "indices"] + ["gains"] * has_gains + ["spreads"] * self.spread

    def is_valid(self) -> bool:
        if self.method_number >= len(METHODS) or not 1 <= self.block <= MOST_BLOCK:
            return False
        if self.method not in TABLE_METHODS:
            return self.flags == 0 and self.neurons <= min(self.block**2, MOST_HIDDEN_NEURONS)
        known = _SPREAD | _AS_PUBLISHED * (self.method == "unit")
        return not self.flags & ~known and 1 <= self.neurons <= MOST_TABLE_NEURONS


def _header(classic: Classic, neurons: int, trained: int) -> bytes:
    flags = _SPREAD * bool(classic.spread) | _AS_PUBLISHED * bool(classic.as_published)
    method = METHODS.index(classic.name)
    return _HEADER.pack(method, flags, classic.block, neurons, trained - neurons, classic.seed)


def write_table(table: Table, classic: Classic, shape: tuple[int, ...]) -> bytes:
    code, block = table.without_dead_neurons().in_integers(), table.block
    rows = rows_of(code.table, block)
    parts = [_header(classic, len(rows), len(table.weights)), pack(rows, block), pack(code.winners)]
    if code.gains.size:
        parts.append(pack(code.gains, block_grid(shape, block)[2]))
    if code.spreads.size:
        parts.append(pack(rows_of(code.spreads, block), block))
    return b"".join(parts)


def write_hidden(code: Hidden, classic: Classic, shape: tuple[int, ...]) -> bytes:
    columns = block_grid(shape, code.block)[2]
    parts = [
        _header(classic, len(code.weights), classic.neuron_count),
        pack(code.weights.astype(np.int32) + _WEIGHT_BIAS, code.block),
        pack(code.offsets, code.block),
        pack(code.zeros),
        *(pack(activations, columns) for activations in code.activations),
    ]
    return b"".join(parts)


def open_payload(data: bytes) -> tuple[Header, list[Section]]:
    """Check the header and find the sections, without decoding them."""
    view = memoryview(data)
    header = Header._make(_HEADER.unpack_from(view)) if len(view) >= _HEADER.size else None
    if header is None or not header.is_valid():
        raise FormatError("the file is damaged: its classic header is not valid")
    return header, sections.split(view[_HEADER.size :], len(header.section_names()))


def read(data: bytes, shape: tuple[int, ...]) -> Lookup | Hidden:
    """Return a payload's contents, checked so that the decoders can trust them."""
    header, parts = open_payload(data)
    planes, rows, columns = block_grid(shape, header.block)
    blocks = planes * rows * columns
    if planes not in (1, 3) or blocks == 0:
        raise FormatError("the file is damaged: a classic page must be grey or RGB")
    reader = _read_table if header.method in TABLE_METHODS else _read_hidden
    return reader(header, parts, blocks, columns)


def _read_table(header: Header, parts: list[Section], blocks: int, columns: int) -> Lookup:
    if header.neurons > blocks:
        raise FormatError("the file is damaged: it has more neurons than blocks")
    block, values = header.block, header.neurons * header.block**2
    table = unpack(parts[0], values, MOST_VALUE, block, RUN)
    code = Lookup(block, table, unpack(parts[1], blocks, header.neurons - 1))
    for name, part in zip(header.section_names()[2:], parts[2:], strict=True):
        if name == "gains":
            code = code._replace(gains=unpack(part, blocks, 255, columns))
        else:
            spreads = unpack(part, values, MOST_VALUE, block, RUN)
            code = code._replace(spreads=spreads, seed=header.seed)
    return code


def _read_hidden(header: Header, parts: list[Section], blocks: int, columns: int) -> Hidden:
    block, neurons = header.block, header.neurons
    weights = unpack(parts[0], neurons * block**2, 0xFFFF, block).reshape(neurons, block**2)
    activations = np.empty((neurons, blocks), np.uint8)
    for row, part in zip(activations, parts[3:], strict=True):
        row[:] = unpack(part, blocks, 255, columns)
    return Hidden(
        block,
        (weights - _WEIGHT_BIAS).view(np.int16),
        unpack(parts[1], block**2, 0xFFFF, block),
        unpack(parts[2], neurons, 255).astype(np.uint8),
        activations,
    )
