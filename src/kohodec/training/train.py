"""From a collection of pictures to a network that is proven on some of them."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from kohodec.api import as_picture
from kohodec.coding.options import check_number
from kohodec.errors import InputError
from kohodec.files.read import open_picture
from kohodec.files.reading import Reading
from kohodec.mixture.network import Network, built_in
from kohodec.mixture.training.adapt import adapt
from kohodec.native.threads import usable_cores
from kohodec.picture import Picture
from kohodec.training.gain import gain_of, hold_back
from kohodec.training.pool import Pool

#: A smaller gain is not worth a second file that an archive cannot do without.
LEAST_GAIN = 0.01
LEAST_SAMPLES = 1 << 16


class Training(NamedTuple):
    network: Network | None  # None if it is no better than the built-in one.
    gain: float  # The share of bytes saved on what was held back, at equal PSNR.
    learnt_from: int  # Pictures.
    tested_on: int

    def summary(self) -> str:
        change = f"{abs(self.gain):.1%} {'smaller' if self.gain > 0 else 'larger'}"
        finding = (
            f"trained on {self.learnt_from} and tested on crops of {self.tested_on} of the "
            f"pictures: those held back are {change} than with the built-in network"
        )
        return finding if self.network else f"no gain, so keep the built-in network; {finding}"


def train(
    images: Iterable[Any],
    seed: int = 0,
    *,
    axes: str | None = None,
    alpha: bool | None = None,
    tune: str | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Network:
    """Adapt the built-in network to a collection, for smaller lossy files of pictures like it.

    Some pictures are held back to measure the gain. If there is none, the built-in network is
    returned. Memory is bounded however many pictures there are.

    Args:
        images: Arrays, PIL images or the paths of picture files. A generator will do.
        seed: The same pictures and seed give the same network.
        axes, alpha: As for `encode`, for each array.
        tune: The tuning that the network will be used with, if not each picture's default.
        threads: All usable cores unless given.
        quiet: Do not write a progress bar and the gain to standard error.
    """
    readers = _readers(_listed(images, axes), axes, alpha)
    training = train_on(readers, seed, tune=tune, threads=threads, show_progress=not quiet)
    if not quiet:
        print(training.summary(), file=sys.stderr)
    return training.network or built_in()


def train_on(
    readers: Iterable[Callable[[], Picture | None]],
    seed: int = 0,
    *,
    tune: str | None = None,
    threads: int | None = None,
    show_progress: bool = False,
) -> Training:
    """Train on the pictures that functions return, calling only those that the sample needs.

    A picture is done with before the next function is taken. One may return None, to be skipped.
    """
    check_number("seed", seed, 0, whole=True)
    check_number("threads", threads, 1, whole=True)
    bar = functools.partial(tqdm, disable=None if show_progress else True, leave=False)
    pool = Pool(seed, tune)
    for read in bar(readers, desc="sampling", unit=" pictures"):
        pool.offer(read)
    crops = pool.crops()
    if len(crops) < 2 or sum(crop.canvas.size for crop in crops) < LEAST_SAMPLES:
        raise InputError(
            f"too little to train on: give at least two pictures with {LEAST_SAMPLES:,} samples "
            "in all, or better dozens; masks and palette pictures do not count, as they are "
            "always kept exact"
        )
    lessons, held = hold_back(crops)
    with bar(desc="training", unit=" rounds") as rounds:

        def advance(done: int, total: int) -> None:
            rounds.total = total
            rounds.update(done - rounds.n)

        examples = [(crop.canvas, crop.peak, crop.tune) for crop in lessons]
        network = adapt(built_in(), examples, seed, threads or usable_cores(), advance)
    gain = gain_of(network, held, threads)
    counts = (len({crop.picture for crop in part}) for part in (lessons, held))
    return Training(network if gain >= LEAST_GAIN else None, gain, *counts)


def _listed(images: Any, axes: str | None) -> Iterable[Any]:
    """Iterating over one picture would give its rows, and over a path its letters."""
    if isinstance(images, np.ndarray):
        is_plain = images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
        return [images] if (images.ndim == len(axes) if axes else is_plain) else images
    return images if isinstance(images, Iterable) and not isinstance(images, str) else [images]


def _readers(
    images: Iterable[Any], axes: str | None, alpha: bool | None
) -> Iterator[Callable[[], Picture]]:
    for image in images:
        if isinstance(image, str | os.PathLike):
            with ExitStack() as files:  # A stack's file stays open while its pages are read.
                yield functools.partial(_open, Path(image), axes, files)
        else:
            yield functools.partial(as_picture, image, axes, alpha, "none")


def _open(path: Path, axes: str | None, files: ExitStack) -> Picture:
    try:
        return open_picture(Reading(files.enter_context(path.open("rb")), axes=axes), path.name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
