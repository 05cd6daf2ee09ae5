"""Codes one page as tiles: exactly, rounded to a lattice, or with the lossy coders."""

import functools
from typing import NamedTuple

import numpy as np

from kohodec.coding.assembly import mend_seams, new_canvases, samples_of
from kohodec.coding.distortion import Distortion, colours_of, page_distortion, with_bands
from kohodec.coding.grid import USUAL_SIDE, parts_of
from kohodec.coding.hidden import fill_hidden
from kohodec.coding.layers import Source, exact_layer, lossy_layers, rounded_layers
from kohodec.coding.layout import Layout
from kohodec.coding.mappings import DIGIT_TOP, Overlay, split_digits
from kohodec.coding.recipe import Recipe
from kohodec.coding.survey import may_be_mask
from kohodec.container.pages import Mode, Tile
from kohodec.exact import tile as exact
from kohodec.mixture import tile as mixture
from kohodec.mixture.quality import least_step
from kohodec.native.threads import run_parallel

# A lossy tile that takes this many bits for a sample may be no smaller than the exact one.
_BITS_NEAR_EXACT = 2


class CodedPage(NamedTuple):
    description: bytes
    tiles: list[Tile]
    is_exact: bool
    distortion: Distortion = Distortion()  # If it was measured.

    @property
    def size(self) -> int:
        return len(self.description) + sum(len(tile.data) for tile in self.tiles)


class PageEncoder:
    """Codes a page as often as a search needs, keeping what does not depend on the step."""

    def __init__(self, page: np.ndarray, recipe: Recipe, threads: int | None) -> None:
        self.page = with_bands(page).astype(recipe.dtype, copy=False)
        self.colours = colours_of(self.page, recipe.alpha)
        self.recipe = recipe
        self._threads = threads

    @functools.cached_property
    def may_be_mask(self) -> bool:
        return may_be_mask(self.colours)

    @functools.cached_property
    def exact(self) -> CodedPage:
        coded = self._code([exact_layer(self.page)], None, measure=False)
        return coded._replace(is_exact=True, distortion=Distortion(0, self.colours.size))

    def rounded(self, max_error: float, measure: bool) -> CodedPage:
        """Return the page with no colour further off than `max_error`."""
        sources = rounded_layers(self.colours, max_error, self.recipe.fill_value)
        return self.exact if sources is None else self._code(sources + self._alpha, None, measure)

    def lossy(self, coarseness: float, measure: bool) -> CodedPage:
        """Return the page coded with a step that is this fraction of the range in use."""
        lossy = self.recipe.lossy
        if lossy is None or self._lossy_sources is None:
            return self.exact
        step = coarseness * lossy.mapping.top
        if step < least_step(lossy.mapping.top):
            return self.rounded(coarseness * self.recipe.span / 2, measure)
        settings = mixture.Settings(step, self.recipe.effort, lossy.tune)
        coded = self._code(self._lossy_sources + self._alpha, settings, measure)
        if all(tile.mode == Mode.EXACT for tile in coded.tiles) and self.exact.size <= coded.size:
            return self.exact
        return coded

    @functools.cached_property
    def _lossy_sources(self) -> list[Source] | None:
        return self.recipe.lossy and lossy_layers(self.colours, self.recipe.lossy.mapping)

    @functools.cached_property
    def _alpha(self) -> list[Source]:
        last = self.page.shape[2] - 1
        return [exact_layer(self.page[..., last:], last)] if self.recipe.alpha else []

    def _code(
        self, sources: list[Source], settings: mixture.Settings | None, measure: bool
    ) -> CodedPage:
        """Code the first layer with loss if there are `settings`, and all else exactly."""
        rows, columns = (parts_of(side, USUAL_SIDE) for side in self.page.shape[:2])
        layers = [source.layer for source in sources]
        layout = Layout(self.page.shape, self.recipe.dtype, rows, columns, layers)
        decoded = new_canvases(layout, layout.whole) if measure else []

        def code_box(number: int) -> list[Tile]:
            place = layout.boxes[number].slices
            canvases = self._canvases(sources, place, settings is not None)
            tiles: list[Tile] = []
            for plane, canvas in zip(layout.planes, canvases, strict=True):
                if settings is None or tiles:
                    tiles.append(self._exact_tile(canvas, plane.peak))
                else:
                    tiles.append(self._lossy_tile(canvas, plane.peak, settings, measure))
            for whole, canvas in zip(decoded, canvases, strict=False):
                whole[place] = canvas
            return tiles

        by_box = run_parallel(code_box, range(len(layout.boxes)), self._threads)
        coded = CodedPage(layout.pack(), [tile for tiles in by_box for tile in tiles], False)
        return (
            coded._replace(distortion=self._measure(layout, decoded, by_box)) if measure else coded
        )

    def _canvases(
        self, sources: list[Source], place: tuple[slice, slice], is_lossy: bool
    ) -> list[np.ndarray]:
        """Return a fresh canvas of one box for each plane, with what will not show made cheap."""
        codes = [layer.mapping.to_codes(samples[place]) for layer, samples in sources]
        hidden = None
        if len(sources) > 1 and isinstance(sources[1].layer.mapping, Overlay):
            hidden = codes[1] != 0
        if is_lossy and self.recipe.alpha:
            clear = self.page[place][..., -1:] == 0
            hidden = clear if hidden is None else hidden | clear
        if hidden is not None and sources[0].layer.mapping.top <= DIGIT_TOP:
            fill_hidden(codes[0], hidden)
        return [
            canvas
            for source, layer_codes in zip(sources, codes, strict=True)
            for canvas in split_digits(layer_codes, source.layer.mapping.top)
        ]

    def _exact_tile(self, canvas: np.ndarray, peak: int) -> Tile:
        box = (0, 0, canvas.shape[0], canvas.shape[1])
        return Tile(Mode.EXACT, exact.encode_tile(canvas, box, peak, self.recipe.effort))

    def _lossy_tile(
        self, canvas: np.ndarray, peak: int, settings: mixture.Settings, measure: bool
    ) -> Tile:
        """Return the cheapest tile. With `measure`, leave what it decodes to on the canvas."""
        assert self.recipe.lossy is not None
        box, decoded = (
            (0, 0, canvas.shape[0], canvas.shape[1]),
            np.empty_like(canvas) if measure else None,
        )
        data = mixture.encode_tile(canvas, box, peak, settings, self.recipe.lossy.network, decoded)
        if 8 * len(data) >= _BITS_NEAR_EXACT * canvas.size:
            rival = self._exact_tile(canvas, peak)
            if len(rival.data) <= len(data):
                return rival
        if decoded is not None:
            canvas[...] = decoded
        return Tile(Mode.MIXTURE, data)

    def _measure(
        self, layout: Layout, canvases: list[np.ndarray], by_box: list[list[Tile]]
    ) -> Distortion:
        strengths = {
            number: mixture.seam_strength(tiles[0].data)
            for number, tiles in enumerate(by_box)
            if tiles[0].mode == Mode.MIXTURE
        }
        mend_seams(layout, canvases[0], layout.whole, strengths)
        decoded = samples_of(layout, canvases, None, self._threads)
        return page_distortion(self.page, decoded, self.recipe.alpha, self.recipe.span)
