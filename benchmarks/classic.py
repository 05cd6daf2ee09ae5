"""Measure the classic networks and codecs beside their peers, and print Markdown tables.

    python benchmarks/classic.py FOLDER [--tables networks memory codecs decoding]

The networks learn the 8x8 blocks of the folder's first four pictures; the codecs take all of them.
Everything runs warm, on one thread. Times are processor time.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

# These can hold the peers' matrix products to an older processor's instructions.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import faiss
import numpy as np
from folders import picture_paths, read_as
from minisom import MiniSom
from threadpoolctl import threadpool_limits

import kohodec
from kohodec.classic.blocks import split_blocks
from kohodec.classic.settings import METHODS, Classic
from kohodec.networks import Kohonen, NeuralGas, nearest_neurons
from kohodec.scoring.codec import Pixels
from kohodec.scoring.measure import Stopwatch
from kohodec.scoring.metrics import psnr
from kohodec.scoring.peers import PEERS

NEURONS, GRID = 256, (16, 16)
SEEDS = range(3)
JPEG = PEERS["jpeg"]
CODECS = {name: Classic(name) for name in METHODS} | {
    "kohonen --spread": Classic("kohonen", spread=True),
    "unit --as-published": Classic("unit", as_published=True),
}
best = Stopwatch().best

Table = Iterator[tuple[str, ...]]


def faiss_centres(vectors: Pixels, seed: int) -> Pixels:
    model = faiss.Kmeans(vectors.shape[1], NEURONS, niter=25, seed=seed)
    model.train(vectors)
    return model.centroids


def minisom_centres(vectors: Pixels, seed: int) -> Pixels:
    som = MiniSom(*GRID, vectors.shape[1], random_seed=seed)
    som.random_weights_init(vectors)
    som.train(vectors, len(vectors), random_order=True)
    return som.get_weights().reshape(NEURONS, -1)


def our_centres(network: Kohonen | NeuralGas, vectors: Pixels, seed: int) -> Pixels:
    return network.set_params(random_state=seed).fit(vectors).cluster_centers_


def networks(paths: list[Path]) -> Table:
    vectors = np.concatenate([split_blocks(read_as(path)) for path in paths[:4]]).astype(np.float32)

    def measure(train: Callable[[Pixels, int], Pixels]) -> tuple[float, float]:
        runs = [best(partial(train, vectors, seed), 1) for seed in SEEDS]
        errors = [nearest_neurons(vectors, centres)[1].mean() for centres, _ in runs]
        return min(seconds for _, seconds in runs), float(np.mean(errors)) / vectors.shape[1]

    contests = {
        ("faiss.Kmeans, 25 rounds", faiss_centres): [
            Kohonen(NEURONS),
            Kohonen(NEURONS, batch_size=1),
            NeuralGas(NEURONS),
        ],
        ("MiniSom, 1 epoch", minisom_centres): [Kohonen(grid=GRID, epochs=1), Kohonen(grid=GRID)],
    }
    yield f"{len(vectors):,} blocks", "Seconds", "Speed", "Squared error a pixel", "Against peer"
    for (name, peer), ours in contests.items():
        peer_seconds, peer_error = measure(peer)
        yield name, f"{peer_seconds:.3f}", "1x", f"{peer_error:.1f}", ""
        for network in ours:
            title = f"`{network}`"
            seconds, error = measure(partial(our_centres, network))
            speed, excess = peer_seconds / seconds, error / peer_error - 1
            yield title, f"{seconds:.3f}", f"{speed:.1f}x", f"{error:.1f}", f"{excess:+.1%}"


def memory(_: list[Path]) -> Table:
    rows = np.random.default_rng(0).random((1_000_000, 3))
    model = Kohonen(2500, epochs=1, random_state=0).fit(rows[:20_000])
    tracemalloc.start()  # Kernels cannot allocate, so it sees everything.
    seconds = best(partial(model.predict, rows), 1)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield "Work", "Seconds", "MB beyond the data"
    yield "`predict`, 1,000,000 x 3 on 2,500 neurons", f"{seconds:.2f}", f"{peak / 1e6:.0f}"


def seconds_each(work: Callable[[], object], calls: int = 30) -> float:
    """Time work that is too short for the clock to measure one call."""
    return timeit.timeit(work, number=calls, timer=time.process_time) / calls


def jpeg_as_good(pixels: Pixels, decibels: float) -> bytes:
    """Return the JPEG of the lowest quality that reaches this PSNR."""

    def score(quality: int) -> float:
        return psnr(pixels, JPEG.decode(JPEG.encode(pixels, quality)))

    return JPEG.encode(pixels, bisect_left(range(100), decibels, key=score))


def command_seconds(path: Path, options: str) -> float:
    """Time a whole `kohodec compress` process."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(sys.executable).with_name("kohodec")
        command = [program, "compress", path, "-o", f"{folder}/a.koh", "--method", *options.split()]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def codecs(paths: list[Path]) -> Table:
    yield "Method", "PSNR, dB", "bpp", "JPEG's bpp", "Encode, s", "Command, s", "Decode, ms"
    for options, classic in CODECS.items():
        command = min(command_seconds(paths[0], options) for _ in range(2))
        kohodec.encode(read_as(paths[0])[:16, :16], method=classic)
        rows = []
        for pixels in map(read_as, paths):
            data, encoding = best(partial(kohodec.encode, pixels, method=classic), 1)
            decoded, decoding = kohodec.decode(data), seconds_each(partial(kohodec.decode, data))
            decibels, per_byte = psnr(pixels, decoded), 8 / pixels[..., 0].size
            rates = len(data) * per_byte, len(jpeg_as_good(pixels, decibels)) * per_byte
            rows.append((decibels, *rates, encoding, command, decoding * 1e3))
        yield f"`{options}`", *(f"{mean:.2f}" for mean in np.mean(rows, axis=0))


def decoding(paths: list[Path]) -> Table:
    times = []
    for pixels in map(read_as, paths):
        data = kohodec.encode(pixels, method="kohonen")
        jpeg = jpeg_as_good(pixels, psnr(pixels, kohodec.decode(data)))
        works = partial(kohodec.decode, data), partial(JPEG.decode, jpeg)
        times.append(np.median([list(map(seconds_each, works)) for _ in range(9)], axis=0))
    ours, theirs = np.transpose(times) * 1e3
    speeds = theirs / ours
    yield "`kohonen`, ms", "JPEG at equal PSNR, ms", "Speed", "Least speed"
    yield (
        f"{ours.mean():.3f}",
        f"{theirs.mean():.3f}",
        f"{speeds.mean():.1f}x",
        f"{min(speeds):.1f}x",
    )


TABLES = {table.__name__: table for table in (networks, memory, codecs, decoding)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a folder of pictures")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    paths = picture_paths(arguments.folder)
    threadpool_limits(1)
    for name in arguments.tables:
        for number, row in enumerate(TABLES[name](paths)):
            print("|", " | ".join(row), "|", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")
        print()


if __name__ == "__main__":
    main()
