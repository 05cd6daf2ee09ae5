"""Race kohodec against AVIF and others on folders of pictures, and print a Markdown table.

    python benchmarks/race.py FOLDER... [--rows default look ...] [--published CURVES.json]

Both sides run in this process, warm, on one thread, from array to bytes and back, picture by
picture in turn. Sizes and times are compared at equal score: the mean over pictures of the
Bjøntegaard ratio of five qualities. Times are processor time, except in the rows on two threads.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from folders import read_pictures
from PIL import Image
from tqdm import tqdm

from kohodec.scoring.codec import Codec, Pixels
from kohodec.scoring.curves import Curve, bd_ratio
from kohodec.scoring.measure import Cost, Curves, Score, Stopwatch, cost_ratio, measure, warm_up
from kohodec.scoring.ours import mixture
from kohodec.scoring.peers import PEERS

THUMBNAIL = (64, 64)
COSTS: dict[Cost, str] = {
    "size": "size",
    "encode_seconds": "encoding speed",
    "decode_seconds": "decoding speed",
}

Row = tuple[str, str]


@dataclass(frozen=True)
class Match:
    """One of our settings against one peer."""

    title: str
    ours: Codec
    peer: Codec
    costs: Sequence[Cost] = tuple(COSTS)
    score: Score = "psnr"


DEFAULT, VISUAL = mixture("psnr"), mixture("visual")
FASTEST, SMALLEST = mixture("psnr", effort=1), mixture("psnr", effort=5)
THUMBNAILS = Match("64x64 thumbnails", DEFAULT, PEERS["avif"])
MATCHES = {
    "default": [Match("Default effort", DEFAULT, PEERS["avif"])],
    "others": [
        Match("Default effort", DEFAULT, PEERS[name]) for name in ("webp", "jpeg", "jpeg2000")
    ],
    "look": [
        Match("Default settings", VISUAL, PEERS["avif-default"], score="look"),
        Match("Default settings", VISUAL, PEERS["jpeg"], ["size"], score="look"),
    ],
    "effort1": [Match("Effort 1", FASTEST, PEERS["avif-fast"])],
    "effort5": [Match("Effort 5", SMALLEST, PEERS["avif"])],
}
GROUPS = [*MATCHES, "threads", "thumbnails"]


def run(matches: Sequence[Match], pictures: Sequence[Pixels], watch: Stopwatch) -> list[Curves]:
    """Measure each codec once, however many matches it is in."""
    codecs = {codec.name: codec for match in matches for codec in (match.ours, match.peer)}
    by_look = {c.name for m in matches if m.score == "look" for c in (m.ours, m.peer)}
    if by_look:
        from kohodec.scoring.perceptual import Ssimulacra2
    warm_up(codecs.values(), pictures[0])
    results = []
    for pixels in tqdm(pictures, unit="picture", leave=False, disable=None):
        look = Ssimulacra2(pixels) if by_look else None
        results.append(
            {
                name: measure(codec, pixels, watch, look if name in by_look else None)
                for name, codec in codecs.items()
            }
        )
    return results


def shown(ratio: float | None, cost: Cost) -> str:
    if ratio is None:
        return "no shared range"
    return f"{ratio - 1:+.1%}" if cost == "size" else f"{1 / ratio:.3g}x"


def match_rows(match: Match, results: Sequence[Curves]) -> Iterator[Row]:
    score = "PSNR" if match.score == "psnr" else "SSIMULACRA2"
    for cost in match.costs:
        ratio, count = cost_ratio(results, match.ours.name, match.peer.name, cost, match.score)
        left_out = f" ({count} of {len(results)})" if 0 < count < len(results) else ""
        title = f"{match.title}, {COSTS[cost]} at equal {score} against `{match.peer.name}`"
        yield title, shown(ratio, cost) + left_out


def mean_curve(name: str, pictures: Sequence[Pixels], results: Sequence[Curves]) -> Curve:
    """Mean PSNR and mean bits per pixel at each quality, which is how curves are published."""
    table = [
        [(point.psnr, 8 * point.size / np.prod(pixels.shape[:2])) for point in curves[name]]
        for pixels, curves in zip(pictures, results, strict=True)
    ]
    return [(psnr, bpp) for psnr, bpp in np.mean(table, axis=0)]


def thread_rows(pictures: Sequence[Pixels], runs: int) -> Iterator[Row]:
    watch = Stopwatch(clock=time.perf_counter)
    codecs = [mixture("visual", threads=threads) for threads in (1, 2)]
    warm_up(codecs, pictures[0])
    seconds = np.zeros((2, 2))
    for pixels in pictures:
        for side, codec in enumerate(codecs):
            data, encoding = watch.best(partial(codec.encode, pixels, 75), runs)
            _, decoding = watch.best(partial(codec.decode, data), 3 * runs)
            seconds[side] += encoding, decoding
    for work, gain in zip(("encoding", "decoding"), seconds[0] / seconds[1], strict=True):
        yield f"Two threads against one, {work} speed", f"{gain:.2f}x"


def thumbnail_rows(pictures: Sequence[Pixels]) -> Iterator[Row]:
    small = [
        np.array(Image.fromarray(pixels).resize(THUMBNAIL, Image.Resampling.LANCZOS))
        for pixels in pictures
    ]
    return match_rows(THUMBNAILS, run([THUMBNAILS], small, Stopwatch(encodes=3, decodes=9)))


def folder_rows(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    pictures = read_pictures(folder, options.every)
    yield "Pictures", str(len(pictures))
    matches = [match for group in MATCHES if group in options.rows for match in MATCHES[group]]
    results = run(matches, pictures, Stopwatch(options.runs, 3 * options.runs))
    for match in matches:
        yield from match_rows(match, results)
    if options.published and folder == options.folders[0]:
        published = json.loads(options.published.read_text())[options.curve]
        reference = list(zip(published["psnr"], published["bpp"], strict=True))
        ratio = bd_ratio(mean_curve(SMALLEST.name, pictures, results), reference)
        title = f"Effort 5, size at equal PSNR against the published {options.curve} curve"
        yield title, shown(ratio, "size")
    if "threads" in options.rows:
        yield from thread_rows(pictures, 3 * options.runs)
    if "thumbnails" in options.rows:
        yield from thumbnail_rows(pictures)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="one column each")
    add("--rows", nargs="+", choices=GROUPS, default=GROUPS, help="all unless given")
    add("--every", type=int, default=1, metavar="N", help="take every Nth picture")
    add("--runs", type=int, default=1, metavar="N", help="best of N encodes and 3N decodes")
    add(
        "--published",
        type=Path,
        metavar="JSON",
        help='curves published for the whole first folder: {name: {"bpp": [], "psnr": []}}',
    )
    add("--curve", default="VVC (VTM)", help="the name of the published curve to use")
    options = parser.parse_args()
    if options.published and ("effort5" not in options.rows or options.every != 1):
        parser.error("--published needs the effort5 rows, on every picture")
    return options


def main() -> None:
    options = parse_options()
    columns = [dict(folder_rows(folder, options)) for folder in options.folders]
    print("| |", " | ".join(f"`{folder.resolve().name}`" for folder in options.folders), "|")
    print("|---|" + "---:|" * len(columns))
    for title in columns[0]:
        print(f"| {title} |", " | ".join(column.get(title, "") for column in columns), "|")


if __name__ == "__main__":
    main()
