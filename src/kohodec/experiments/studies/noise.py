"""E17: Kohonen and Neural Gas on noisy pictures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kohodec.experiments import drawing, quantisers
from kohodec.experiments.coded import PICTURE_COLUMNS, Coded, measure
from kohodec.experiments.findings import DISSERTATION, Claim, Evidence, Plot, Study, Table
from kohodec.experiments.plan import Plan, Trial

TITLE = "Noise"
METHOD = (
    "Gaussian noise is added to the picture, a network with the normalising input learns and codes "
    "the noisy blocks, and the result is scored against the clean picture. The dissertation lists "
    "a paper on this question but states no outcome."
)
DEVIATIONS = (0, 10, 20, 40, 60)
NETWORKS: dict[str, Callable[[Trial], Coded]] = {
    "Kohonen": quantisers.lifted,
    "Neural Gas": quantisers.lifted_gas,
}


def study(plan: Plan) -> Study:
    rows = {
        (name, deviation): measure(plan.trials, partial(_with_noise, coder, deviation))
        for name, coder in NETWORKS.items()
        for deviation in DEVIATIONS
    }
    lines = {name: [rows[name, level]["psnr"] for level in DEVIATIONS] for name in NETWORKS}
    kohonen, gas = (line[0] - line[-2] for line in lines.values())
    claim = Claim(
        17,
        DISSERTATION,
        "Kohonen and Neural Gas may differ in their sensitivity to noise.",
        [
            Evidence(
                f"PSNR that Kohonen loses to noise of deviation {DEVIATIONS[-2]}", kohonen, "dB"
            ),
            Evidence("The same for Neural Gas", gas, "dB"),
            Evidence("Kohonen's loss less that of Neural Gas", kohonen - gas, "dB"),
        ],
    )
    figure, (axes,) = drawing.panels(height=3)
    labels = "Deviation of the noise (levels of 255)", "Mean PSNR of R, G, B (dB)"
    drawing.curves(axes, DEVIATIONS, lines, labels)
    plot = Plot(
        "noise", "Learnt and coded with noise, and scored against the clean picture.", figure
    )
    named = {f"{name}, {deviation}": row for (name, deviation), row in rows.items()}
    table = Table("E17: against the clean picture.", "Network, deviation", PICTURE_COLUMNS, named)
    return Study(TITLE, METHOD, [claim], [plot], [table])


def _with_noise(coder: Callable[[Trial], Coded], deviation: float, trial: Trial) -> Coded:
    noisy = np.random.default_rng(trial.seed).normal(trial.pixels, deviation)
    return coder(Trial(np.rint(noisy).clip(0, 255).astype(np.uint8), trial.seed))
