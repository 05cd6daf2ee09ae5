"""Time the command against the API, and weigh its memory on a very large picture.

python benchmarks/command.py FOLDER [--megapixels 100] [--copies 2]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import kohodec
from kohodec.jobs.pictures import pictures_in

ROUNDS = 5


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def command(*arguments: object) -> Cost:
    """Run the command as a whole process, with its bytecode cached as after an install."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    line = [sys.executable, "-m", "kohodec", *map(str, arguments)]
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(line, env=environment, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(line)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)


def into_new(output: Path, *arguments: object) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    return command(*arguments, "-o", f"{output}/")


def one_picture(picture: Path, scratch: Path) -> None:
    steps = {"compress": picture, "decompress": scratch / "compress" / f"{picture.name}.koh"}
    for name, source in steps.items():
        best = min(into_new(scratch / name, name, source) for _ in range(ROUNDS))
        print(f"{name} one picture, whole process: {best.wall:.2f} s ({best.cpu:.2f} s of CPU)")


def folder(pictures: list[Path], scratch: Path, copies: int) -> None:
    """The command's start is taken out, as the cost of a folder of one picture."""
    for name, chosen in (("one", pictures[:1]), ("many", pictures[:1] + pictures * copies)):
        (scratch / name).mkdir()
        for number, picture in enumerate(chosen):
            (scratch / name / f"{number}{picture.suffix}").symlink_to(picture.absolute())

    def api() -> float:
        start = time.process_time()
        for picture in pictures * copies:
            with Image.open(picture) as image:
                kohodec.encode(image, threads=1)
        return time.process_time() - start

    def job(name: str) -> float:
        return into_new(scratch / "out", "compress", scratch / name, "-j", 1).cpu

    direct, start, whole = np.min([(api(), job("one"), job("many")) for _ in range(ROUNDS)], axis=0)
    each = 1000 / (len(pictures) * copies)
    print(
        f"a folder, per picture: {(whole - start) * each:.2f} ms, against {direct * each:.2f} ms "
        f"to read and encode: {(whole - start) / direct:.2f}x"
    )


def make_huge(picture: Path, megapixels: int, target: Path) -> None:
    side = round(1000 * megapixels**0.5)
    with Image.open(picture) as image:
        pixels = np.asarray(image.convert("RGB"))
    padding = [(0, max(0, side - length)) for length in pixels.shape[:2]] + [(0, 0)]
    Image.fromarray(np.pad(pixels, padding, "symmetric")[:side, :side]).save(
        target, compress_level=1
    )


def huge(picture: Path, scratch: Path, megapixels: int) -> None:
    # A child inherits its parent's peak memory, so the picture is made elsewhere.
    with ProcessPoolExecutor(1) as elsewhere:
        elsewhere.submit(make_huge, picture, megapixels, scratch / "huge.png").result()
    limit = 3 * 3 * megapixels + 400
    for name, source in (("compress", "huge.png"), ("decompress", "compress/huge.png.koh")):
        cost = into_new(scratch / name, name, scratch / source, "-j", 1)
        print(
            f"{name} {megapixels} megapixels: {cost.cpu:.1f} s, at most {cost.megabytes:.0f} MB, "
            f"of a limit of {limit} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megapixels", type=int, default=100, help="0 leaves that part out")
    parser.add_argument("--copies", type=int, default=2, help="of each picture in the folder job")
    arguments = parser.parse_args()
    pictures = [entry.path for entry in pictures_in([arguments.folder])]
    with tempfile.TemporaryDirectory() as scratch:
        one_picture(pictures[0], Path(scratch))
        if arguments.megapixels:
            huge(pictures[0], Path(scratch), arguments.megapixels)
        folder(pictures, Path(scratch), arguments.copies)


if __name__ == "__main__":
    main()
