"""Reading a folder of pictures, for all the benchmarks."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from kohodec.scoring.codec import Pixels


def picture_paths(folder: Path) -> list[Path]:
    known = Image.registered_extensions()
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in known]
    if not paths:
        raise SystemExit(f"{folder} holds no pictures")
    return paths


def read_flat(path: Path) -> Pixels:
    """8-bit grey or RGB, on white where it is transparent."""
    with Image.open(path) as image:
        if image.mode.startswith(("I", "F")):
            raise SystemExit(f"{path} is deeper than the 8 bits that the peers take")
        white = Image.new("RGBA", image.size, "white")
        flat = Image.alpha_composite(white, image.convert("RGBA"))
        return np.array(flat.convert("L" if image.mode == "L" else "RGB"))


def read_whole(path: Path) -> Pixels:
    """With its alpha or its 16 bits, and with colours in place of a palette."""
    with Image.open(path) as image:
        if image.mode in ("L", "RGB", "RGBA", "I;16"):
            return np.array(image)
        return np.array(image.convert("RGBA" if image.has_transparency_data else "RGB"))


def read_as(path: Path, mode: str = "RGB") -> Pixels:
    with Image.open(path) as image:
        return np.array(image.convert(mode))


def read_pictures(
    folder: Path, every: int = 1, read: Callable[[Path], Pixels] = read_flat
) -> list[Pixels]:
    return [read(path) for path in picture_paths(folder)[::every]]
