"""Time the Pillow plugin and the Zarr codec against the direct calls, as Markdown.

    python benchmarks/plugins.py PHOTOS SLICES

PHOTOS is a folder of PNG photos, and SLICES one of grey PNG files of one size. Times are
processor time over all threads, the median of several turns that the sides take.
"""

import argparse
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from folders import picture_paths, read_pictures, read_whole
from PIL import Image
from zarr.codecs import BloscCodec

import kohodec
import kohodec.pillow
from kohodec.scoring.measure import Stopwatch
from kohodec.zarr import Kohodec

TURNS = 9


def typical_times(*works: Callable[[], object]) -> np.ndarray:
    # Each turn is two runs, so that no side is timed on caches that another has just emptied.
    watch = Stopwatch()
    return np.median([[watch.best(work, 2)[1] for work in works] for _ in range(TURNS)], axis=0)


def pillow_times(image: Image.Image) -> np.ndarray:
    data = kohodec.encode(image)
    saving = typical_times(lambda: image.save(io.BytesIO(), "KOH"), lambda: kohodec.encode(image))
    loading = typical_times(
        lambda: Image.open(io.BytesIO(data)).load(),
        lambda: kohodec.decode(data),
        lambda: Image.fromarray(kohodec.decode(data)),
    )
    return np.concatenate([saving, loading])


def print_pillow(photos: Sequence[Image.Image]) -> None:
    kohodec.pillow.register()
    print("| Time added | Save, to `encode` | Load, to `decode` | Load, to it with `fromarray` |")
    print("|---|---:|---:|---:|")
    thumbnails = [photo.resize((64, 64)) for photo in photos]
    for title, images in (("Photos", photos), ("64x64 thumbnails", thumbnails)):
        save, encode, load, decode, to_image = np.sum([pillow_times(i) for i in images], axis=0)
        ratios = (save / encode, load / decode, load / to_image)
        print(f"| {title} |", " | ".join(f"{ratio - 1:+.1%}" for ratio in ratios), "|")


def zarr_figures(stack: np.ndarray, **codecs: Any) -> np.ndarray:
    """Stored bytes, and the seconds to write and to read, with one slice in each chunk."""
    array = zarr.create_array({}, data=stack, chunks=(1, *stack.shape[1:]), **codecs)
    seconds = typical_times(lambda: array.set_basic_selection(..., stack), lambda: array[:])
    return np.array([array.nbytes_stored(), *seconds])


def direct_figures(stack: np.ndarray) -> np.ndarray:
    def write() -> list[bytes]:
        return [kohodec.encode(page, lossless=True, threads=1) for page in stack]

    files = write()
    seconds = typical_times(write, lambda: [kohodec.decode(data, threads=1) for data in files])
    return np.array([sum(map(len, files)), *seconds])


def print_zarr(stack: np.ndarray) -> None:
    ours = zarr_figures(stack, serializer=Kohodec(), compressors=None)
    others = {
        "Direct calls, lossless": direct_figures(stack),
        "`Kohodec(max_error=2)`": zarr_figures(
            stack, serializer=Kohodec(max_error=2), compressors=None
        ),
        "Zarr's default, Zstandard": zarr_figures(stack),
        "Blosc: Zstandard 5, byte shuffle": zarr_figures(
            stack, compressors=BloscCodec(cname="zstd", clevel=5, shuffle="shuffle")
        ),
    }
    print("| As a multiple of `Kohodec()` | Size | Time to write | Time to read |")
    print("|---|---:|---:|---:|")
    for title, figures in others.items():
        print(f"| {title} |", " | ".join(f"{ratio:.2f}" for ratio in figures / ours), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("slices", type=Path)
    options = parser.parse_args()
    print_pillow([Image.open(path).convert("RGB") for path in picture_paths(options.photos)])
    print()
    print_zarr(np.stack(read_pictures(options.slices, read=read_whole)))


if __name__ == "__main__":
    main()
