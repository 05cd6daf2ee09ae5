"""Codes a picture's pages in turn, and writes them as a file."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kohodec.classic.settings import Classic, Progress
from kohodec.coding import targets
from kohodec.coding.distortion import Distortion, combined, page_distortion, with_bands
from kohodec.coding.grid import pages_at_once
from kohodec.coding.options import DEFAULT_QUALITY, Options
from kohodec.coding.page_encoder import CodedPage, PageEncoder
from kohodec.coding.recipe import recipe_for
from kohodec.container.header import MOST_AXES, Header, SeriesEntry
from kohodec.container.pages import Mode, Tile
from kohodec.container.sections import pack_sections
from kohodec.container.writer import file_parts
from kohodec.errors import InputError
from kohodec.native.threads import run_parallel, usable_cores
from kohodec.picture import ONE_PAGE, Picture, Series


class Outcome(NamedTuple):
    """What came of encoding a picture."""

    size: int
    exact: bool
    psnr: float | None  # If it was measured, or is infinite.
    reason: str | None  # Why it is exact, if that was not asked for.


class Encoder:
    def __init__(
        self, picture: Picture, options: Options, threads: int | None, note: bytes, measure: bool
    ) -> None:
        if not picture.series or any(len(series.axes) > MOST_AXES for series in picture.series):
            raise InputError(f"a picture needs at least one array, of at most {MOST_AXES} axes")
        self._picture, self._options = picture, options
        self._threads, self._measure = threads, measure
        self._recipes = [recipe_for(series, picture, options, measure) for series in picture.series]
        self._section_entries, self._sections = pack_sections(picture, note)
        self._page_count = picture.page_count
        self._typical: PageEncoder | None = None

    def write(self, write: Callable[[bytes], object], progress: Progress | None = None) -> Outcome:
        """Pass the file to `write` piece by piece, holding few pages at any time."""
        exact, distortion, size = True, Distortion(), 0

        def tallied(pages: Iterable[CodedPage]) -> Iterator[CodedPage]:
            nonlocal exact, distortion
            for page in pages:
                exact, distortion = exact and page.is_exact, combined([distortion, page.distortion])
                yield page

        for part in self._parts(tallied(self._coded_pages(progress))):
            write(part)
            size += len(part)
        reason = None
        if exact and self._options.error_bound != 0:
            reason = self._recipes[0].reason or ("a mask" if self._is_mask() else None)
        return Outcome(size, exact, distortion.psnr if self._measure or exact else None, reason)

    def _is_mask(self) -> bool:
        encoder = self._typical
        return encoder is not None and encoder.recipe.lossy is not None and encoder.may_be_mask

    def _coded_pages(self, progress: Progress | None) -> Iterable[CodedPage]:
        options, measure = self._options, self._measure
        if classic := options.classic:
            return [_classic_page(self._picture, classic, measure, progress)]
        if options.error_bound is not None:
            return self._code_all(
                lambda encoder: encoder.rounded(encoder.recipe.max_error, measure)
            )
        if (psnr := options.psnr) is not None:
            return self._code_all(lambda encoder: targets.at_psnr(encoder, float(psnr)))
        if options.size is not None:
            whole = targets.Pages(
                code=lambda code: list(self._code_all(code)),
                file_size=lambda pages: sum(map(len, self._parts(iter(pages)))),
                typical=self._typical_page(),
                samples=sum(math.prod(series.shape) for series in self._picture.series),
            )
            return targets.at_size(whole, int(options.size), measure)
        quality = DEFAULT_QUALITY if options.quality is None else float(options.quality)
        return self._code_all(lambda encoder: targets.at_quality(encoder, quality, measure))

    def _typical_page(self) -> PageEncoder:
        """Return the encoder of the first series' middle page, which is mostly the only one."""
        if self._typical is None:
            series = self._picture.series[0]
            page = _checked_page(series, series.page_count // 2)
            self._typical = PageEncoder(page, self._recipes[0], self._threads)
        return self._typical

    def _code_all(self, code: Callable[[PageEncoder], CodedPage]) -> Iterator[CodedPage]:
        """Code each page: large ones with their tiles on threads, small ones side by side."""
        if self._page_count == 1:
            yield code(self._typical_page())
            return
        threads = self._threads or usable_cores()
        for series, recipe in zip(self._picture.series, self._recipes, strict=True):
            pages = (_checked_page(series, number) for number in range(series.page_count))
            count = pages_at_once(series.page_shape, threads)
            while batch := list(itertools.islice(pages, count)):
                within = 1 if len(batch) >= threads else threads
                encoders = [PageEncoder(page, recipe, within) for page in batch]
                yield from run_parallel(code, encoders, threads // within)

    def _parts(self, pages: Iterator[CodedPage]) -> Iterator[bytes]:
        first = next(pages)
        contents = (page[:2] for page in itertools.chain([first], pages))
        # The header of a longer file is gone before we know how its other pages turn out.
        header = self._header(first if self._page_count == 1 else None)
        return file_parts(header, self._sections, contents)

    def _header(self, only_page: CodedPage | None) -> Header:
        options = self._options
        series = tuple(
            SeriesEntry(each.shape, each.dtype, each.axes, each.alpha)
            for each in self._picture.series
        )
        header = Header("mixture", None, None, None, series, self._section_entries)
        if classic := options.classic:
            return header._replace(method=classic.name)
        if only_page and only_page.is_exact:
            return header._replace(max_error=0)
        for recipe in self._recipes:
            if recipe.lossy:
                needs_network = only_page is None or only_page.needs_network
                network = recipe.lossy.network.hash if needs_network else None
                return header._replace(network=network, psnr=options.psnr)
        return header._replace(max_error=max(recipe.max_error for recipe in self._recipes))


def _checked_page(series: Series, number: int) -> np.ndarray:
    """Read a page. A cast or a wrong shape here would lose data without a word."""
    page = series.read_page(number)
    if page.shape != series.page_shape or page.dtype.newbyteorder("=") != series.dtype:
        raise InputError(
            f"page {number} is {page.dtype} of shape {page.shape}, "
            f"but its series has {series.dtype} pages of shape {series.page_shape}"
        )
    return page


def _classic_page(
    picture: Picture, classic: Classic, measure: bool, progress: Progress | None
) -> CodedPage:
    from kohodec.classic import codec

    series = picture.series[0]
    is_plain = series.dtype == np.uint8 and not series.alpha and series.palette is None
    is_one_page = len(picture.series) == 1 and series.axes in ONE_PAGE
    if not (is_plain and is_one_page and series.shape[2:] in ((), (1,), (3,))):
        raise InputError(
            f"the method {classic.name} takes one 8-bit grey or RGB picture with no alpha or "
            "palette; use the method mixture"
        )
    page = with_bands(_checked_page(series, 0))
    data = codec.encode_page(page, classic, progress)
    coded = CodedPage(b"", [Tile(Mode.CLASSIC, data)], is_exact=False)
    if measure:
        decoded = codec.decode_page(data, page.shape)
        return coded._replace(distortion=page_distortion(page, decoded, False, 255))
    return coded
