"""E3: decoding with each neuron's dispersion as random grain."""

from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter

from kohodec.experiments import drawing
from kohodec.experiments.coded import PICTURE_COLUMNS, scores, through_file, titled
from kohodec.experiments.findings import (
    HANDOUT,
    Claim,
    Column,
    Evidence,
    Plot,
    Samples,
    Study,
    Table,
)
from kohodec.experiments.plan import Plan, gather

TITLE = "Dispersion"
METHOD = (
    "Each neuron also stores the deviation s of its blocks, pixel by pixel, and the decoder adds "
    "s times a random number from -1 to 1. That noise is independent of the true error and has a "
    "third of its variance, so theory predicts a loss of 1.25 dB. Each pair of rows shares one "
    "codebook of 256 neurons, and sizes are those of real files."
)
CODECS: dict[str, dict[str, Any]] = {
    "kohonen": {"name": "kohonen"},
    "unit, with gains": {"name": "unit"},
    "unit, as published": {"name": "unit", "as_published": True},
}


def study(plan: Plan) -> Study:
    rows: dict[str, dict[str, Samples]] = {}
    evidence = []
    for name, settings in CODECS.items():
        plain, spread = (_measure(plan, spread=flag, **settings) for flag in (False, True))
        rows |= {name: plain, f"{name} + spread": spread}
        evidence += [
            Evidence(f"PSNR gained by {name}", spread["psnr"] - plain["psnr"], "dB", 0),
            Evidence(f"SSIM gained by {name}", spread["ssim"] - plain["ssim"], "", 0, 3),
        ]
    growth = 100 * (rows["kohonen + spread"]["bytes"] / rows["kohonen"]["bytes"] - 1)
    evidence.append(Evidence("Growth of the kohonen file", growth, "%", digits=0))
    claim = Claim(3, HANDOUT, "Decoding with dispersion averts large losses.", evidence)
    columns = *PICTURE_COLUMNS, Column("ssim", "SSIM", 3)
    table = Table("E3: with and without dispersion.", "Method", columns, rows)
    return Study(TITLE, METHOD, [claim], [_crops(plan)], [table])


def _measure(plan: Plan, **settings: Any) -> dict[str, Samples]:
    pairs = ((trial.pixels, through_file(trial, **settings)) for trial in plan.trials)
    return gather(
        scores(pixels, coded) | {"ssim": ssim(pixels, coded.pixels)} for pixels, coded in pairs
    )


def ssim(original: np.ndarray, decoded: np.ndarray) -> float:
    """Structural similarity (Wang and others, 2004), averaged over the colours; 1 is a copy."""

    def local(values: np.ndarray) -> np.ndarray:
        return gaussian_filter(values, 1.5, radius=5, axes=(0, 1))[5:-5, 5:-5]

    x, y = original / 255, decoded / 255
    mean_x, mean_y = local(x), local(y)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    brightness = (2 * product + 0.01**2) / (squares + 0.01**2)
    structure = (2 * (local(x * y) - product) + 0.03**2) / (
        local(x * x + y * y) - squares + 0.03**2
    )
    return float(np.mean(brightness * structure))


def _crops(plan: Plan) -> Plot:
    trial = plan.trials[0]
    shown = dict(
        titled(
            name + " + spread" * spread,
            trial.pixels,
            through_file(trial, spread=spread, **settings),
        )
        for spread in (False, True)
        for name, settings in CODECS.items()
    )
    caption = (
        "Without dispersion (top) and with it. Whether grain looks better than blocks is a matter "
        "of taste. As published, the handout's codec cannot give brightness back."
    )
    return Plot("dispersion", caption, drawing.crops(shown, side=128, columns=3))
