"""Time each kind of data and target, small and large, against a plain RGB photo of that size.

python benchmarks/wide.py PHOTO

The photo should have a few megapixels. Each figure is time per sample, on one thread, as a
multiple of the first row's. A feature that has fallen behind stands out.
"""

import argparse
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from folders import read_as
from PIL import Image

import kohodec
from kohodec.scoring.measure import Stopwatch

SMALL = (96, 96)


def through_jpeg(photo: np.ndarray) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(photo).save(file, "JPEG", quality=85)
    return np.array(Image.open(file))


def cases(photo: np.ndarray) -> Iterator[tuple[str, np.ndarray, dict[str, Any]]]:
    grey, rng = photo[..., 1].copy(), np.random.default_rng(0)
    deep = photo * np.uint16(257) ^ rng.integers(0, 64, photo.shape, np.uint16)
    scan, reals = deep[..., 1] >> 4, deep[..., 1] / np.float32(7)
    y, x = np.indices(grey.shape) / np.reshape(grey.shape, (2, 1, 1)) - 0.5
    disc = np.clip((0.45 - np.hypot(y, x)) * 20_000, 0, 255).astype(np.uint8)
    yield "RGB", photo, {}
    yield "RGB from a JPEG", through_jpeg(photo), {}
    yield "RGB, quality 95", photo, {"quality": 95}
    yield "RGB, `size=`", photo, {"size": photo.size // 24}
    yield "RGB, `psnr=`", photo, {"psnr": 38}
    yield "RGB, `max_error=2`", photo, {"max_error": 2}
    yield "RGB, lossless", photo, {"lossless": True}
    yield "RGBA", np.dstack([photo, disc]), {"alpha": True}
    yield "Grey", grey, {}
    yield "Mask", grey > np.median(grey), {}
    yield "16-bit RGB, quality 75", deep, {"quality": 75}
    yield "16-bit RGB, lossless", deep, {}
    yield "12-bit grey, quality 75", scan, {"quality": 75}
    yield "12-bit grey, `max_error=2`", scan, {"max_error": 2}
    yield "Signed grey, lossless", scan.astype(np.int16) - 1024, {}
    yield "Floats, quality 75", reals, {"quality": 75}
    yield "Floats with NaN, quality 75", np.where(disc, reals, np.nan), {"quality": 75}
    yield "Floats, `max_error=1`", reals, {"max_error": 1}
    yield "Floats, lossless", reals, {}
    yield "8 bands, quality 75", np.dstack([deep] * 3)[..., :8], {"quality": 75, "axes": "YXC"}
    yield "Stack, lossless", np.moveaxis(deep >> 4, 2, 0).copy(), {"axes": "ZYX"}


def times(photo: np.ndarray, runs: int) -> dict[str, np.ndarray]:
    watch, found = Stopwatch(), {}
    for title, pixels, options in cases(photo):
        data, encoding = watch.best(partial(kohodec.encode, pixels, threads=1, **options), runs)
        _, decoding = watch.best(partial(kohodec.decode, data, threads=1), runs)
        found[title] = np.array([encoding, decoding]) / pixels.size
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    photo = read_as(parser.parse_args().photo, "RGB")
    small = times(np.array(Image.fromarray(photo).resize(SMALL)), runs=20)
    large = times(photo, runs=3)
    print("| | 96x96: encode | decode | Large: encode | decode |\n|---|---:|---:|---:|---:|")
    for title in large:
        ratios = np.concatenate([each[title] / each["RGB"] for each in (small, large)])
        print(f"| {title} |", " | ".join(f"{ratio:.1f}" for ratio in ratios), "|")


if __name__ == "__main__":
    main()
