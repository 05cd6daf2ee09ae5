"""Decodes the pages of a file: one at a time, or a series into one array."""

import bisect
import itertools
import operator
from collections.abc import Callable, Sequence

import numpy as np

from kohodec.coding.distortion import with_bands
from kohodec.coding.finder import Places, find_network
from kohodec.coding.grid import Box, pages_at_once
from kohodec.coding.layout import parse_layout
from kohodec.coding.page_decoder import check_samples, decode_page, decode_region
from kohodec.container.fields import damaged
from kohodec.container.header import Role, SeriesEntry
from kohodec.container.pages import Mode, StoredPage
from kohodec.container.reader import Reader
from kohodec.container.sections import parse_palette
from kohodec.errors import InputError
from kohodec.native.threads import run_parallel, usable_cores
from kohodec.picture import ONE_PAGE, Picture, Series, page_shape, page_viewer

#: Left, top, right and bottom, as in Pillow.
Region = Sequence[int]


class Decoder:
    """An open file, with the network that it needs and the caller's wishes."""

    __slots__ = ("_max_samples", "_network", "_reader", "_region", "_threads")

    def __init__(
        self,
        reader: Reader,
        region: Region | None,
        places: Places,
        threads: int | None,
        max_samples: int,
    ) -> None:
        self._reader = reader
        self._reader.check_length()
        wanted = self._reader.header.network
        self._network = None if wanted is None else find_network(wanted, places)
        self._region = None if region is None else _box_of(region)
        self._threads, self._max_samples = threads, max_samples

    def array(self) -> np.ndarray:
        """Return the file's only series."""
        header = self._reader.header
        if len(header.series) > 1:
            raise InputError(
                f"the file holds {len(header.series)} separate arrays; choose a page from 0 to "
                f"{self._reader.page_count - 1} with page="
            )
        if header.sections and self._region is None:
            self._reader.check_sections()
        entry = header.series[0]
        if entry.axes in ONE_PAGE:
            return self._page(entry, 0, self._threads)
        shape = self._shape(entry)
        check_samples(shape, self._max_samples)
        count = self._reader.page_count
        self._reader.page(count - 1)  # A file with pages missing is refused before allocating.
        pixels = np.empty(shape, entry.dtype)
        view_page = page_viewer(pixels, entry.axes)
        threads = self._threads or usable_cores()
        across, within = (threads, 1) if count >= threads else (1, threads)

        def fill(number: int) -> None:
            self._page(entry, number, within, with_bands(view_page(number)))

        run_parallel(fill, range(count), across)
        return pixels

    def page(self, number: int) -> np.ndarray:
        """Return a page, numbered through all series."""
        if not 0 <= number < self._reader.page_count:
            raise InputError(
                f"there is no page {number}: they run from 0 to {self._reader.page_count - 1}"
            )
        entry = self._reader.header.series[bisect.bisect(self._first_pages(), number) - 1]
        return self._page(entry, number, self._threads)

    def picture(self) -> Picture:
        """Return the file with its metadata, to be decoded as its pages are read."""
        series = []
        for entry, first in zip(self._reader.header.series, self._first_pages(), strict=False):
            shape = self._shape(entry)
            check_samples(page_shape(shape, entry.axes), self._max_samples)
            read_page = self._page_reader(entry, first)
            series.append(Series(shape, entry.dtype, entry.axes, read_page, entry.alpha))
        picture = Picture(series)
        for section, content in self._reader.sections():
            if section.role == Role.METADATA:
                owner = series[section.owner - 1] if section.owner else picture
                owner.metadata[section.name] = content
            elif section.role == Role.PALETTE and section.owner:
                series[section.owner - 1].palette = parse_palette(section.name, content)
        return picture

    def _first_pages(self) -> list[int]:
        return [0, *itertools.accumulate(entry.page_count for entry in self._reader.header.series)]

    def _page_reader(self, entry: SeriesEntry, first: int) -> Callable[[int], np.ndarray]:
        """Return a series' `read_page`. Small pages that are read in order decode side by side."""
        count, threads = entry.page_count, self._threads or usable_cores()
        batch = pages_at_once(entry.page_shape, threads) if threads > 1 else 1
        ahead: dict[int, np.ndarray] = {}
        expected = None

        def read_page(number: int) -> np.ndarray:
            nonlocal ahead, expected
            if not 0 <= number < count:
                raise InputError(f"there is no page {number}: the series has {count}")
            if number == expected and number not in ahead and batch > 1:
                numbers = range(number, min(number + batch, count))
                pages = run_parallel(lambda n: self._page(entry, first + n, 1), numbers, threads)
                ahead = dict(zip(numbers, pages, strict=True))
            expected, page = number + 1, ahead.pop(number, None)
            return self._page(entry, first + number, threads) if page is None else page

        return read_page

    def _shape(self, entry: SeriesEntry) -> tuple[int, ...]:
        """Return the shape of a series once it is cut to the region."""
        if self._region is None:
            return entry.shape
        top, left, height, width = self._region
        shape, y, x = list(entry.shape), entry.axes.index("Y"), entry.axes.index("X")
        if top + height > shape[y] or left + width > shape[x]:
            raise InputError(
                f"the region {left, top, left + width, top + height} reaches outside the picture, "
                f"which is {shape[x]} wide and {shape[y]} high"
            )
        shape[y], shape[x] = height, width
        return tuple(shape)

    def _page(
        self, entry: SeriesEntry, number: int, threads: int | None, out: np.ndarray | None = None
    ) -> np.ndarray:
        region, shape = self._region, entry.page_shape
        result_shape = shape if region is None else page_shape(self._shape(entry), entry.axes)
        check_samples(result_shape, self._max_samples)
        page, banded = self._reader.page(number), (*shape, 1)[:3]
        if self._reader.header.method != "mixture":
            pixels = self._classic_page(page, entry, banded)
        else:
            layout = parse_layout(page.description, banded, entry.dtype, len(page.modes))
            if region is None:
                pixels = decode_page(page, layout, self._network, threads, out)
            else:
                pixels = decode_region(
                    page, layout, region, self._network, threads, self._max_samples
                )
        if out is not None and out is not pixels:
            out[...] = pixels
        return pixels if len(shape) == 3 else pixels.reshape(result_shape)

    def _classic_page(
        self, page: StoredPage, entry: SeriesEntry, shape: tuple[int, ...]
    ) -> np.ndarray:
        from kohodec.classic import codec

        if entry.dtype != np.uint8 or shape[2] not in (1, 3):
            raise damaged("its method cannot hold its samples")
        check_samples(shape, self._max_samples)
        pixels = codec.decode_page(classic_data(page), shape)
        return pixels if self._region is None else pixels[self._region.slices].copy()


def classic_data(page: StoredPage) -> bytes:
    if page.modes != [Mode.CLASSIC]:
        raise damaged("a page does not fit the file's method")
    return page.tile_data(0)


def _box_of(region: Region) -> Box:
    try:
        left, top, right, bottom = map(operator.index, region)
    except (TypeError, ValueError):
        left = top = right = bottom = 0
    if not (0 <= left < right and 0 <= top < bottom):
        raise InputError(
            "region must be whole numbers (left, top, right, bottom) with 0 <= left < right and "
            f"0 <= top < bottom, not {region!r}"
        )
    return Box(top, left, bottom - top, right - left)
