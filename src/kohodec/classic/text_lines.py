"""Reading the text format's lines of numbers, and naming the line that is wrong."""

import math
import re
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.lookup import MOST_VALUE
from kohodec.classic.settings import MOST_BLOCK, TABLE_METHODS
from kohodec.errors import FormatError

_FIELD = re.compile(r"(\w+)\s*=\s*(\S*)")
_FIELD_RANGES = {
    "width": (1, 2**31),
    "height": (1, 2**31),
    "channels": (1, 3),
    "block": (1, MOST_BLOCK),
    "seed": (0, 2**32 - 1),
    "scale": (0, MOST_VALUE),
}


class Column(NamedTuple):
    name: str
    least: int
    most: int
    is_whole: bool = False

    def allows(self, value: float) -> bool:
        return self.least <= value <= self.most and (value.is_integer() or not self.is_whole)

    def __str__(self) -> str:
        kind = "a whole number " * self.is_whole
        return f"{self.name} must be {kind}from {self.least} to {self.most}"


def _number(word: str) -> float:
    """Read a number as `np.loadtxt` does, or return NaN."""
    try:
        return float(word) if word.isascii() and "_" not in word else math.nan
    except ValueError:
        return math.nan


class Lines:
    """The lines of numbers in a file, handed out in order, and the fields of its `#` lines."""

    def __init__(self, text: str) -> None:
        self.fields: dict[str, float] = {}
        self.method: str | None = None
        self.sizes: dict[str, int] = {}
        self._texts: list[str] = []
        self._numbers: list[int] = []
        self._taken = 0
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line and not line.startswith("#"):
                self._texts.append(line)
                self._numbers.append(number)
            elif not self._texts:
                self._read_fields(line, number)

    def _read_fields(self, line: str, number: int) -> None:
        for name, text in _FIELD.findall(line.lower()):
            if name == "method" and text in TABLE_METHODS:
                self.method = text
            elif name in _FIELD_RANGES:
                value, (least, most) = _number(text), _FIELD_RANGES[name]
                is_valid = least <= value <= most and (name == "scale" or value.is_integer())
                if not is_valid or (name, value) == ("channels", 2):
                    raise FormatError(f"line {number}: {name} cannot be {text[:20]!r}")
                self.fields[name] = value

    @property
    def left(self) -> int:
        return len(self._texts) - self._taken

    def next_width(self) -> int:
        """Count the numbers on the next line."""
        return len(self._texts[self._taken].split()) if self.left else 0

    def fail(self, problem: str, ahead: int = 0) -> NoReturn:
        if ahead >= self.left:
            last = self._numbers[-1] if self._numbers else 0
            raise FormatError(f"the file ends after line {last}: {problem}")
        raise FormatError(f"line {self._numbers[self._taken + ahead]}: {problem}")

    def take(self, part: str, count: int, columns: list[Column], what: str) -> NDArray[Any]:
        """Return the next `count` lines as a matrix, or name the first that is wrong."""
        texts = self._texts[self._taken : self._taken + count]
        least, most, is_whole = (np.array(each) for each in list(zip(*columns, strict=True))[1:])
        try:
            rows = np.loadtxt(texts, ndmin=2, comments=None) if texts else np.empty(0)
        except ValueError:
            rows = np.empty(0)
        is_valid = rows.shape == (count, len(columns)) and np.all(
            (least <= rows) & (rows <= most) & (~is_whole | (rows == np.rint(rows)))
        )
        if not is_valid:
            self._explain(texts, count, columns, what)
        self._taken += count
        self.sizes[part] = sum(map(len, texts)) + count
        return rows

    def _explain(self, texts: list[str], count: int, columns: list[Column], what: str) -> None:
        for ahead, text in enumerate(texts):
            words = text.split()
            for word in words:
                if math.isnan(_number(word)):
                    advice = "separate numbers by spaces, and use a decimal point"
                    self.fail(f"{word[:20]!r} is not a number: {advice}", ahead)
            if len(words) != len(columns):
                numbers = f"{len(words)} number{'s' * (len(words) > 1)}"
                self.fail(f"expected {what} ({ahead + 1} of {count}), found {numbers}", ahead)
            for word, column in zip(words, columns, strict=True):
                if not column.allows(_number(word)):
                    self.fail(f"{column}, not {word[:20]}", ahead)
        self.fail(f"expected {count} lines of {what}, found {len(texts)}", len(texts))
