"""What the encoder needs to know about samples before it codes them."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from kohodec.coding.mappings import keys_of
from kohodec.native.bits import as_int
from kohodec.native.jit import kernel

MASK_COLOURS = 64  # A picture with no more colours than this may be a mask.

_STRIP_SAMPLES = 1 << 16
_FIRST_LOOK = 2048  # Pixels, which settle it for nearly every photo.
_SLOTS = 256


def strips(shape: tuple[int, ...]) -> Iterator[slice]:
    """Cut a page into runs of rows, so that arithmetic on it needs little memory."""
    rows = max(1, _STRIP_SAMPLES // math.prod(shape[1:]))
    return (slice(top, top + rows) for top in range(0, shape[0], rows))


def value_range(pages: Iterable[np.ndarray]) -> tuple[float, float]:
    """Return the least and greatest finite sample, or zeros if there is none."""
    low, high = math.inf, -math.inf
    for page in pages:
        for rows in strips(page.shape):
            strip = page[rows]
            least, most = strip.min().item(), strip.max().item()
            if not math.isfinite(most - least):
                strip = strip[np.isfinite(strip)]
                least, most = (
                    (strip.min().item(), strip.max().item()) if strip.size else (low, high)
                )
            low, high = min(low, least), max(high, most)
    return (low, high) if low <= high else (0, 0)


def distinct_keys(
    samples: np.ndarray, most: int, chosen: Callable[[np.ndarray], np.ndarray] | None = None
) -> np.ndarray | None:
    """Return the rising keys of a float page's values, or None if there are more than `most`.

    `chosen` says of each sample of a strip whether it counts.
    """
    keys = np.empty(0, f"u{samples.itemsize}")
    for rows in strips(samples.shape):
        strip = samples[rows] if chosen is None else samples[rows][chosen(samples[rows])]
        keys = np.concatenate([keys, keys_of(strip).ravel()])
        keys.sort()  # Many times faster than `np.unique`, which hashes.
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
        if len(keys) > most:
            return None
    return keys


def may_be_mask(samples: np.ndarray) -> bool:
    """Return whether a page of `(height, width, bands)` has at most 64 colours."""
    height, width, bands = samples.shape
    colours = np.empty((MASK_COLOURS, bands * samples.itemsize), np.uint8)
    slots = np.zeros(_SLOTS, np.uint8)
    first_look = slice(None, None, -(-height * width // _FIRST_LOOK))
    count = 0
    for rows in (first_look, *strips(samples.shape)):
        pixels = samples[rows].copy().view(np.uint8).reshape(-1, colours.shape[1])
        count = _collect_colours(pixels, colours, count, slots)
        if count > MASK_COLOURS:
            return False
    return True


@kernel
def _collect_colours(pixels: np.ndarray, colours: np.ndarray, count: int, slots: np.ndarray) -> int:
    """Add the unseen rows of `pixels` to `colours`, and return their count, or one too many.

    `slots` is a hash table, with linear probing, of 1 + the places in `colours`.
    """
    size = pixels.shape[1]
    for pixel in range(len(pixels)):
        mixed = 0
        for byte in range(size):
            mixed = (mixed + as_int(pixels[pixel, byte])) * 0x9E3779B1 & 0xFFFFFFFF
        slot = mixed >> 24
        while slots[slot]:
            difference = 0
            for byte in range(size):
                difference |= as_int(colours[slots[slot] - 1, byte] ^ pixels[pixel, byte])
            if difference == 0:
                break
            slot = (slot + 1) % _SLOTS
        else:
            if count == MASK_COLOURS:
                return count + 1
            for byte in range(size):
                colours[count, byte] = pixels[pixel, byte]
            count += 1
            slots[slot] = count
    return count
