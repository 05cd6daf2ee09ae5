"""Damages files of every kind, makes their checksums fit again, and decodes them.

Each must give a picture or one of our errors. The decoding runs in a process of its own, in which
kernels check their bounds. For a long run: `python tests/api/fuzz.py ROUNDS SEED`.
"""

import collections
import contextlib
import faulthandler
import io
import os
import pickle
import random
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np

import kohodec
from kohodec.api import Options, read_picture, write_picture
from kohodec.container.fields import checksum, pack_blob
from kohodec.container.header import SIGNATURE, VERSION, pack_header
from kohodec.container.pages import Tile
from kohodec.container.reader import Reader
from kohodec.container.sections import pack_sections
from kohodec.container.writer import file_parts
from kohodec.picture import DTYPES, Picture

MAX_SAMPLES = 1 << 21
HANG_SECONDS = 300  # For one file, and the first ones compile.


def sound_files(classic_methods):
    from pictures import cut_out, field, photo, screen

    small = photo(40, 52)
    floats = field((33, 41), "f4", -1, 50)
    floats[3:9, 4] = np.nan
    deep = field((30, 37, 2), "i2", -2000, 9000)
    cases = [
        (Picture.of(small), Options(quality=90)),
        (Picture.of(small[..., 0]), Options(quality=30, tune="psnr")),
        (Picture.of(photo(9, 800)), Options(quality=20)),
        (Picture.of(photo(800, 5)[..., 0]), Options(quality=20)),
        (Picture.of(cut_out(0)[::3, ::3], alpha=True), Options()),
        (Picture.of(cut_out(0)[::3, ::3], alpha=True), Options(lossless=True)),
        (Picture.of(screen()), Options(quality=50)),
        (Picture.of(screen()), Options(lossless=True)),
        (Picture.of(small, metadata={"xmp": b"words " * 20}), Options(max_error=2)),
        (Picture.of(small, "YXZ"), Options(effort=1)),
        (Picture.of(small[..., 0] // 32, palette=small[0, :8]), Options()),
        (Picture.of(small > 99), Options()),
        (Picture.of(deep), Options(effort=5)),
        (Picture.of(deep), Options(quality=60)),
        (Picture.of(deep), Options(psnr=85)),
        (Picture.of(small * np.uint16(257)), Options()),
        (Picture.of(floats), Options()),
        (Picture.of(floats.round()), Options()),
        (Picture.of(floats), Options(quality=60)),
        (Picture.of(floats.astype("f8")), Options(max_error=1e-5)),
    ]
    for name in classic_methods:
        classic = kohodec.Classic(name, neurons=4, block=4, epochs=1, spread=name == "kohonen")
        cases.append((Picture.of(small), Options(method=classic)))
    for picture, options in cases:
        write_picture(picture, file := io.BytesIO(), options)
        yield file.getvalue()


def scramble(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        # Settings and sizes come first in most parts.
        at = rng.randrange(min(len(data), rng.choice([4, 24, 1 << 30])) + 1)
        span = slice(at, at + rng.choice([1, 1, 1, 4, 1 << 30]))
        size = len(data[span])
        data[span] = rng.choice(
            [
                bytes(byte ^ 1 << rng.randrange(8) for byte in data[span]),
                rng.randbytes(size),
                rng.randbytes(size + 1),
                rng.choice([b"\0", b"\x7f", b"\x80", b"\xff"]) * size,
                b"",
            ]
        )
    return bytes(data)


def damage(data, others, rng):
    """Return a file with one part changed and every checksum right."""
    reader = Reader(data)
    header, sections = reader.header, pack_sections(read_picture(data), b"")[1]
    pages = [reader.page(number) for number in range(reader.page_count)]
    pages = [
        [page.description, [Tile(mode, page.tile_data(at)) for at, mode in enumerate(page.modes)]]
        for page in pages
    ]
    page, series = rng.choice(pages), header.series[0]
    at = rng.randrange(len(page[1]))
    part = rng.choice(["tile"] * 6 + ["description", "foreign tile", "shape", "type", "header"])
    if part == "tile":
        page[1][at] = page[1][at]._replace(data=scramble(page[1][at].data, rng))
    elif part == "description":
        page[0] = scramble(page[0], rng)
    elif part == "foreign tile":
        other = Reader(rng.choice(others)).page(0)
        page[1][at] = Tile(rng.choice([other.modes[0], rng.randrange(4)]), other.tile_data(0))
    elif part == "shape":
        shape = tuple(rng.choice([n, n, 1, 3, n + 1, rng.randint(1, 4100)]) for n in series.shape)
        header = header._replace(series=(series._replace(shape=shape),))
    elif part == "type":
        header = header._replace(series=(series._replace(dtype=rng.choice(DTYPES)),))
    first, *rest = file_parts(header, sections, pages)
    if part == "header":
        opening = SIGNATURE + bytes([VERSION]) + pack_blob(scramble(pack_header(header), rng))
        first = opening + checksum(opening) + sections
    return b"".join([first, *rest])


def decode_damaged(files, rounds, seed):
    warnings.simplefilter("error", RuntimeWarning)
    outcomes = collections.Counter()
    for number in range(rounds):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        rng = random.Random(f"{seed} {number}")
        data = damage(files[number % len(files)], files, rng)
        region = rng.choice([None, None, None, (1, 1, 4, 5)])
        try:
            with contextlib.suppress(kohodec.KohodecError):
                kohodec.info(data)
            kohodec.decode(data, region=region, max_samples=MAX_SAMPLES, threads=1)
            outcomes["pictures"] += 1
        except kohodec.KohodecError:
            outcomes["errors"] += 1
        except Exception as error:
            error.add_note(f"round {number} of seed {seed}, on file {number % len(files)}")
            raise
    return outcomes


def run(rounds, seed, classic_methods):
    """Return how many damaged files gave pictures and how many errors."""
    job = pickle.dumps((list(sound_files(classic_methods)), rounds, seed))
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    command = [sys.executable, "-X", "faulthandler", __file__]
    done = subprocess.run(command, input=job, env=environment, stdout=subprocess.PIPE, check=True)
    return pickle.loads(done.stdout)


if __name__ == "__main__" and len(sys.argv) == 1:
    sys.stdout.buffer.write(pickle.dumps(decode_damaged(*pickle.load(sys.stdin.buffer))))
elif __name__ == "__main__":
    from kohodec.classic.settings import METHODS

    sys.path.append(str(Path(__file__).parent.parent))
    print(dict(run(int(sys.argv[1]), int(sys.argv[2]), METHODS)))
