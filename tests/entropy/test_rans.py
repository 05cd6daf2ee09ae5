import numpy as np
import pytest

from kohodec.entropy import rans
from kohodec.entropy.odds import code_by_odds
from kohodec.entropy.shortcuts import code_likely_symbol, shortcuts_of
from kohodec.entropy.tables import are_tables, code_lengths, table_from_counts
from kohodec.native import simd
from kohodec.native.jit import inline, kernel

TABLES = table_from_counts([0.5 ** np.arange(16), np.ones(16), np.arange(16) == 15])


@inline
def code_rows(coder, tables, rows):
    """Each row is a table's number, a symbol, a count of raw bits and their value."""
    for row in rows:
        coder, row[1] = rans.code_symbol(coder, simd.load(tables, row[0], 16), row[1])
        coder, row[3] = rans.code_bits(coder, row[2], row[3])
    return coder


@kernel
def write(tables, rows, tokens, out):
    return rans.finish_writing(code_rows(rans.start_writing(tokens), tables, rows), out)


@kernel
def read(tables, rows, data):
    return rans.read_to_end(code_rows(rans.start_reading(data), tables, rows))


def stream_of(rows):
    out = np.empty(4 * len(rows) + 16, np.uint8)
    return out[write(TABLES, rows, np.empty(2 * len(rows), np.uint32), out) :]


def random_rows(count, seed):
    rng = np.random.default_rng(seed)
    widths = rng.integers(0, 16, count) * rng.integers(0, 2, count)
    symbols = np.minimum(rng.geometric(0.4, count) - 1, 15)
    return np.stack([rng.integers(0, 3, count), symbols, widths, rng.integers(0, 1 << widths)], 1)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 5, 8, 13, 5000])
def test_round_trip_costs_the_ideal_length(count):
    for seed in range(30):
        rows = random_rows(count, seed)
        data = stream_of(rows)
        found = rows * [1, 0, 1, 0]
        assert read(TABLES, found, data)
        np.testing.assert_array_equal(found, rows)
        ideal = code_lengths(TABLES)[rows[:, 0], rows[:, 1]].sum() + rows[:, 2].sum()
        assert len(data) <= ideal / 8 + 4


def test_a_cut_stream_is_noticed_and_gives_valid_symbols():
    rows = random_rows(200, 0)
    assert not read(TABLES, rows, stream_of(rows)[:-3])
    assert rows[:, 1].min() >= 0 and rows[:, 1].max() < 16


def test_tables_leave_room_for_unseen_symbols():
    assert are_tables(TABLES)
    assert table_from_counts([3, 1, 0, 0]).tolist() == [24574, 32766, 32767, 32768]
    assert not are_tables(np.array([5, 5, 9, 32768], np.uint16))


@kernel
def read_every_slot(nothing, table, shortcut, odds, found):
    """Fill in the symbol and the next state, by a table, by its shortcut and by odds."""
    for slot in range(rans.TOTAL):
        reader = rans.Reader(nothing, 0, 5 * rans.TOTAL + slot)
        results = (
            rans.code_symbol(reader, simd.load(table, 0, 32), 0),
            code_likely_symbol(reader, shortcut[0], table, 0),
            code_by_odds(reader, simd.load(odds, 0, 32), 0),
        )
        for way, (after, symbol) in enumerate(results):
            found[way, slot, 0], found[way, slot, 1] = symbol, after.state


@pytest.mark.parametrize("odds", [np.ones(32), 256 * 1.24 ** np.arange(32), [1] + [1050] * 31])
def test_shortcuts_and_odds_read_what_their_table_does(odds):
    odds = np.array(odds, np.int32)
    table = (-(-np.cumsum(odds, dtype=np.int64) * rans.TOTAL // odds.sum())).astype(np.uint16)
    found = np.zeros((3, rans.TOTAL, 2), np.int64)
    read_every_slot(np.empty(0, np.uint8), table, shortcuts_of(table[None]), odds, found)
    np.testing.assert_array_equal(
        found[0, :, 0], np.searchsorted(table, range(rans.TOTAL), "right")
    )
    assert (found == found[0]).all()
