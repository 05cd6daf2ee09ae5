"""Splits a tile by blocks between the pattern coder and another one, which goes first."""

import numpy as np

from kohodec.exact import patterns
from kohodec.exact.sheet import Blocks, Sheet, blank_sheet, sheet_of
from kohodec.exact.streams import split_part, with_length


def no_blocks(sheet: Sheet) -> Blocks:
    return np.zeros(sheet.grid, np.bool_)


def write_blocks(blocks: Blocks) -> bytes:
    """Code the flags as a small picture of one bit."""
    sheet = sheet_of(blocks[None].astype(np.uint16), 1)
    draft = patterns.draft(sheet, no_blocks(sheet))
    assert draft is not None  # A pixel of one bit takes at most three decisions.
    return with_length(draft.stream())


def read_blocks(data: bytes, grid: tuple[int, int]) -> tuple[Blocks, bytes]:
    """Return the flags, and the bytes that follow them."""
    stream, rest = split_part(data)
    sheet = blank_sheet((1, *grid), 1)
    patterns.decode(stream, sheet, no_blocks(sheet))
    return sheet.pixels != 0, rest
