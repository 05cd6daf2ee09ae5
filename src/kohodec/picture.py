"""A picture in memory: what the readers of other formats and the codec hand to each other.

A `Picture` is one or more `Series`. A series is an array with named axes, which is read one
*page* at a time: a plane of shape (Y, X), or (Y, X, bands) if the last axis is `C` or `S`. Every
other axis counts pages, the last one fastest. An ordinary photo is one series of one page.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from kohodec.errors import InputError

#: The types of sample that can be stored. Their order is part of the format.
DTYPES = tuple(map(np.dtype, ("u1", "u2", "i2", "bool", "f2", "f4", "f8")))

MOST_BANDS = 1 << 16

#: The axes of an array that is a single page as it stands.
ONE_PAGE = ("YX", "YXC", "YXS")

#: Named sections of bytes. `kohodec.metadata` gives them meaning; the codec only carries them.
Metadata = dict[str, bytes]


def has_bands(axes: str) -> bool:
    return axes[-1] in "CS"


def page_order(axes: str) -> list[int]:
    """Return the positions of the axes that count pages, followed by those of one page."""
    inside = [axes.index("Y"), axes.index("X")] + [len(axes) - 1] * has_bands(axes)
    return [axis for axis in range(len(axes)) if axis not in inside] + inside


def page_shape(shape: tuple[int, ...], axes: str) -> tuple[int, ...]:
    if axes in ONE_PAGE:
        return shape
    return tuple(shape[axis] for axis in page_order(axes)[-2 - has_bands(axes) :])


def check_axes(shape: tuple[int, ...], axes: str | None) -> str:
    """Return the axes of an array of this shape: those given if they fit, else the evident ones."""
    if 0 in shape:
        raise InputError(f"an array of shape {shape} has no pixels")
    if axes is None:
        if len(shape) == 2:
            return "YX"
        if len(shape) == 3 and shape[2] <= 4:
            return "YXC"
        if len(shape) < 2:
            raise InputError(f"an array of shape {shape} is no picture: it needs rows and columns")
        raise InputError(
            f"an array of shape {shape} needs its axes named, such as axes='ZYX' for a stack, "
            "'YXC' for many bands or 'TCZYX'"
        )
    letters = isinstance(axes, str) and axes.isascii() and axes.isalpha() and axes.isupper()
    if not letters or len(axes) != len(shape) or axes.count("Y") != 1 or axes.count("X") != 1:
        raise InputError(
            f"axes={axes!r} does not fit shape {shape}: give one capital letter for each axis, "
            "with one Y and one X"
        )
    if has_bands(axes) and shape[-1] > MOST_BANDS:
        raise InputError(
            f"a page may have {MOST_BANDS:,} bands; name the last axis Z to store more"
        )
    return axes


def check_dtype(dtype: np.dtype) -> np.dtype:
    """Return a type of sample in this machine's byte order, if it can be stored."""
    native = dtype if dtype.isnative else dtype.newbyteorder("=")
    if native not in DTYPES:
        raise InputError(
            f"samples of type {dtype} cannot be stored; convert them to uint8, uint16, int16, "
            "bool, float16, float32 or float64"
        )
    return native


@dataclass(slots=True)
class Series:
    """An array of pages, which need not all be in memory.

    `read_page(number)` returns an array of `page_shape`, in any memory layout or byte order. The
    codec calls it from one thread, in rising order, and may start again from any page.
    """

    shape: tuple[int, ...]
    dtype: np.dtype
    axes: str
    read_page: Callable[[int], np.ndarray]
    #: Whether the last band is transparency, with 0 for fully transparent.
    alpha: bool = False
    #: The colours that the first band indexes: (entries, 3 or 4), uint8 or uint16.
    palette: np.ndarray | None = None
    #: What describes this series and not the whole picture.
    metadata: Metadata = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.dtype = check_dtype(self.dtype)
        check_axes(self.shape, self.axes)

    @classmethod
    def of(cls, pixels: np.ndarray, axes: str | None = None, **details: Any) -> Self:
        """Wrap an array, or a memory map, without copying. `details` are the other fields."""
        axes = check_axes(pixels.shape, axes)
        return cls(pixels.shape, pixels.dtype, axes, page_viewer(pixels, axes), **details)

    @property
    def page_shape(self) -> tuple[int, ...]:
        return page_shape(self.shape, self.axes)

    @property
    def page_count(self) -> int:
        return math.prod(self.shape) // math.prod(self.page_shape)

    def pages(self) -> Iterator[np.ndarray]:
        return map(self.read_page, range(self.page_count))

    def to_array(self) -> np.ndarray:
        """Return all pages as one array of `shape`. A lone page is not copied."""
        if self.axes in ONE_PAGE:
            return self.read_page(0)
        pixels = np.empty(self.shape, self.dtype)
        view_page = page_viewer(pixels, self.axes)
        for number, page in enumerate(self.pages()):
            view_page(number)[...] = page
        return pixels


def page_viewer(pixels: np.ndarray, axes: str) -> Callable[[int], np.ndarray]:
    """Return a function that gives a view, to read or to fill, of one page of an array."""
    if axes in ONE_PAGE:
        return lambda _: pixels
    ordered = pixels.transpose(page_order(axes))
    counts = ordered.shape[: -2 - has_bands(axes)]
    return lambda number: ordered[np.unravel_index(number, counts)] if counts else ordered


@dataclass(slots=True)
class Picture:
    """Everything that one file holds."""

    series: list[Series]
    metadata: Metadata = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        pixels: np.ndarray,
        axes: str | None = None,
        *,
        alpha: bool = False,
        palette: np.ndarray | None = None,
        metadata: Metadata | None = None,
    ) -> Self:
        """Wrap one array without copying it."""
        return cls([Series.of(pixels, axes, alpha=alpha, palette=palette)], metadata or {})

    @property
    def page_count(self) -> int:
        return sum(series.page_count for series in self.series)

    def pages(self) -> Iterator[np.ndarray]:
        for series in self.series:
            yield from series.pages()
