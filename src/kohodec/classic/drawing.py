"""A picture of what a classic network learnt: its blocks, and where each one won."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from kohodec.classic import payload
from kohodec.classic.blocks import block_grid
from kohodec.classic.hidden import Hidden
from kohodec.classic.lookup import GAIN_BITS, Lookup, rows_of
from kohodec.classic.text import Size, read_text

_SHEET_SIDE = 640  # About, in pixels.
_MARGIN, _CAPTION, _FRAME = 16, 26, 2
_LEAST_WIDTH = 360  # Of a panel, so that its caption fits.
_MID_GREY = 128
# Winners are numbered from dark to bright, and so is this ramp of colours.
_RAMP = np.array([(24, 12, 72), (36, 92, 196), (24, 168, 140), (240, 150, 40), (255, 240, 130)])


class Codebook(NamedTuple):
    """A file's neurons as pictures, and the winner of each block."""

    blocks: NDArray[np.uint8]  # (neurons, block, block). Directions are shown about mid-grey.
    winners: NDArray[np.intp]  # (planes, rows, columns)


def _codebook_of(code: Lookup | Hidden, shape: tuple[int, ...]) -> Codebook:
    """A hidden layer has no winners, so there it is the neuron that adds most to the block."""
    grid = block_grid(shape, code.block)
    rows: NDArray[Any]
    winners: NDArray[Any]
    if isinstance(code, Lookup):
        gain = _MID_GREY >> GAIN_BITS if code.gains.size else 1
        rows, winners = rows_of(code.table, code.block) * gain, code.winners
    elif len(code.weights):
        weights = code.weights.astype(np.float32)
        rows = _MID_GREY + 127 * weights / np.abs(weights).max(axis=1, keepdims=True).clip(1)
        levels = np.abs(code.activations - code.zeros[:, None].astype(np.float32))
        winners = (levels * np.linalg.norm(weights, axis=1, keepdims=True)).argmax(axis=0)
    else:
        rows, winners = code.offsets[None] >> 8, np.zeros(grid, np.uint16)
    blocks = rows.clip(0, 255).astype(np.uint8).reshape(-1, code.block, code.block)
    return Codebook(blocks, winners.astype(np.intp).reshape(grid))


def read_codebook(data: bytes, shape: tuple[int, ...]) -> Codebook:
    """Return the neurons and winners in the payload of an `(H, W, C)` or `(H, W)` page."""
    shape = (*shape, 1)[:3]
    return _codebook_of(payload.read(data, shape), shape)


def draw_codebook(data: bytes, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Draw the payload of an `(H, W, C)` page, as RGB pixels."""
    return _draw(read_codebook(data, shape))


def draw_text_codebook(data: bytes, size: Size | None = None) -> NDArray[np.uint8]:
    """Draw a file in the text format, as RGB pixels."""
    file = read_text(data, size)
    return _draw(_codebook_of(file.table.without_dead_neurons().in_integers(), file.shape))


def _draw(codebook: Codebook) -> NDArray[np.uint8]:
    count, side = codebook.blocks.shape[:2]
    stops = np.linspace(0, max(count - 1, 1), len(_RAMP))
    colours = np.stack([np.interp(np.arange(count), stops, band) for band in _RAMP.T], axis=1)
    sheet = _sheet(codebook.blocks, colours.astype(np.uint8))
    names = ("red", "green", "blue") if len(codebook.winners) == 3 else ("grey",)
    room = sheet.width, (sheet.height + _CAPTION) // len(names) - _CAPTION
    maps = [_fitted(colours.astype(np.uint8)[plane], room) for plane in codebook.winners]

    left = max(sheet.width, _LEAST_WIDTH) + 2 * _MARGIN
    size = left + max(maps[0].width, _LEAST_WIDTH) + _MARGIN, sheet.height + _CAPTION + 2 * _MARGIN
    page = Image.new("RGB", size, "white")
    caption = f"{count} neuron{'s' * (count > 1)} of {side} x {side}, framed in their map colours"
    _place(page, sheet, _MARGIN, _MARGIN, caption)
    for i, (name, image) in enumerate(zip(names, maps, strict=True)):
        top = _MARGIN + i * (room[1] + _CAPTION)
        _place(page, image, left, top, f"Winner of each block, {name} plane")
    return np.array(page)


def _sheet(blocks: NDArray[np.uint8], colours: NDArray[np.uint8]) -> Image.Image:
    """Lay the enlarged blocks out in a square, each in a frame of its colour."""
    count, side = blocks.shape[:2]
    across = math.isqrt(count - 1) + 1
    zoom = max(1, (_SHEET_SIDE // across - 2 * _FRAME - 1) // side)
    framed = side * zoom + 2 * _FRAME
    cell = framed + 1
    sheet = np.full((across * cell, across * cell, 3), 255, np.uint8)
    for neuron, (block, colour) in enumerate(zip(blocks, colours, strict=True)):
        tile = sheet[neuron // across * cell :, neuron % across * cell :][:framed, :framed]
        tile[:] = colour
        tile[_FRAME:-_FRAME, _FRAME:-_FRAME] = block.repeat(zoom, 0).repeat(zoom, 1)[..., None]
    return Image.fromarray(sheet)


def _fitted(pixels: NDArray[np.uint8], room: tuple[int, int]) -> Image.Image:
    height, width = pixels.shape[:2]
    zoom = min(room[0] / width, room[1] / height)
    size = max(1, int(width * zoom)), max(1, int(height * zoom))
    return Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST)


def _place(page: Image.Image, panel: Image.Image, left: int, top: int, caption: str) -> None:
    ImageDraw.Draw(page).text((left, top + 4), caption, "black", ImageFont.load_default(14))
    page.paste(panel, (left, top + _CAPTION))
