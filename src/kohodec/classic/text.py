"""The plain text form of a table method: N, N lines of weights, the winners, then any spreads."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kohodec.classic.blocks import block_grid, blocks_to_learn
from kohodec.classic.lookup import MOST_VALUE, look_up
from kohodec.classic.settings import (
    MOST_BLOCK,
    MOST_TABLE_NEURONS,
    TABLE_METHODS,
    Classic,
    Progress,
)
from kohodec.classic.table import Table
from kohodec.classic.text_lines import Column, Lines
from kohodec.errors import FormatError, InputError

Size = tuple[int, int]  # Width and height.

_START = re.compile(r"(?:\s*+#[^\r\n]*+)*+\s*+\d+[ \t]*[\r\n]\s*[-+.\d]|\s*#\s*kohodec\b")
_MID_GREY = 128


def encode_text(
    pixels: NDArray[np.uint8], classic: Classic, progress: Progress | None = None
) -> bytes:
    """Train a table method on `(H, W, 1 or 3)` pixels, and return the text file."""
    from kohodec.classic.table_training import train_table

    if not classic.has_table:
        raise InputError(f"the text format needs a table method: {', '.join(TABLE_METHODS)}")
    table = train_table(blocks_to_learn(pixels, classic), classic, progress)
    height, width, channels = pixels.shape
    header = f"# kohodec method={classic.name} {width=} {height=} {channels=} block={table.block}"
    if table.scale is not None:
        header += f" scale={table.scale:g}"
    if table.spreads is not None:
        header += f" seed={table.seed}"
    columns: list[Any] = [table.winners] if table.gains is None else [table.winners, table.gains]
    lines = [header, str(len(table.weights)), *_printed(table.weights)]
    lines += _printed(np.column_stack(columns))
    if table.spreads is not None:
        lines += _printed(table.spreads[np.unique(table.winners)])
    return "\n".join([*lines, ""]).encode()


def _printed(rows: NDArray[Any]) -> Iterable[str]:
    form = " ".join(["%g"] * rows.shape[1])
    return (form % row for row in zip(*rows.T.tolist(), strict=True))


def _as_text(data: bytes) -> str:
    return bytes(data).decode(json.detect_encoding(bytes(data[:4])), errors="replace")


def is_text(start: bytes) -> bool:
    """Say whether a file that begins with these bytes is in the text format."""
    return _START.match(_as_text(start)) is not None


class TextFile(NamedTuple):
    table: Table
    shape: tuple[int, int, int]
    method: str | None  # None if the file does not say.
    sizes: dict[str, int]


def read_text(data: bytes, size: Size | None = None) -> TextFile:
    """Parse a text file. One without the `#` line needs the picture's `size`."""
    lines = Lines(_as_text(data))
    width, height = _picture_size(lines.fields, size)
    counted = Column("the number of neurons", 1, MOST_TABLE_NEURONS, is_whole=True)
    neurons = int(lines.take("table", 1, [counted], counted.name)[0, 0])
    inputs = int(lines.fields.get("block", 0)) ** 2 or lines.next_width()
    block = math.isqrt(inputs)
    if block**2 != inputs or not 1 <= block <= MOST_BLOCK:
        lines.fail(f"expected the weights of a square block, such as 64, found {inputs}")
    weight = Column("a weight", -MOST_VALUE, MOST_VALUE)
    weights = lines.take("table", neurons, [weight] * inputs, f"{inputs} weights")

    per_plane = math.prod(block_grid((height, width, 1), block))
    # A grey file has at most one line of spreads for each line of winners.
    channels = int(lines.fields.get("channels", 3 if lines.left > 2 * per_plane else 1))
    columns = [Column("a winner", 0, neurons - 1, is_whole=True)]
    if lines.next_width() == 2:
        columns.append(Column("a gain", 0, 255, is_whole=True))
    what = f"a winner{' and a gain' * (len(columns) == 2)} for {width}x{height} pixels"
    coded = lines.take("indices", channels * per_plane, columns, what)
    gains = coded[:, 1].astype(np.uint8) if len(columns) == 2 else None
    table = Table(block, weights, coded[:, 0].astype(np.intp), gains)
    if gains is None:
        table = table._replace(scale=lines.fields.get("scale", _guess_scale(table)))

    if lines.left and lines.next_width() == len(columns) != inputs:
        lines.fail(f"there are more winners than {width}x{height} pixels have blocks")
    if lines.left or "seed" in lines.fields:
        table = _with_spreads(table, lines)
    if lines.left:
        lines.fail("expected the end of the file")
    return TextFile(table, (height, width, channels), lines.method, lines.sizes)


def _picture_size(fields: dict[str, float], given: Size | None) -> Size:
    if "width" not in fields or "height" not in fields:
        if given is None or min(given) < 1:
            raise FormatError("no # line gives the picture's size: give it, as in --shape 768x512")
        return given
    stated = int(fields["width"]), int(fields["height"])
    if given is not None and tuple(given) != stated:
        raise InputError("the # line says {}x{}, not {}x{}".format(*stated, *given))
    return stated


def _guess_scale(table: Table) -> float | None:
    """Weights of length 1 would be black as pixels, so without a scale they are shown mid-grey."""
    used = table.weights[np.unique(table.winners)]
    are_directions = np.abs(used).max() <= 1 and (used != np.rint(used)).any()
    return _MID_GREY * table.block if are_directions else None


def _with_spreads(table: Table, lines: Lines) -> Table:
    alive, inputs = np.unique(table.winners), table.block**2
    spreads = np.zeros_like(table.weights)
    columns = [Column("a spread", 0, MOST_VALUE)] * inputs
    spreads[alive] = lines.take("spreads", alive.size, columns, f"{inputs} spreads")
    return table._replace(spreads=spreads, seed=int(lines.fields.get("seed", 0)))


def decode_text(
    data: bytes, size: Size | None = None, *, max_samples: int = 1 << 30
) -> NDArray[np.uint8]:
    """Return the `(H, W, C)` pixels of a text file."""
    file = read_text(data, size)
    if math.prod(file.shape) > max_samples:
        raise FormatError(
            f"the picture has {math.prod(file.shape)} samples, over the limit of {max_samples}: "
            "raise max_samples if you trust the file"
        )
    return look_up(file.table.in_integers(), file.shape)


def describe_text(data: bytes, size: Size | None = None) -> dict[str, Any]:
    """Return what `describe` does for a payload, and the picture's shape."""
    table, shape, method, sizes = read_text(data, size)
    alive = np.unique(table.winners).size
    return {
        "method": method or ("kohonen" if table.gains is None and table.scale is None else "unit"),
        "shape": shape,
        "neurons": alive,
        "dead_neurons": len(table.weights) - alive,
        "block": table.block,
        "seed": table.seed,
        "spread": table.spreads is not None,
        "as_published": table.scale is not None,
        "bytes": sizes,
    }
