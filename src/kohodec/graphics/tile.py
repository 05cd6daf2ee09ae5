"""Codes one tile of a screenshot or a drawing with loss.

Blocks that look like photos go to the mixture codec. The rest is repainted from a codebook of
colours and then coded exactly by the pattern coder, which may copy from both kinds.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.exact import patterns, survey
from kohodec.exact import sheet as sheets
from kohodec.exact import tile as exact
from kohodec.exact.layers import read_blocks, write_blocks
from kohodec.exact.sheet import Blocks, Sheet
from kohodec.exact.streams import require
from kohodec.exact.tile import Box, bands_of, window_of
from kohodec.graphics import choice
from kohodec.graphics.palette import Runs
from kohodec.graphics.photos import decode_photos, encode_photos
from kohodec.mixture.network import Network
from kohodec.mixture.tile import Settings

# The estimate for the mixture codec alone is rough, so it is tried unless it is this far behind.
_DOUBT = 2.3
_LEAST_SAVING = 16  # Bytes. A file with a lossy tile must also name its network.


class CodedTile(NamedTuple):
    data: bytes
    is_exact: bool  # If so, `data` is a tile of the exact coder.


class _Candidate(NamedTuple):
    cost: float
    data: bytes
    sheet: Sheet


def encode_tile(
    canvas: NDArray[Any],
    box: Box,
    peak: int,
    settings: Settings,
    network: Network,
    reconstruction: NDArray[Any] | None = None,
) -> CodedTile:
    """Code a box of a canvas that `is_graphic` accepts. Arguments are as for a mixture tile."""
    pixels = window_of(canvas, box)
    encoder = _Encoder(pixels, peak, settings, network)
    best = min(encoder.candidates(), key=lambda candidate: candidate.cost)
    # Loss can cost bytes: a computed gradient repeats exactly until it is repainted.
    rival = exact.encode_tile(canvas, box, peak, settings.effort)
    is_exact = len(rival) < len(best.data) + _LEAST_SAVING
    if reconstruction is not None:
        _paint(encoder.sheet if is_exact else best.sheet, window_of(reconstruction, box), peak)
    return CodedTile(rival if is_exact else best.data, is_exact)


def decode_tile(data: bytes, canvas: NDArray[Any], box: Box, peak: int, network: Network) -> None:
    """Fill a box of a canvas with samples in `0..peak`, or raise `FormatError`."""
    window = window_of(canvas, box)
    require(sheets.fits(window.shape[2], peak))
    photos, data = read_blocks(data, sheets.grid_of(*window.shape[:2]))
    if photos.any():
        pixels, data = decode_photos(data, photos, window, peak, network)
        sheet = _sheet_of(pixels, peak)
    else:
        sheet = sheets.blank_sheet((window.shape[2], *window.shape[:2]), peak)
    patterns.decode(data, sheet, photos)
    _paint(sheet, window, peak)


def _sheet_of(pixels: NDArray[Any], peak: int) -> Sheet:
    return sheets.sheet_of(np.array(bands_of(pixels), np.uint16), peak)


def _paint(sheet: Sheet, pixels: NDArray[Any], peak: int) -> None:
    for band, plane in zip(bands_of(pixels), sheet.planes(peak), strict=True):
        band[...] = plane


class _Encoder:
    def __init__(
        self, pixels: NDArray[Any], peak: int, settings: Settings, network: Network
    ) -> None:
        self.pixels, self.peak, self.settings, self.network = pixels, peak, settings, network
        self.price = choice.PRICE * settings.step**2
        self.sheet = _sheet_of(pixels, peak)
        marks = survey.new_patterns(self.sheet)
        self.recorded = survey.recorded_blocks(marks)
        self.recorded &= survey.is_mixed(self.recorded)
        self.runs = Runs(self.sheet, marks, self.recorded)

    def candidates(self) -> Iterator[_Candidate]:
        """Yield the ways to split the tile that may be the cheapest."""
        outlook = choice.outlook(self.sheet, self.peak, self.settings.step)
        photos, least = self.recorded, np.inf
        painting = self.runs.repainted(self.price, photos)
        if trial := patterns.draft(painting.sheet, photos):
            costs = painting.errors + self.price * choice.block_bits(trial)
            if not photos.any():
                least = costs.sum()
                yield _Candidate(least, write_blocks(photos) + trial.stream(), painting.sheet)
            photos = choice.photo_blocks(costs, outlook, photos, self.price)
            if photos.any() and not photos.all() and (layered := self._layered(photos)):
                least = min(least, layered.cost)
                yield layered
        if outlook.costs.sum() < _DOUBT * least and (plain := self._layered(photos | True)):
            yield plain

    def _layered(self, photos: Blocks) -> _Candidate | None:
        data, decoded = encode_photos(self.pixels, photos, self.peak, self.settings, self.network)
        painting = self.runs.repainted(self.price, photos)
        inside = sheets.pixels_of(photos, *decoded.shape[:2])
        np.copyto(painting.sheet.pixels, _sheet_of(decoded, self.peak).pixels, where=inside)
        if not (draft := patterns.draft(painting.sheet, photos)):
            return None
        data = write_blocks(photos) + data + draft.stream()
        error = painting.errors.sum() + _photo_error(self.pixels, decoded, photos)
        return _Candidate(error + self.price * 8 * len(data), data, painting.sheet)


def _photo_error(pixels: NDArray[Any], decoded: NDArray[Any], photos: Blocks) -> float:
    total = 0.0
    for row in np.flatnonzero(photos.any(1)):
        place = np.s_[row * sheets.BLOCK : (row + 1) * sheets.BLOCK]
        misses = np.subtract(pixels[place], decoded[place], dtype=np.float32)
        by_column = np.einsum("yxc,yxc->x", misses, misses)
        total += float(by_column @ photos[row].repeat(sheets.BLOCK)[: len(by_column)])
    return total
