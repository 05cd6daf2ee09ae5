"""Each vector operation against NumPy."""

import numpy as np
import pytest

from kohodec.native import bits, simd
from kohodec.native.jit import kernel
from kohodec.native.records import copy_records, new_records, record_type

EXTREMES = [-32768, -32768, 32767, -1, 0]


@pytest.fixture
def operands():
    values = np.random.default_rng(0).integers(-32768, 32768, (2, 32), np.int16)
    values[:, :5] = EXTREMES
    return values


@kernel
def lane_by_lane(operands, out):
    a, b = simd.load(operands, 0, 32), simd.load(operands, 1, 32)
    results = (
        a + b,
        7 - a * b,
        a >> 3 ^ b << 2,
        simd.minimum(a, b),
        simd.maximum(a, 5),
        simd.absolute(a),
        simd.add_saturated(a, b),
        simd.subtract_saturated(a, b),
        simd.multiply_high(a, b),
        simd.select(a < b, a, -9),
        simd.running_total(a),
        simd.take(simd.interleave(a, b), 1, 32, 2),
    )
    for row, result in enumerate(results):
        simd.store(out, row, result)


def test_int16_lanes_wrap_and_saturate_as_stated(operands):
    a, b = operands.astype(np.int64)
    expected = [
        a + b,
        7 - a * b,
        a >> 3 ^ b << 2,
        np.minimum(a, b),
        np.maximum(a, 5),
        np.abs(a),
        np.clip(a + b, -32768, 32767),
        np.clip(a - b, -32768, 32767),
        a * b >> 16,
        np.where(a < b, a, -9),
        np.cumsum(a),
        b,
    ]
    out = np.zeros((len(expected), 32), np.int16)
    lane_by_lane(operands, out)
    np.testing.assert_array_equal(out, np.array(expected).astype(np.int16))


@kernel
def across_lanes(operands, pairs):
    a, b = simd.load(operands, 0, 32), simd.load(operands, 1, 32)
    simd.store(pairs, 0, simd.dot_pairs(a, b))
    above = simd.mask_bits(a > b)
    return (
        simd.total(simd.convert(a, np.int32)),
        simd.least(b),
        simd.greatest(simd.reinterpret(a, np.uint16)),
        above,
        simd.count_true(a > b),
        (bits.count_ones(above), bits.lowest_bit(above), bits.bit_length(above)),
    )


def test_reductions_and_masks(operands):
    a, b = operands.astype(np.int64)
    pairs = np.zeros(16, np.int32)
    above = np.flatnonzero(a > b)
    assert across_lanes(operands, pairs) == (
        a.sum(),
        b.min(),
        65535,
        (1 << above).sum(),
        len(above),
        (len(above), above[0], above[-1] + 1),
    )
    np.testing.assert_array_equal(pairs, (a * b).reshape(16, 2).sum(axis=1).astype(np.int32))


@kernel
def byte_products(unsigned, signed, out):
    simd.store(out, 0, simd.dot_byte_pairs(simd.load(unsigned, 0, 32), simd.load(signed, 0, 32)))


def test_pairs_of_byte_products_saturate():
    unsigned = np.random.default_rng(0).integers(0, 256, 32, np.uint8)
    signed = np.random.default_rng(1).integers(-128, 128, 32, np.int8)
    unsigned[:4], signed[:4] = 255, [127, 127, -128, -128]
    byte_products(unsigned, signed, out := np.zeros(16, np.int16))
    sums = (unsigned.astype(int) * signed).reshape(16, 2).sum(axis=1)
    np.testing.assert_array_equal(out, np.clip(sums, -32768, 32767))


@kernel
def move_square(picture):
    square = simd.load_square(picture, (1, 2), simd.splat(0, np.uint8, 16))
    simd.store_square(picture, (5, 4), square)


def test_squares_are_read_and_written_row_by_row():
    picture = np.arange(90, dtype=np.uint8).reshape(9, 10)
    expected = picture.copy()
    expected[5:9, 4:8] = picture[1:5, 2:6]
    move_square(picture)
    np.testing.assert_array_equal(picture, expected)


def test_records_keep_their_vectors_on_cache_lines():
    records = new_records(record_type(flag=np.uint8, row=(np.int16, (32,))), 3)
    records["row"] = 7
    copy = copy_records(records)
    assert [row.ctypes.data % 64 for row in copy["row"]] == [0, 0, 0]
    assert (copy["row"] == 7).all()
