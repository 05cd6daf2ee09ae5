"""What the layers above the tile coders cost, and how well they meet their targets.

python benchmarks/api.py targets|hidden|huge|region FOLDER

`hidden` needs pictures with alpha; the others take RGB photos. All run on one thread.
"""

import argparse
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from folders import picture_paths, read_as

import kohodec
from kohodec.scoring.metrics import psnr

encode = partial(kohodec.encode, threads=1)
decode = partial(kohodec.decode, threads=1)


def photos(folder: Path, mode: str = "RGB") -> Iterator[np.ndarray]:
    return (read_as(path, mode) for path in picture_paths(folder))


def seconds(*jobs: Callable[[], Any], repeats: int = 3, in_a_row: int = 1) -> list[float]:
    """Time jobs in turn, and return the least processor time of each."""
    best = [math.inf] * len(jobs)
    for _ in range(repeats):
        for number, job in (entry for entry in enumerate(jobs) for _ in range(in_a_row)):
            start = time.thread_time()
            job()
            best[number] = min(best[number], time.thread_time() - start)
    return best


def targets(folder: Path) -> None:
    """Ask for what a plain encode gave, and see how near and how dear the answer is."""
    rows = []
    for photo in photos(folder):
        for quality in 15, 50, 75, 92:
            data = encode(photo, quality)
            size, decibels = len(data), psnr(photo, decode(data))
            jobs = partial(encode, photo, size=size), partial(encode, photo, psnr=decibels)
            misses = 100 - 100 * len(jobs[0]()) / size, psnr(photo, decode(jobs[1]())) - decibels
            plain, *times = seconds(partial(encode, photo, quality), *jobs, repeats=2)
            rows.append([*misses, *(each / plain for each in times)])
    names = "% under size", "dB over psnr", "encodes for size", "encodes for psnr"
    for name, column in zip(names, np.transpose(rows), strict=True):
        print(
            f"{name:17} least {min(column):.3f}  mean {column.mean():.3f}  most {max(column):.3f}"
        )


def hidden(folder: Path) -> None:
    """Bytes and visible PSNR with hidden colours replaced, and with them coded as they are."""
    rows = []
    for image in photos(folder, "RGBA"):
        colours, visible = image[..., :3], image[..., 3] > 0
        ours, plain = encode(image, alpha=True), encode(colours)
        alpha = len(encode(image[..., 3], lossless=True))
        scores = (psnr(colours[visible], decode(data)[visible, :3]) for data in (ours, plain))
        rows.append([len(ours) - alpha, len(plain), *(min(score, 60) for score in scores)])
    print(
        "replaced {0:.0f} bytes, {2:.2f} dB; as they are {1:.0f} bytes, {3:.2f} dB".format(
            *np.mean(rows, 0)
        )
    )


def enlarged(photo: np.ndarray, megapixels: float) -> np.ndarray:
    """Repeat a photo, with no larger array than the result on the way."""
    side, (height, width) = round(1000 * math.sqrt(megapixels)), photo.shape[:2]
    pixels = np.empty((side, side, 3), np.uint8)
    for top in range(0, side, height):
        for left in range(0, side, width):
            pixels[top : top + height, left : left + width] = photo[: side - top, : side - left]
    return pixels


def huge(folder: Path) -> None:
    """100 megapixels beside the first photo, each way in a process of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        for target in "quality", "lossless":
            for way in "encode", "decode":
                subprocess.run(
                    [sys.executable, __file__, way, folder, f"{scratch}/{target}"], check=True
                )


def huge_one_way(way: str, folder: Path, file: Path) -> None:
    photo, write = next(photos(folder)), partial(encode, lossless=file.name == "lossless")
    if way == "encode":
        pixels = enlarged(photo, 100)
        jobs = partial(write, photo), lambda: file.write_bytes(write(pixels))
    else:
        jobs = partial(decode, write(photo)), partial(decode, file.read_bytes())
    small, large = seconds(*jobs, repeats=2)
    ratio = large / 3e8 / (small / photo.size)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(
        f"{file.name:9}{way}  {large:5.2f} s, {ratio:.2f}x the time per pixel, peak {peak:.0f} MB"
    )


def region(folder: Path) -> None:
    """256x256 out of 50 megapixels, at the worst place: across the corner of four tiles."""
    pixels = enlarged(next(photos(folder)), 50)
    for name, data in ("lossy", encode(pixels)), ("lossless", encode(pixels, lossless=True)):
        crop = partial(decode, data, region=(3400, 3400, 3656, 3656))
        whole, part = seconds(partial(decode, data), crop)
        print(
            f"{name:9} whole {1e3 * whole:.0f} ms, region {1e3 * part:.1f} ms, {whole / part:.0f}x"
        )


def main() -> None:
    studies = {study.__name__: study for study in (targets, hidden, huge, region)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=[*studies, "encode", "decode"], metavar="STUDY")
    parser.add_argument("folder", type=Path)
    parser.add_argument("file", type=Path, nargs="?", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.study in studies:
        studies[arguments.study](arguments.folder)
    else:
        huge_one_way(arguments.study, arguments.folder, arguments.file)


if __name__ == "__main__":
    main()
