"""Between samples of any type and the unsigned whole *codes*, from 0 to `top`, that tiles hold.

`to_codes` returns a new C-contiguous array. `to_samples` is safe on any codes, and gives the same
result on every machine: its only float steps are single IEEE operations.
"""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from kohodec.coding.places import places_in
from kohodec.container.fields import (
    Fields,
    damaged,
    pack_blob,
    pack_numbers,
    pack_real,
    pack_signed,
)
from kohodec.container.sections import deflate, inflate

DIGIT_BITS = 16
DIGIT_TOP = (1 << DIGIT_BITS) - 1
_FEW_BANDS = 4


def code_type(top: int) -> np.dtype:
    return np.min_scalar_type(top)


def copy_samples(source: np.ndarray, target: np.ndarray) -> None:
    """Copy `(height, width, bands)`. NumPy is slow with a few of a pixel's bands at once."""
    bands = source.shape[2]
    are_whole_pixels = all(each.strides[1] == bands * each.strides[2] for each in (source, target))
    if bands <= _FEW_BANDS and not are_whole_pixels:
        for band in range(bands):
            target[..., band] = source[..., band]
    else:
        target[...] = source


@functools.cache
def limits_of(dtype: np.dtype) -> tuple[Any, Any]:
    """Return the least and greatest finite value of a type, as Python numbers."""
    if dtype.kind == "f":
        return float(np.finfo(dtype).min), float(np.finfo(dtype).max)
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


@dataclass(frozen=True, slots=True)
class Whole:
    """Integers and bools: `sample = origin + code * step`, clipped to the type."""

    NUMBER: ClassVar[int] = 0

    top: int
    origin: int = 0
    step: int = 1

    @property
    def is_identity(self) -> bool:
        return self.origin == 0 and self.step == 1

    def to_codes(self, samples: np.ndarray) -> np.ndarray:
        if not self.is_identity:
            samples = np.add(samples, self.step // 2 - self.origin, dtype=np.int32)
            if self.step > 1:
                samples //= self.step
        codes = np.empty(samples.shape, code_type(self.top))
        copy_samples(samples, codes)
        return codes

    def to_samples(self, codes: np.ndarray, dtype: np.dtype) -> np.ndarray:
        if self.is_identity and codes.dtype == dtype:
            return codes
        samples = np.multiply(codes, self.step, dtype=np.int32)
        samples += self.origin
        return samples.clip(*map(np.int32, limits_of(dtype)), out=samples).astype(dtype)

    def pack(self) -> bytes:
        return pack_numbers(self.top, self.step) + pack_signed(self.origin)

    @classmethod
    def parse(cls, fields: Fields, dtype: np.dtype) -> Self:
        top = fields.within(1, DIGIT_TOP, "the top code")
        step, origin = fields.number(), fields.signed()
        if dtype.kind == "f" or step < 1 or abs(origin) + top * step >= 1 << 20:
            raise damaged("a page's scale does not fit its samples")
        return cls(top, origin, step)


@dataclass(frozen=True, slots=True)
class Real:
    """`sample = (first + code) * step + origin` in float64, then the type's nearest value."""

    NUMBER: ClassVar[int] = 1

    top: int
    first: int
    step: float
    origin: float = 0.0

    def to_codes(self, samples: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            codes = np.subtract(samples, self.origin, dtype=np.float64)
            codes /= self.step
            np.rint(codes, out=codes)
            codes -= self.first
            # Unlike `clip`, these also turn NaN into a code.
            np.fmin(np.fmax(codes, 0, out=codes), self.top, out=codes)
        return codes.astype(code_type(self.top), order="C")

    def to_samples(self, codes: np.ndarray, dtype: np.dtype) -> np.ndarray:
        with np.errstate(all="ignore"):
            samples = np.add(codes, self.first, dtype=np.float64)
            samples *= self.step
            samples += self.origin
            if dtype.kind != "f":
                np.rint(samples, out=samples)
            return samples.clip(*limits_of(dtype), out=samples).astype(dtype)

    def pack(self) -> bytes:
        whole = pack_numbers(self.top) + pack_signed(self.first)
        return whole + pack_real(self.step) + pack_real(self.origin)

    @classmethod
    def parse(cls, fields: Fields, dtype: np.dtype) -> Self:
        top, first = fields.within(1, 1 << 52, "the top code"), fields.signed()
        step, origin = fields.real(), fields.real()
        if abs(first) > 1 << 52 or not np.isfinite([step, origin]).all():
            raise damaged("a page's scale does not fit its samples")
        return cls(top, first, step, origin)


@dataclass(frozen=True, slots=True)
class Bits:
    """Floats, bit for bit: a code is a sample's key."""

    NUMBER: ClassVar[int] = 2

    top: int

    def to_codes(self, samples: np.ndarray) -> np.ndarray:
        return keys_of(samples)

    def to_samples(self, codes: np.ndarray, dtype: np.dtype) -> np.ndarray:
        return floats_of(codes)

    def pack(self) -> bytes:
        return b""

    @classmethod
    def parse(cls, fields: Fields, dtype: np.dtype) -> Self:
        if dtype.kind != "f":
            raise damaged("a page of whole numbers is stored as floats")
        return cls.of(dtype)

    @classmethod
    def of(cls, dtype: np.dtype) -> Self:
        return cls((1 << 8 * dtype.itemsize) - 1)


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """Floats, bit for bit, of few values: a code is a place in the rising list of their keys."""

    NUMBER: ClassVar[int] = 3

    keys: np.ndarray

    @property
    def top(self) -> int:
        return max(len(self.keys) - 1, 1)

    def to_codes(self, samples: np.ndarray) -> np.ndarray:
        return places_in(self.keys, keys_of(samples)).astype(code_type(self.top), copy=False)

    def to_samples(self, codes: np.ndarray, dtype: np.dtype) -> np.ndarray:
        return floats_of(self.keys).take(codes, mode="clip")

    def pack(self) -> bytes:
        gaps = np.diff(self.keys, prepend=self.keys.dtype.type(0))
        gaps = gaps.astype(gaps.dtype.newbyteorder("<"))
        return pack_numbers(len(gaps)) + pack_blob(deflate(gaps.tobytes()))

    @classmethod
    def parse(cls, fields: Fields, dtype: np.dtype) -> Self:
        if dtype.kind != "f":
            raise damaged("a page of whole numbers is stored as floats")
        count, size = fields.within(1, DIGIT_TOP, "the length of a table"), dtype.itemsize
        gaps = np.frombuffer(inflate(fields.blob(), count * size), f"<u{size}")
        return cls(gaps.cumsum(dtype=f"u{size}"))


@dataclass(frozen=True, slots=True, eq=False)
class Overlay(Table):
    """A table whose values, such as NaN, replace those of an earlier layer. Code 0 does not."""

    NUMBER: ClassVar[int] = 4

    @property
    def top(self) -> int:
        return len(self.keys)

    def to_codes(self, samples: np.ndarray) -> np.ndarray:
        keys = keys_of(samples)
        if len(self.keys) == 1:
            return (keys == self.keys[0]).astype(np.uint8)
        places = self.keys.searchsorted(keys)
        listed = self.keys.take(places, mode="clip") == keys
        return ((places + 1) * listed).astype(code_type(self.top))

    def to_samples(self, codes: np.ndarray, dtype: np.dtype) -> np.ndarray:
        return floats_of(self.keys).take(np.maximum(codes, 1) - 1, mode="clip")


Mapping: TypeAlias = Whole | Real | Bits | Table
MAPPINGS: tuple[type[Mapping], ...] = (Whole, Real, Bits, Table, Overlay)


def keys_of(floats: np.ndarray) -> np.ndarray:
    """Return each float's bits as an unsigned number that rises with its value."""
    size = floats.itemsize
    bits = np.ascontiguousarray(floats, f"f{size}").view(f"i{size}")
    return (bits ^ _flips(bits)).view(f"u{size}")


def floats_of(keys: np.ndarray) -> np.ndarray:
    size = keys.itemsize
    bits = keys.view(f"i{size}")
    return (bits ^ _flips(~bits)).view(f"f{size}")


def _flips(bits: np.ndarray) -> np.ndarray:
    """All bits of a negative float are flipped in its key, but only the sign of a positive one."""
    return bits >> 8 * bits.itemsize - 1 | np.iinfo(bits.dtype).min


def digit_peaks(top: int) -> tuple[int, ...]:
    """Return the greatest value of each 16-bit digit of codes up to `top`, lowest digit first."""
    return (top,) if top <= DIGIT_TOP else (DIGIT_TOP, *digit_peaks(top >> DIGIT_BITS))


def split_digits(codes: np.ndarray, top: int) -> list[np.ndarray]:
    if top <= DIGIT_TOP:
        return [codes]
    peaks = digit_peaks(top)
    return [(codes >> DIGIT_BITS * i).astype(code_type(peak)) for i, peak in enumerate(peaks)]


def join_digits(digits: list[np.ndarray], top: int) -> np.ndarray:
    codes = digits[-1].astype(code_type(top), copy=False)
    for digit in reversed(digits[:-1]):
        codes = codes << DIGIT_BITS | digit
    return codes
