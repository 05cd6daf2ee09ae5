"""Finds many keys in a table by hashing, which is ten times as fast as bisecting."""

import numpy as np
from numpy.typing import NDArray

from kohodec.native.bits import as_int
from kohodec.native.jit import inline, kernel

_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio.
_MOST_PROBES = 32


def places_in(table: np.ndarray, keys: np.ndarray) -> NDArray[np.uint16]:
    """Return where each key is in a rising table of at most 65,535, which holds them all."""
    places, bits = np.empty(keys.shape, np.uint16), len(table).bit_length() + 2
    slots = np.zeros((1 << bits) + _MOST_PROBES + 1, np.uint16)
    if not _find(table, keys.reshape(-1), slots, bits, places.reshape(-1)):
        places[...] = table.searchsorted(keys)  # Keys that collide must not cost more than this.
    return places


@inline
def _slot_of(key: np.unsignedinteger, bits: int) -> int:
    return as_int(np.uint64(key) * _SCATTER >> np.uint64(64 - bits))


@kernel
def _find(
    table: np.ndarray, keys: np.ndarray, slots: np.ndarray, bits: int, places: np.ndarray
) -> bool:
    """Fill `places`, unless too many keys collide. A slot holds 1 + a place, or 0 if it is free."""
    for place, key in enumerate(table):
        first = slot = _slot_of(key, bits)
        while slots[slot]:
            slot += 1
            if slot == first + _MOST_PROBES:
                return False
        slots[slot] = place + 1
    for number, key in enumerate(keys):
        slot = _slot_of(key, bits)
        while slots[slot] and table[slots[slot] - 1] != key:
            slot += 1
        places[number] = slots[slot] - 1
    return True
