"""Race exact coding against JPEG XL, PNG and WebP on folders of pictures; print a Markdown table.

    python benchmarks/exact.py FOLDER... [--max-error N] [--efforts 3 5] [--every N]

All run in this process, warm, on one thread, from array to bytes and back, picture by picture in
turn, and every result is checked. With --max-error the peers code `(x + N) // (2 * N + 1)`, the
indices of the same lattice; making those is not in their time.
"""

import argparse
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from folders import read_pictures, read_whole
from PIL import Image

import kohodec
from kohodec.scoring.codec import Pixels
from kohodec.scoring.lossless import LOSSLESS_PEERS
from kohodec.scoring.measure import Stopwatch

Coder = tuple[Callable[[Pixels], bytes], Callable[[bytes], Pixels]]

REFERENCE = "JPEG XL effort 3"


def pillow(file_format: str, **options: bool) -> Coder:
    def encode(pixels: Pixels) -> bytes:
        file = BytesIO()
        Image.fromarray(pixels).save(file, file_format, **options)
        return file.getvalue()

    return encode, lambda data: np.asarray(Image.open(BytesIO(data)))


def peers(pictures: list[Pixels]) -> dict[str, Coder]:
    jpeg_xl = LOSSLESS_PEERS["JPEG XL"]
    found = {
        f"JPEG XL effort {effort}": (partial(jpeg_xl.encode, effort=effort), jpeg_xl.decode)
        for effort in (3, 7)
    }
    found["PNG, optimised"] = pillow("PNG", optimize=True)
    if all(pixels.dtype == np.uint8 and pixels.ndim == 3 for pixels in pictures):
        found["WebP, lossless"] = pillow("WEBP", lossless=True, exact=True)
    return found


def run(coder: Coder, pixels: Pixels, max_error: int, runs: int) -> tuple[int, float, float]:
    data, encoding = Stopwatch().best(partial(coder[0], pixels), runs)
    decoded, decoding = Stopwatch().best(partial(coder[1], data), runs)
    errors = np.abs(np.atleast_3d(decoded) - np.atleast_3d(pixels).astype(np.int32))
    if errors.max() > max_error:
        raise SystemExit("a decoded picture breaks its bound")
    return len(data), encoding, decoding


def race(pictures: list[Pixels], max_error: int, efforts: list[int]) -> dict[str, np.ndarray]:
    """Return each coder's total bytes, seconds to encode and seconds to decode."""
    ours = {
        f"kohodec effort {effort}": (
            partial(kohodec.encode, max_error=max_error, effort=effort, threads=1),
            partial(kohodec.decode, threads=1),
        )
        for effort in efforts
    }
    theirs = peers(pictures)
    totals = {name: np.zeros(3) for name in ours | theirs}
    for pixels in pictures:
        indices = ((pixels.astype(np.int32) + max_error) // (2 * max_error + 1)).astype(
            pixels.dtype
        )
        for name, coder in ours.items():
            totals[name] += run(coder, pixels, max_error, runs=2)
        for name, coder in theirs.items():
            totals[name] += run(coder, indices, 0, runs=2 if name == REFERENCE else 1)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--max-error", type=int, default=0)
    parser.add_argument("--efforts", type=int, nargs="+", default=[3])
    parser.add_argument("--every", type=int, default=1, help="take only every Nth picture")
    options = parser.parse_args()
    print(
        f"| Pictures | Coder | Bytes | Size, against {REFERENCE} | Encoding time | Decoding time |"
    )
    print("|---|---|---|---|---|---|")
    for folder in options.folders:
        pictures = read_pictures(folder, options.every, read_whole)
        totals = race(pictures, options.max_error, options.efforts)
        for name, total in totals.items():
            size, encoding, decoding = total / totals[REFERENCE]
            figures = f"{total[0]:,.0f} | {size:.3f} | {encoding:.2f} | {decoding:.2f}"
            print(f"| {folder.name} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
