"""Codes one page as tiles: exactly, rounded to a lattice, or with the lossy coders."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kohodec.coding.assembly import mend_seams, new_canvases, samples_of
from kohodec.coding.distortion import Distortion, colours_of, page_distortion, with_bands
from kohodec.coding.grid import USUAL_SIDE, Box, parts_of
from kohodec.coding.layers import (
    Source,
    exact_layer,
    fine_mapping,
    lossy_layers,
    rounded_layers,
    without_hidden,
)
from kohodec.coding.layout import Layout
from kohodec.coding.mappings import DIGIT_TOP, Overlay, split_digits
from kohodec.coding.recipe import Recipe
from kohodec.coding.survey import may_be_mask
from kohodec.coding.tile_choice import LossyCoder, exact_tile
from kohodec.container.header import HASH_BYTES
from kohodec.container.pages import Mode, Tile, pack_page
from kohodec.graphics import detect
from kohodec.graphics.filling import fill_hidden
from kohodec.mixture.quality import least_step
from kohodec.mixture.tile import Settings, seam_strength
from kohodec.native.threads import run_parallel

Value = TypeVar("Value")

# A drawn page larger than any screen keeps the usual tiles, for the sake of regions and threads.
_LARGEST_SCREEN = 1 << 24
# Nearer to one level than this, rounding the samples is as good as the mixture coder, and quicker.
_LEAST_MIXTURE_STEP = 1.5


class CodedPage(NamedTuple):
    description: bytes
    tiles: list[Tile]
    is_exact: bool
    distortion: Distortion = Distortion()  # If it was measured.

    @property
    def needs_network(self) -> bool:
        return any(tile.mode in (Mode.MIXTURE, Mode.GRAPHIC) for tile in self.tiles)

    @property
    def size(self) -> int:
        """What it adds to a file."""
        stored = sum(map(len, pack_page(0, self.description, self.tiles)))
        return stored + HASH_BYTES * self.needs_network


def _kept(compute: Callable[[Any], Value]) -> Value:
    """Like `functools.cached_property`, which in Python 3.11 lets one thread compute at a time."""

    def get(self: Any) -> Value:
        if compute.__name__ not in vars(self):
            vars(self)[compute.__name__] = compute(self)
        return vars(self)[compute.__name__]

    return property(get)  # type: ignore[return-value]


class PageEncoder:
    """Codes a page as often as a search needs, keeping what does not depend on the step."""

    def __init__(self, page: np.ndarray, recipe: Recipe, threads: int | None) -> None:
        self.page = with_bands(page).astype(recipe.dtype, copy=False)
        self.colours = colours_of(self.page, recipe.alpha)
        self.recipe = recipe
        self.threads = threads

    @_kept
    def may_be_mask(self) -> bool:
        return may_be_mask(self.colours)

    @_kept
    def is_graphic(self) -> bool:
        return detect.is_graphic(self._shown)

    @_kept
    def exact(self) -> CodedPage:
        return self._as_exact(self._code([exact_layer(self.page)], None, measure=False))

    def rounded(self, max_error: float, measure: bool) -> CodedPage:
        """Return the page with no colour further off than `max_error`."""
        sources = rounded_layers(self.colours, max_error, self.recipe.fill_value)
        return self.exact if sources is None else self._code(sources + self._alpha, None, measure)

    def lossy(self, coarseness: float, measure: bool) -> CodedPage:
        """Return the page coded with a step that is this fraction of the range in use."""
        lossy = self.recipe.lossy
        if lossy is None or self.may_be_mask or (sources := self._lossy_sources) is None:
            return self.exact
        step, coder = coarseness * lossy.mapping.top, None
        if step >= max(least_step(lossy.mapping.top), _LEAST_MIXTURE_STEP):
            settings = Settings(step, self.recipe.effort, lossy.tune)
            coder = LossyCoder(settings, lossy.network, self.is_graphic)
        else:
            dtype, low, span = self.recipe.dtype, lossy.mapping.origin, self.recipe.span
            if (mapping := fine_mapping(dtype, low, span, coarseness * span)) is None:
                return self._exact_where_shown
            sources = [sources[0].remapped(mapping), *sources[1:]]
        coded = self._code(sources + self._alpha, coder, measure, hides=self.recipe.alpha)

        # A lone lossy layer has been weighed against exact tiles already, one by one.
        if coder and not self.recipe.alpha:
            is_exact = self.recipe.dtype.kind != "f" and not coded.needs_network
            return self._as_exact(coded) if is_exact else coded
        if self.is_graphic or not coded.needs_network:
            return min(self._exact_where_shown, coded, key=lambda page: page.size)
        return coded

    def lossy_canvas(self, box: Box) -> np.ndarray | None:
        """Return a box as the lossy coder would get it, unless the page is always kept exact."""
        if self.may_be_mask or (sources := self._lossy_sources) is None:
            return None
        return self._canvases(sources, box.slices, self.recipe.alpha)[0]

    def _as_exact(self, coded: CodedPage) -> CodedPage:
        return coded._replace(is_exact=True, distortion=Distortion(0, self.colours.size))

    @_kept
    def _shown(self) -> np.ndarray:
        """The page, with one colour under full transparency if that may be lost."""
        return without_hidden(self.page) if self.recipe.alpha and self.recipe.lossy else self.page

    @_kept
    def _exact_where_shown(self) -> CodedPage:
        """Coding alpha with the colours helps a drawing so much that it may beat any loss."""
        if self._shown is self.page:
            return self.exact
        tidied = self._as_exact(self._code([exact_layer(self._shown)], None, measure=False))
        return min(self.exact, tidied._replace(is_exact=False), key=lambda page: page.size)

    @_kept
    def _lossy_sources(self) -> list[Source] | None:
        return self.recipe.lossy and lossy_layers(self.colours, self.recipe.lossy.mapping)

    @_kept
    def _alpha(self) -> list[Source]:
        last = self.page.shape[2] - 1
        return [exact_layer(self.page[..., last:], last)] if self.recipe.alpha else []

    def _layout(self, sources: list[Source]) -> Layout:
        height, width = self.page.shape[:2]
        wants_copies = max(height, width) > USUAL_SIDE and self.is_graphic
        side = (
            detect.TILE_SIDE if wants_copies and height * width <= _LARGEST_SCREEN else USUAL_SIDE
        )
        rows, columns = parts_of(height, side), parts_of(width, side)
        layers = [source.layer for source in sources]
        return Layout(self.page.shape, self.recipe.dtype, rows, columns, layers)

    def _code(
        self, sources: list[Source], coder: LossyCoder | None, measure: bool, hides: bool = False
    ) -> CodedPage:
        """Code the first plane with `coder` if there is one, and all else exactly.

        With `hides`, colours under full transparency may change.
        """
        layout = self._layout(sources)
        decoded = new_canvases(layout, layout.whole) if measure else []

        def code_box(number: int) -> list[Tile]:
            place = layout.boxes[number].slices
            canvases = self._canvases(sources, place, hides)
            tiles = [
                coder.tile(canvas, plane.peak, measure)
                if coder and canvas is canvases[0]
                else exact_tile(canvas, plane.peak, self.recipe.effort)
                for plane, canvas in zip(layout.planes, canvases, strict=True)
            ]
            for whole, canvas in zip(decoded, canvases, strict=False):
                whole[place] = canvas
            return tiles

        by_box = run_parallel(code_box, range(len(layout.boxes)), self.threads)
        distortion = self._measure(layout, decoded, by_box) if measure else Distortion()
        tiles = [tile for of_box in by_box for tile in of_box]
        return CodedPage(layout.pack(), tiles, False, distortion)

    def _canvases(
        self, sources: list[Source], place: tuple[slice, slice], hides: bool
    ) -> list[np.ndarray]:
        """Return a fresh canvas of one box for each plane, with what will not show made cheap."""
        codes = [layer.mapping.to_codes(samples[place]) for layer, samples in sources]
        hidden = None
        if len(sources) > 1 and isinstance(sources[1].layer.mapping, Overlay):
            hidden = codes[1] != 0
        if hides:
            clear = self.page[place][..., -1:] == 0
            hidden = clear if hidden is None else hidden | clear
        if hidden is not None and sources[0].layer.mapping.top <= DIGIT_TOP:
            fill_hidden(codes[0], hidden)
        return [
            canvas
            for source, layer_codes in zip(sources, codes, strict=True)
            for canvas in split_digits(layer_codes, source.layer.mapping.top)
        ]

    def _measure(
        self, layout: Layout, canvases: list[np.ndarray], by_box: list[list[Tile]]
    ) -> Distortion:
        strengths = {
            number: seam_strength(tiles[0].data)
            for number, tiles in enumerate(by_box)
            if tiles[0].mode == Mode.MIXTURE
        }
        mend_seams(layout, canvases[0], layout.whole, strengths)
        decoded = samples_of(layout, canvases, None, self.threads)
        return page_distortion(self.page, decoded, self.recipe.alpha, self.recipe.span)
