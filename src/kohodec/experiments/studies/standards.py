"""E8 and E16: the neural codecs against JPEG and JPEG 2000."""

from bisect import bisect_left
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

import kohodec
from kohodec.experiments import drawing
from kohodec.experiments.coded import PICTURE_COLUMNS, Coded, scores, through_file, titled
from kohodec.experiments.findings import (
    DISSERTATION,
    Claim,
    Column,
    Evidence,
    Plot,
    Samples,
    Study,
    Table,
)
from kohodec.experiments.plan import Plan, Trial, gather
from kohodec.scoring.codec import Codec
from kohodec.scoring.metrics import psnr
from kohodec.scoring.peers import PEERS

TITLE = "Against JPEG and JPEG 2000"
METHOD = (
    "Every size here is that of a real file. Classic methods have their defaults unless "
    "stated, and the standards get the smallest file of theirs that is at least as large. "
    "Blockiness is the mean step between neighbouring pixels across the 8x8 grid, over the mean "
    "step elsewhere: 1 means that the grid cannot be seen. The method mixture is this library's "
    "own codec, which grew from the classic ones; no claim is about it."
)
CLASSICS: dict[str, dict[str, Any]] = {
    "kohonen, 64 neurons": {"name": "kohonen", "neurons": 64},
    "kohonen, 4x4 blocks": {"name": "kohonen", "block": 4},
} | {
    name: {"name": name}
    for name in ("kohonen", "gas", "unit", "counterprop", "genetic", "bottleneck", "rbf")
}
STANDARDS = {"JPEG": PEERS["jpeg"], "JPEG 2000": PEERS["jpeg2000"]}
RATES = (0.3, 0.5, 1.0, 2.0, 4.0)  # Bits per pixel.
SIZES = ("halved", "as it is", "mirrored 2x2")

Rows = dict[str, dict[str, Samples]]


def study(plan: Plan) -> Study:
    classics = {
        name: gather(_beside_standards(trial, name) for trial in plan.trials) for name in CLASSICS
    }
    pictures = list(plan.pictures.values())
    sizes = {
        f"{name}, {size}, {rate:g} bpp": gather(
            _artefacts(_resized(pixels, size), name, rate) for pixels in pictures
        )
        for name in STANDARDS
        for rate in (0.5, 1.0)
        for size in SIZES
    }
    lines = {
        name: [
            gather(scores(pixels, _at_rate(pixels, name, rate)) for pixels in pictures)
            for rate in RATES
        ]
        for name in (*STANDARDS, "mixture")
    }
    speed_claim, speed_table = _decoding(plan)
    beside = [Column(name, f"{name}, dB") for name in STANDARDS]
    artefacts = *PICTURE_COLUMNS, Column("blockiness", "Blockiness")
    return Study(
        TITLE,
        METHOD,
        [speed_claim, _claim(classics, sizes, lines)],
        [_curves(classics, lines), _crops(plan.trials[0])],
        [
            Table(
                "E16: the classic methods, and the standards at their size.",
                "Method",
                [*PICTURE_COLUMNS, *beside],
                classics,
            ),
            Table(
                "E16: picture size against rate. Mirroring a picture changes its size alone.",
                "Codec, picture, rate",
                artefacts,
                sizes,
            ),
            speed_table,
        ],
    )


def _at_size(pixels: np.ndarray, name: str, size: int) -> Coded:
    if name in STANDARDS:
        data = STANDARDS[name].encode_to_size(pixels, size)
        return Coded(STANDARDS[name].decode(data), len(data))
    least = len(kohodec.encode(pixels, quality=0, tune="psnr"))
    data = kohodec.encode(pixels, size=max(size, least), tune="psnr")
    return Coded(kohodec.decode(data), len(data))


def _at_rate(pixels: np.ndarray, name: str, rate: float) -> Coded:
    return _at_size(pixels, name, round(rate * pixels.shape[0] * pixels.shape[1] / 8))


def _beside_standards(trial: Trial, name: str) -> dict[str, float]:
    coded = through_file(trial, **CLASSICS[name])
    return scores(trial.pixels, coded) | {
        peer: scores(trial.pixels, _at_size(trial.pixels, peer, coded.size))["psnr"]
        for peer in STANDARDS
    }


def _resized(pixels: np.ndarray, size: str) -> np.ndarray:
    if size == "halved":
        return np.asarray(Image.fromarray(pixels).reduce(2))
    if size == "as it is":
        return pixels
    return np.pad(
        pixels, [(0, pixels.shape[0]), (0, pixels.shape[1]), (0, 0)][: pixels.ndim], "symmetric"
    )


def _artefacts(pixels: np.ndarray, name: str, rate: float) -> dict[str, float]:
    coded = _at_rate(pixels, name, rate)
    return scores(pixels, coded) | {"blockiness": blockiness(coded.pixels)}


def blockiness(pixels: np.ndarray) -> float:
    across, within = [], []
    for axis in (0, 1):
        steps = np.moveaxis(np.abs(np.diff(pixels.astype(np.int16), axis=axis)), axis, 0)
        on_grid = np.arange(len(steps)) % 8 == 7
        across.append(steps[on_grid].mean())
        within.append(steps[~on_grid].mean())
    # A hundredth of a level is added to both, so that a flat picture scores 1.
    return float((np.mean(across) + 0.01) / (np.mean(within) + 0.01))


def _claim(classics: Rows, sizes: Rows, lines: dict[str, list[dict[str, Samples]]]) -> Claim:
    jpeg, wavelets = sizes["JPEG, as it is, 0.5 bpp"], sizes["JPEG 2000, as it is, 0.5 bpp"]
    larger, finer = sizes["JPEG, mirrored 2x2, 0.5 bpp"], sizes["JPEG, as it is, 1 bpp"]
    leads = {name: row["psnr"] - row["JPEG"] for name, row in classics.items()}
    best = max(leads, key=lambda name: leads[name].mean())
    mixture, wavelets_at_1 = (
        lines[name][RATES.index(1)]["psnr"] for name in ("mixture", "JPEG 2000")
    )
    return Claim(
        16,
        DISSERTATION,
        "JPEG shows blocks and degrades on large pictures, JPEG 2000 does not, and neural "
        "coding is promising.",
        [
            Evidence(
                "Blockiness of JPEG less that of JPEG 2000, at 0.5 bpp",
                jpeg["blockiness"] - wavelets["blockiness"],
                bar=0,
            ),
            Evidence(
                "PSNR that JPEG loses on four times the pixels, at 0.5 bpp",
                jpeg["psnr"] - larger["psnr"],
                "dB",
                0.1,
            ),
            Evidence(f"PSNR of the best classic method ({best}) over JPEG", leads[best], "dB", 0),
            Evidence(
                "Blockiness that JPEG sheds from 0.5 to 1 bpp",
                jpeg["blockiness"] - finer["blockiness"],
            ),
            Evidence("PSNR of mixture over JPEG 2000, at 1 bpp", mixture - wavelets_at_1, "dB"),
        ],
    )


def _decoding(plan: Plan) -> tuple[Claim, Table]:
    speeds = gather(_decoding_speeds(plan, trial) for trial in plan.trials)
    evidence = [
        Evidence(
            f"Speed of kohonen over {name}, at equal PSNR",
            speeds["kohonen"] / speeds[name],
            "times",
            1 if name == "JPEG" else None,
            1,
        )
        for name in STANDARDS
    ]
    rows = {name: {"speed": samples} for name, samples in speeds.items()}
    table = Table(
        "E8: from bytes to an array, on one thread.",
        "Codec",
        [Column("speed", "Megapixels a second", 0)],
        rows,
    )
    return Claim(8, DISSERTATION, "Decoding by table look-up is very fast.", evidence), table


def _decoding_speeds(plan: Plan, trial: Trial) -> dict[str, float]:
    pixels = trial.pixels
    data = kohodec.encode(pixels, method=kohodec.Classic("kohonen", seed=trial.seed))
    goal = psnr(pixels, kohodec.decode(data))
    seconds = {"kohonen": plan.seconds(partial(kohodec.decode, data, threads=1))}
    for name, codec in STANDARDS.items():
        seconds[name] = plan.seconds(partial(codec.decode, _at_psnr(pixels, codec, goal)))
    return {
        name: pixels.shape[0] * pixels.shape[1] / 1e6 / spent for name, spent in seconds.items()
    }


def _at_psnr(pixels: np.ndarray, codec: Codec, goal: float) -> bytes:
    def reached(setting: object) -> float:
        return psnr(pixels, codec.decode(codec.encode(pixels, setting)))

    return codec.encode(
        pixels, codec.dial[bisect_left(codec.dial, goal, hi=len(codec.dial) - 1, key=reached)]
    )


def _curves(classics: Rows, lines: dict[str, list[dict[str, Samples]]]) -> Plot:
    figure, (axes,) = drawing.panels(height=4)
    for (name, line), style in zip(lines.items(), ("-", "--", "-."), strict=True):
        axes.plot(
            *([row[key].mean() for row in line] for key in ("bpp", "psnr")), style, label=name
        )
    for (name, row), marker in zip(classics.items(), drawing.MARKERS, strict=False):
        axes.plot(
            row["bpp"].mean(),
            row["psnr"].mean(),
            marker,
            label=name,
            fillstyle="none",
            markersize=8,
            markeredgewidth=1.5,
        )
    axes.set(xlabel="File size (bits per pixel)", ylabel="Mean PSNR of R, G, B (dB)")
    drawing.log_ticks(axes, [0.25, 0.5, 1, 2, 4])
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    return Plot("standards", "Fidelity against size: higher and further left is better.", figure)


def _crops(trial: Trial) -> Plot:
    kohonen = through_file(trial, "kohonen")
    coded = {"kohonen": kohonen} | {
        name: _at_size(trial.pixels, name, kohonen.size) for name in (*STANDARDS, "mixture")
    }
    shown = dict(titled(name, trial.pixels, one) for name, one in coded.items())
    return Plot(
        "standards-crops",
        "The middle of the picture, at about equal file size.",
        drawing.crops(shown, side=128),
    )
