"""How a page is cut into tiles."""

import functools
import math
from itertools import pairwise
from typing import NamedTuple

UNIT = 64  # Tiles start on multiples of this.
USUAL_SIDE = 512
LONGEST_SIDE = 4096

_BATCH_SAMPLES = 1 << 21  # For each thread.
_MOST_BATCHED = 256


class Box(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    @property
    def slices(self) -> tuple[slice, slice]:
        top, left, height, width = self
        return slice(top, top + height), slice(left, left + width)

    @property
    def plain(self) -> tuple[int, int, int, int]:
        """As a bare tuple, since Numba takes long to recognise a named one."""
        return self[:]

    def within(self, window: "Box") -> "Box":
        """Return this box as seen from the corner of another."""
        return Box(self.top - window.top, self.left - window.left, self.height, self.width)

    def is_near(self, other: "Box", margin: int) -> bool:
        """Return whether this box overlaps another that is grown by a margin."""
        return (
            -self.height - margin < self.top - other.top < other.height + margin
            and -self.width - margin < self.left - other.left < other.width + margin
        )

    def through(self, last: "Box") -> "Box":
        """Return the box from this one's top left corner to another's bottom right."""
        bottom, right = last.top + last.height, last.left + last.width
        return Box(self.top, self.left, bottom - self.top, right - self.left)


def units(side: int) -> int:
    return -(-side // UNIT)


def fewest_parts(side: int) -> int:
    return -(-side // LONGEST_SIDE)


def parts_of(side: int, wanted: int) -> int:
    """Return into how many parts to cut a side so that they come nearest to a wanted length."""
    return max((side + wanted // 2) // wanted, fewest_parts(side))


def pages_at_once(page_shape: tuple[int, ...], threads: int) -> int:
    """Return how many pages keep threads busy: one, if it has tiles enough to share."""
    return max(threads * min(_BATCH_SAMPLES // math.prod(page_shape), _MOST_BATCHED), 1)


@functools.lru_cache(16)
def cut(height: int, width: int, rows: int, columns: int) -> tuple[Box, ...]:
    """Return the tiles of a page, row by row."""
    return tuple(
        Box(top, left, bottom - top, right - left)
        for top, bottom in pairwise(_edges(height, rows))
        for left, right in pairwise(_edges(width, columns))
    )


def _edges(side: int, parts: int) -> list[int]:
    return [UNIT * (units(side) * part // parts) for part in range(parts)] + [side]
