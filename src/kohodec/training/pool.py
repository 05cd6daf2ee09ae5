"""A fair, seeded sample of crops from any number of pictures, in bounded memory."""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kohodec.coding.grid import Box, cut, parts_of
from kohodec.coding.options import Options
from kohodec.coding.page_encoder import PageEncoder
from kohodec.coding.recipe import recipe_for
from kohodec.picture import Picture, Series

POOL_SAMPLES = 1 << 26

_SIDE = 320  # Or up to half more, so that the trainer's own crops of these vary.
_LEAST_CHARGE = 1 << 12  # Samples, so that tiny pictures cannot fill memory with bookkeeping.


class Crop(NamedTuple):
    rank: float
    picture: int  # The number of its source.
    canvas: np.ndarray  # As the lossy coder would see it, in one or three bands.
    peak: int
    tune: str


class Pool:
    """Keeps the crops of lowest rank.

    A picture's crops rank u, u + 1, u + 2... for a random u below 1. So each picture gives one
    before any gives two, and once the pool is full of first crops most pictures are not even read.
    """

    def __init__(self, seed: int, tune: str | None) -> None:
        self.pictures = 0
        self._rng = np.random.default_rng(seed)
        self._options = Options(quality=50, tune=tune)
        self._heap: list[tuple[float, Crop]] = []
        self._samples = 0
        self._bar = math.inf  # The lowest rank that has been turned out.

    def crops(self) -> list[Crop]:
        return [crop for _, crop in sorted(self._heap, key=lambda entry: -entry[0])]

    def offer(self, read: Callable[[], Picture | None]) -> None:
        self.pictures += 1
        first_rank = self._rng.random()
        if first_rank < self._bar and (picture := read()) is not None:
            for crop in self._crops_of(picture, first_rank):
                self._add(crop)

    def _add(self, crop: Crop) -> None:
        if crop.rank >= self._bar:
            return
        heapq.heappush(self._heap, (-crop.rank, crop))
        self._samples += max(crop.canvas.size, _LEAST_CHARGE)
        while self._samples > POOL_SAMPLES:
            _, worst = heapq.heappop(self._heap)
            self._samples -= max(worst.canvas.size, _LEAST_CHARGE)
            self._bar = worst.rank

    def _crops_of(self, picture: Picture, first_rank: float) -> Iterator[Crop]:
        for series in picture.series:
            recipe = recipe_for(series, picture, self._options, measure=False)
            if recipe.lossy is None:
                continue
            places = self._places(series, first_rank)
            first_rank += len(places)
            for number, on_page in itertools.groupby(sorted(places), key=lambda place: place[0]):
                encoder = PageEncoder(series.read_page(number), recipe, threads=1)
                for _, box, rank in on_page:
                    if (canvas := encoder.lossy_canvas(box)) is not None:
                        peak, tune = recipe.lossy.mapping.top, recipe.lossy.tune
                        yield Crop(rank, self.pictures, self._some_bands(canvas), peak, tune)

    def _places(self, series: Series, first_rank: float) -> list[tuple[int, Box, float]]:
        """Choose pages and boxes at random, as many as may get in, and rank them."""
        height, width = series.page_shape[:2]
        boxes = cut(height, width, parts_of(height, _SIDE), parts_of(width, _SIDE))
        total = series.page_count * len(boxes)
        room = POOL_SAMPLES // max(height * width // len(boxes), _LEAST_CHARGE)
        count = math.ceil(max(min(total, room, self._bar - first_rank), 0))
        return [
            (int(place) // len(boxes), boxes[place % len(boxes)], first_rank + turn)
            for turn, place in enumerate(self._rng.choice(total, count, replace=False))
        ]

    def _some_bands(self, canvas: np.ndarray) -> np.ndarray:
        """Return one of the groups in which bands are coded: by threes, then singly."""
        band, by_threes = self._rng.integers(canvas.shape[2]), canvas.shape[2] // 3 * 3
        group = (
            slice(band // 3 * 3, band // 3 * 3 + 3) if band < by_threes else slice(band, band + 1)
        )
        return canvas[..., group].copy()
