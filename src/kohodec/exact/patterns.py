"""Codes text, charts and masks exactly, by copying from where the same pattern was before.

For each pixel, copies compete by how well they explain its surroundings. Their colours are
offered one by one, best first; if none is right, the colour is spelled out.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.entropy import rans
from kohodec.exact import matches, spans
from kohodec.exact.colours import spell_colour
from kohodec.exact.decisions import Jury, decide, decide_by_habit, mix, new_jury, vector_of
from kohodec.exact.matches import NEAREST_4, NEAREST_12, NEAREST_24, SOURCES, Scene
from kohodec.exact.sheet import BLOCK, COLOUR_BITS, MARGIN, TOP_MARGIN, Blocks, Sheet
from kohodec.exact.streams import as_array, require, stream_of
from kohodec.native import simd
from kohodec.native.bits import as_int, bit_length, count_ones
from kohodec.native.jit import inline, kernel

_OFFERS = 4
_NO_RANK = 1 << 12
_OFFER_TOPIC = 1
_FIRST_HABIT = 8
_MOST_PIXEL_TOKENS = _OFFERS + COLOUR_BITS
_MOST_SPAN_TOKENS = 1 + BLOCK * _MOST_PIXEL_TOKENS


class Draft(NamedTuple):
    """The decisions for a sheet, before they become bytes."""

    tokens: NDArray[np.uint32]
    ends: NDArray[np.int32]  # By row and span, the number of tokens up to its end.

    def stream(self) -> bytes:
        return stream_of(self.tokens, self.tokens.size)


def draft(sheet: Sheet, given: Blocks) -> Draft | None:
    """Code all but the `given` blocks, or give up on a large sheet that is mostly new colours."""
    count = sheet.pixels.size
    tokens = np.empty(
        min(_MOST_PIXEL_TOKENS * count, 4 * count + (1 << 20)) + _MOST_SPAN_TOKENS, np.uint32
    )
    ends = np.empty((sheet.pixels.shape[0], given.shape[1]), np.int32)
    filled = _write(tokens, _new_model(sheet), given, ends)
    return None if filled + _MOST_SPAN_TOKENS > tokens.size else Draft(tokens[:filled], ends)


def decode(data: bytes, sheet: Sheet, given: Blocks) -> None:
    """Fill all of the sheet but the `given` blocks, which hold their pixels already."""
    require(_read(as_array(data), _new_model(sheet), given, np.empty((0, 0), np.int32)))


def _new_model(sheet: Sheet) -> tuple[Any, ...]:
    """Return the fields of a `Jury` and of a `Scene`, and room for the spans' fates."""
    bits = min(max(sheet.pixels.size.bit_length() + 1, 12), 19)
    stride = sheet.padded.shape[1]
    distances = np.full(stride, stride, np.int32)
    latest = np.zeros((matches.TEMPLATES, 1 << bits - 2), np.int32)
    scene = (sheet.padded.reshape(-1), stride, distances, latest, sheet.bands, sheet.depth)
    return new_jury(bits), scene, np.zeros(sheet.grid[1] + 2, np.uint8)


@kernel
def _write(tokens: NDArray[Any], model: Any, given: Blocks, ends: NDArray[np.int32]) -> int:
    return _code_sheet(rans.start_writing(tokens), model, given, ends).filled


@kernel
def _read(data: NDArray[Any], model: Any, given: Blocks, ends: NDArray[np.int32]) -> bool:
    return rans.read_to_end(_code_sheet(rans.start_reading(data), model, given, ends))


@inline
def _code_sheet(coder: Any, model: Any, given: Blocks, ends: NDArray[np.int32]) -> Any:
    jury, scene, fates = Jury(*model[0]), Scene(*model[1]), model[2]
    width = scene.stride - 2 * MARGIN
    for row in range(scene.pixels.size // scene.stride - TOP_MARGIN):
        for span in range(given.shape[1]):
            tokens, filled = coder[:2]  # If it is a writer.
            if rans.is_writing(coder) and tokens.size - filled < _MOST_SPAN_TOKENS:
                return coder
            if not given[row // BLOCK, span]:
                column = span * BLOCK
                place = (TOP_MARGIN + row) * scene.stride + MARGIN + column
                count = min(BLOCK, width - column)
                coder, fate = spans.code_span(coder, jury, scene, fates, place, span, count)
                fates[span + 1] = fate
                if fate != spans.COPIED:
                    coder = _code_pixels(coder, jury, scene, place, column, count, fate)
            if rans.is_writing(coder):
                ends[row, span] = coder[1]
    return coder


@inline
def _code_pixels(
    coder: rans.Coder, jury: Jury, scene: Scene, place: int, column: int, count: int, fate: int
) -> rans.Coder:
    # In a span that was refused a surprise is owed, and grows likelier until it comes.
    owed = fate == spans.REFUSED
    for i in range(count):
        due = owed * (count - i)
        coder, asked, right = _code_sure_copy(coder, jury, scene, place + i, column + i, due)
        if not right:
            coder, right = _code_contest(coder, jury, scene, place + i, column + i, due, asked)
        owed &= right
    return coder


@inline
def _code_sure_copy(
    coder: rans.Coder, jury: Jury, scene: Scene, place: int, column: int, due: int
) -> tuple[rans.Coder, bool, bool]:
    """Offer the copy from above without a contest, if it is flawless nearby and has support.

    Say whether it was offered, and whether it was right.
    """
    above, left = as_int(scene.distances[column + 1]), as_int(scene.distances[column])
    colour = scene.pixels[place - above]
    if colour != scene.pixels[place - left]:
        return coder, False, False
    around = matches.window(scene, place)
    unlike = matches.differences(scene, around, place - above)
    if unlike & NEAREST_24:
        return coder, False, False
    others = simd.mask_bits(around != colour)
    habit = due * 3 + (others & NEAREST_12 == 0) + (others & NEAREST_4 == 0)
    habit = habit * 4 + (above == scene.stride) * 2 + (above == left)
    habit = _FIRST_HABIT + habit * 4 + min(bit_length(count_ones(unlike)), 3)
    coder, right = decide_by_habit(coder, jury, habit, scene.pixels[place] == colour)
    if right:
        scene.pixels[place] = colour
    return coder, True, right


@inline
def _grade(rank: int) -> int:
    """Return the logarithm of a rank's unlikeness, in half octaves."""
    return bit_length((rank >> 3) * (rank >> 3))


@inline
def _code_contest(
    coder: rans.Coder, jury: Jury, scene: Scene, place: int, column: int, due: int, refused: bool
) -> tuple[rans.Coder, bool]:
    """Write or read one pixel, and say whether the first offer was right.

    If the copy from above was `refused` already, that counts as the first offer.
    """
    around = matches.window(scene, place)
    hashes = matches.template_hashes(around)
    rivals = matches.find_rivals(scene, place, column, around, hashes)
    west, north = as_int(scene.pixels[place - 1]), as_int(scene.pixels[place - scene.stride])
    ranks = rivals.ranks
    best = rank = as_int(simd.least(ranks))
    if refused:
        ranks = simd.select(rivals.colours == simd.lane(rivals.colours, 0), _NO_RANK, ranks)
        rank = as_int(simd.least(ranks))
    for attempt in range(as_int(refused), _OFFERS):
        if rank == _NO_RANK:
            break
        colour = as_int(simd.lane(rivals.colours, rank & SOURCES - 1))
        distance = as_int(simd.lane(rivals.distances, rank & SOURCES - 1))
        backers = rivals.colours == colour
        ranks = simd.select(backers, _NO_RANK, ranks)
        grade, rank = _grade(rank), as_int(simd.least(ranks))
        unlike = matches.differences(scene, around, place - distance) & NEAREST_12
        key = mix(colour, 0)
        contexts = vector_of(
            simd.mask_bits(backers) * 4 + min(grade >> 2, 3),
            (grade * 32 + _grade(rank)) * 32 + due,
            simd.mask_bits(around == colour) & NEAREST_12,
            unlike * 4 + (colour == west) * 2 + (colour == north),
            mix(mix(colour, west), north),
            key + hashes[0],
            key + hashes[1],
            key + hashes[2],
        )
        topic, neuron = _OFFER_TOPIC + min(attempt, 1), min(attempt, 2) * 8 + min(grade + 1 >> 1, 7)
        coder, right = decide(coder, jury, topic, neuron, contexts, scene.pixels[place] == colour)
        if right:
            scene.pixels[place], scene.distances[column + 1] = colour, distance
            return coder, attempt == 0
    distance = as_int(simd.lane(rivals.distances, best & SOURCES - 1))
    coder, colour = spell_colour(coder, jury, scene, place, place - distance, _grade(best))
    scene.pixels[place], scene.distances[column + 1] = colour, distance
    return coder, False
