"""Race lossy coding of screenshots against AVIF on folders of pictures; print Markdown tables.

    python benchmarks/screens.py FOLDER... [--effort N] [--every N]

For each of four AVIF qualities, kohodec is asked for the PSNR that AVIF reached on that picture,
and the decoded result is checked. Times are of one plain encode at the default quality and of its
decode, against AVIF at quality 62: processor time, warm, on one thread.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from folders import read_pictures

import kohodec
from kohodec.scoring.codec import Pixels
from kohodec.scoring.measure import Stopwatch
from kohodec.scoring.metrics import psnr
from kohodec.scoring.peers import PEERS

AVIF = PEERS["avif"]
QUALITIES = (28, 45, 62, 80)
TIMED_QUALITY = 62


def sizes(pixels: Pixels, quality: int, effort: int) -> tuple[int, int]:
    """Return our bytes and AVIF's at the PSNR of one of its qualities."""
    theirs = AVIF.encode(pixels, quality)
    target = min(psnr(pixels, AVIF.decode(theirs)), 99)
    ours = kohodec.encode(pixels, psnr=target, effort=effort, threads=1)
    if psnr(pixels, kohodec.decode(ours)) < target:
        raise SystemExit("a decoded picture falls short of its PSNR")
    return len(ours), len(theirs)


def times(pixels: Pixels, effort: int) -> list[float]:
    """Return the seconds for our encode, our decode, AVIF's encode and its decode."""
    seconds = []
    for encode, decode in (
        (
            partial(kohodec.encode, pixels, effort=effort, threads=1),
            partial(kohodec.decode, threads=1),
        ),
        (partial(AVIF.encode, pixels, TIMED_QUALITY), AVIF.decode),
    ):
        data, encoding = Stopwatch().best(encode, 2)
        seconds += [encoding, Stopwatch().best(partial(decode, data), 3)[1]]
    return seconds


def report(name: str, pictures: list[Pixels], effort: int) -> None:
    lossless = [len(kohodec.encode(pixels, lossless=True, effort=effort)) for pixels in pictures]
    columns = "AVIF bytes | Our bytes | Ratio | Worst picture | Larger than our lossless"
    print(f"| {name}: AVIF quality | {columns} |")
    print("|---|---|---|---|---|---|")
    for quality in QUALITIES:
        ours, theirs = np.array([sizes(pixels, quality, effort) for pixels in pictures]).T
        ratios = f"{ours.sum() / theirs.sum():.2f} | {(ours / theirs).max():.2f}"
        over = np.count_nonzero(ours > lossless)
        print(f"| {quality} | {theirs.sum():,} | {ours.sum():,} | {ratios} | {over} |", flush=True)
    seconds = np.sum([times(pixels, effort) for pixels in pictures], 0)
    encoding, decoding = seconds[:2] / seconds[2:]
    print(f"\nTime against AVIF: {encoding:.2f} to encode, {decoding:.2f} to decode.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--effort", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth picture")
    options = parser.parse_args()
    for folder in options.folders:
        report(folder.name, read_pictures(folder, options.every), options.effort)


if __name__ == "__main__":
    main()
