"""Reading symbols of fixed tables quickly.

Comparing a slot with a whole table takes twice as long as looking up the symbol that its top bits
make likeliest, and checking that one. Only a wrong guess then needs the table.
"""

from typing import Any

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from kohodec.entropy.rans import PRECISION, Coder, Reader, Writer, code_symbol, slot_of, take_range
from kohodec.native import simd
from kohodec.native.bits import as_int
from kohodec.native.jit import INLINE_OPTIONS, inline
from kohodec.native.records import Record, record_type

SYMBOLS = 32
_GUESS_BITS = 6  # So that the guesses fill one cache line, as the starts do.
_RUN_BITS = PRECISION - _GUESS_BITS
SHORTCUT = record_type(guesses=(np.uint8, (1 << _GUESS_BITS,)), starts=(np.uint16, (SYMBOLS,)))


def shortcuts_of(tables: NDArray[np.uint16]) -> NDArray[np.void]:
    """A run of slots guesses the symbol at its middle, but never the last: no start follows it."""
    shortcuts = np.zeros(tables.shape[:-1], SHORTCUT)
    middles = np.arange(1 << _RUN_BITS - 1, 1 << PRECISION, 1 << _RUN_BITS, dtype=np.uint16)
    shortcuts["starts"][..., 1:] = tables[..., :-1]
    shortcuts["guesses"] = (tables[..., :-2, None] <= middles).sum(axis=-2, dtype=np.uint8)
    return shortcuts


@inline
def prefetch_shortcut(shortcut: Record) -> None:
    simd.prefetch(shortcut.guesses, 0)
    simd.prefetch(shortcut.starts, 0)


def code_likely_symbol(
    coder: Coder, shortcut: Record, table: NDArray[np.uint16], value: int
) -> tuple[Coder, int]:
    """Do what `code_symbol` does, for a table in memory that has a shortcut."""
    raise NotImplementedError("only compiled code may call this")


@overload(code_likely_symbol, jit_options=INLINE_OPTIONS, strict=False)
def _code_likely_symbol(coder: Any, shortcut: Any, table: Any, value: Any) -> Any:
    def write(coder: Writer, shortcut: Record, table: Any, value: int) -> tuple[Writer, int]:
        return code_symbol(coder, simd.load(table, 0, SYMBOLS), value)

    def read(coder: Reader, shortcut: Record, table: Any, value: int) -> tuple[Reader, int]:
        slot = slot_of(coder)
        symbol = shortcut.guesses[np.uint64(slot >> _RUN_BITS)]
        start = as_int(shortcut.starts[symbol])
        frequency = as_int(shortcut.starts[np.uint64(symbol + 1)]) - start
        if np.uint64(slot - start) >= np.uint64(frequency):
            return code_symbol(coder, simd.load(table, 0, SYMBOLS), value)
        return take_range(coder, start, frequency), as_int(symbol)

    return write if coder.instance_class is Writer else read
