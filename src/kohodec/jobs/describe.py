"""The facts of one compressed file, in the types that JSON has."""

import math
from pathlib import Path
from typing import Any

from kohodec import api
from kohodec.container.header import SeriesEntry
from kohodec.container.reader import Reader
from kohodec.jobs.opening import is_text
from kohodec.metadata.sections import orientation_of
from kohodec.picture import DTYPES, Picture

Size = tuple[int, int] | None


def describe(path: Path, size: Size = None) -> dict[str, Any]:
    """`size` is the width and height of a text file that does not give them."""
    with path.open("rb") as file:
        if is_text(file):
            from kohodec.classic import text

            classic = text.describe_text(file.read(), size)
            series = SeriesEntry(tuple(classic.pop("shape")), DTYPES[0], "YXC", False)
            return (
                _shapes(path, [series]) | _TEXT | {"method": classic["method"], "classic": classic}
            )
        info = api.info(file)
        Reader(file).page(info.pages - 1)  # Its index shows whether the file is cut short.
        facts = _shapes(path, list(info.series)) | {
            "palette": None if info.palette is None else len(info.palette),
            "orientation": orientation_of(info.metadata),
            "metadata": {name: len(content) for name, content in info.metadata.items()},
        }
        facts |= {
            name: info[name] for name in ("method", "network", "max_error", "psnr", "version")
        }
        if info.method != "mixture":
            from kohodec.classic import codec

            facts["classic"] = codec.describe(api.classic_payload(file))
        return facts


_TEXT = dict.fromkeys(("palette", "network", "max_error", "psnr")) | {
    "orientation": 1,
    "metadata": {},
    "version": "text",
}


def _shapes(path: Path, series: list[SeriesEntry]) -> dict[str, Any]:
    size = path.stat().st_size
    pixels = sum(one.page_count * math.prod(one.page_shape[:2]) for one in series)
    arrays = [one._asdict() | {"dtype": one.dtype.name} for one in series]
    pages = sum(one.page_count for one in series)
    return {"size": size, "bpp": 8 * size / pixels, **arrays[0], "pages": pages, "series": arrays}


def codebook_of(path: Path, size: Size = None) -> Picture:
    from kohodec.classic import drawing

    with path.open("rb") as file:
        if is_text(file):
            return Picture.of(drawing.draw_text_codebook(file.read(), size))
        shape = (*api.info(file).shape, 1)[:3]
        return Picture.of(drawing.draw_codebook(api.classic_payload(file), shape))
