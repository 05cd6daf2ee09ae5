"""What a network of one's own saves, and how long it takes to train.

    python benchmarks/own_networks.py FOLDER...

Trains on the first three quarters of each folder by name, flattened on white, and scores the rest:
the mean over pictures of the Bjøntegaard ratio of size to the built-in network's, at equal PSNR.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from folders import read_pictures

import kohodec
from kohodec.scoring.curves import Curve, bd_ratio
from kohodec.scoring.metrics import psnr
from kohodec.scoring.ours import QUALITIES


def curve(pixels: np.ndarray, tune: str, network: kohodec.Network | None) -> Curve:
    files = [kohodec.encode(pixels, quality, tune=tune, network=network) for quality in QUALITIES]
    return [(psnr(pixels, kohodec.decode(data, network=network)), len(data)) for data in files]


def row(folder: Path, tune: str) -> str:
    pictures = read_pictures(folder, every=1)
    lessons, tests = pictures[: len(pictures) * 3 // 4], pictures[len(pictures) * 3 // 4 :]
    start = time.perf_counter()
    network = kohodec.train(lessons, tune=tune, quiet=True)
    seconds = time.perf_counter() - start
    ratios = [bd_ratio(curve(each, tune, network), curve(each, tune, None)) for each in tests]
    # A picture that is kept exact at every quality has no curve, and is the same with either.
    change = np.mean([ratio or 1 for ratio in ratios]) - 1
    return f"| `{folder.resolve().name}` | `{tune}` | {seconds:.0f} s | {change:+.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--tune", nargs="+", default=["visual", "psnr"])
    options = parser.parse_args()
    print("| Pictures | Tuning | Training | Size |\n|---|---|---:|---:|")
    for folder in options.folders:
        for tune in options.tune:
            print(row(folder, tune), flush=True)


if __name__ == "__main__":
    main()
