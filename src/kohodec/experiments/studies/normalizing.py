"""E4 to E7: the normalising input, against counter-propagation and against doing nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from kohodec.experiments import drawing, quantisers
from kohodec.experiments.coded import PICTURE_COLUMNS, Coded, blocks_of, measure, titled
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
from kohodec.experiments.quantisers import LENGTH, NEURONS, TEXTBOOK, textbook_kohonen
from kohodec.networks import CounterPropagation, NormalizingInput, unit_vectors

TITLE = "The normalising input"
METHOD = (
    "A neuron that wins by the greatest dot product needs inputs of one length. Scaling them loses "
    "brightness, which counter-propagation tries to restore with a Grossberg layer. The "
    "dissertation instead appends one input, the root of A² - |x|², which gives every vector the "
    f"length A. Each network here has {NEURONS} neurons and learns one vector at a time for 10 "
    "epochs. Sizes are counted as a plain table and packed indices."
)
LIFT, COUNTER, RAW = "Normalising input", "Counter-propagation", "Raw pixels, by distance"
CODERS: dict[str, Callable[[Trial], Coded]] = {
    LIFT: quantisers.lifted,
    COUNTER: quantisers.counter_propagation,
    "Counter-propagation, 3 winners": partial(quantisers.counter_propagation, winners=3),
    "Unit vectors": partial(quantisers.unit, gains=False),
    RAW: quantisers.raw,
    "Unit vectors with gains": partial(quantisers.unit, gains=True),
    "Gas, normalising input": quantisers.lifted_gas,
    "k-means": quantisers.k_means,
}
LENGTHS = {"255": 255, "1020": 1020, "2040": LENGTH} | {
    f"2^{n}": 2**n for n in (14, 17, 20, 24, 31)
}
RULES: dict[str, dict[str, Any]] = {
    f"{winner}, {dtype.__name__}": {"winner": winner, "dtype": dtype}
    for winner in ("dot", "distance")
    for dtype in (np.float64, np.float32)
}
PLANE_NEURONS = 20
RAW_POINTS = "Raw, by distance"

Finding = tuple[Claim, Plot, Table]


def study(plan: Plan) -> Study:
    findings = _lengths(plan), _plane(plan), _pictures(plan)
    cost_claim, cost_table = _costs(plan)
    return Study(
        TITLE,
        METHOD,
        [*(claim for claim, _, _ in findings), cost_claim],
        [plot for _, plot, _ in findings],
        [*(table for _, _, table in findings), cost_table],
    )


def _lengths(plan: Plan) -> Finding:
    psnr = {
        name: {
            rule: measure(plan.trials, partial(quantisers.lifted, length=length, **settings))[
                "psnr"
            ]
            for rule, settings in RULES.items()
        }
        for name, length in LENGTHS.items()
    }

    def change(name: str, rule: str, bar: float | None) -> Evidence:
        quantity = f"PSNR at A = {name} less that at {LENGTH} ({rule})"
        return Evidence(quantity, psnr[name][rule] - psnr[str(LENGTH)][rule], "dB", bar)

    lengths = (np.linalg.norm(blocks_of(pixels), axis=1) for pixels in plan.pictures.values())
    real = [100 * np.mean(length <= 255) for length in lengths]
    claim = Claim(
        4,
        DISSERTATION,
        "The length A can be the largest input component, or any huge number.",
        [
            Evidence("Blocks whose extra input is a real number at A = 255", real, "%", 99.9, 0),
            change("255", "dot, float64", -0.5),
            change("2^31", "dot, float32", -0.5),
            change("2^31", "dot, float64", None),
            change("255", "distance, float64", None),
        ],
    )
    figure, (axes,) = drawing.panels()
    lines = {rule: [row[rule] for row in psnr.values()] for rule in RULES}
    drawing.curves(axes, list(LENGTHS.values()), lines, ("Length A", "Mean PSNR of R, G, B (dB)"))
    ticks = [f"$2^{{{name[2:]}}}$" if "^" in name else name for name in LENGTHS]
    drawing.log_ticks(axes, list(LENGTHS.values()), ticks)
    axes.tick_params(axis="x", labelrotation=45)
    caption = (
        f"The choice of A, by winner rule and precision. Below {LENGTH}, the length of a white "
        "block, the root can be negative and is taken as 0. Curves that agree hide each other."
    )
    columns = [Column(rule, rule) for rule in RULES]
    return claim, Plot("length", caption, figure), Table("E4: mean PSNR in dB.", "A", columns, psnr)


def _plane(plan: Plan) -> Finding:
    runs = [_cluster_plane(seed) for seed in plan.seeds(2 * plan.effort.trials)]
    errors = gather(
        {
            name: np.sqrt(np.square(points - weights[winners]).sum(axis=1).mean())
            for name, (weights, winners) in fits.items()
        }
        for points, fits in runs
    )
    evidence = [
        Evidence(
            f"Error of “{name}” over that with the normalising input",
            errors[name] / errors[LIFT],
            "times",
            None if name == RAW_POINTS else 1,
        )
        for name in errors
        if name != LIFT
    ]
    claim = Claim(
        5,
        DISSERTATION,
        "The modified network clusters 2-D data better than the classic one.",
        evidence,
    )

    points, fits = runs[0]
    figure, panels = drawing.panels(4, height=2.8, sharex=True, sharey=True)
    for axes, (name, (weights, winners)) in zip(panels, fits.items(), strict=True):
        axes.scatter(*points.T, c=winners, cmap="tab20", s=4, linewidths=0, alpha=0.6)
        axes.scatter(*weights.T, c="black", s=14)
        axes.set_title(f"{name}\nerror {errors[name][0]:.3f}", fontsize="medium")
        axes.set(xlabel="x", aspect="equal", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    panels[0].set_ylabel("y")
    caption = (
        f"The weights of {PLANE_NEURONS} neurons (black) on a filled square, its points coloured "
        "by winner. Unit weights are drawn at the points' mean length."
    )
    rows = {name: {"error": samples} for name, samples in errors.items()}
    columns = [Column("error", "Root mean square distance to the winner", 3)]
    return (
        claim,
        Plot("weights", caption, figure),
        Table("E5: the unit square.", "Inputs", columns, rows),
    )


def _cluster_plane(seed: int) -> tuple[np.ndarray, dict[str, tuple[np.ndarray, np.ndarray]]]:
    """Give points of the unit square, and each network's weights and winners."""
    points = np.random.default_rng(seed).random((2000, 2))

    def fit(inputs: np.ndarray, scale: float = 1, **settings: Any) -> tuple[np.ndarray, np.ndarray]:
        network = textbook_kohonen(PLANE_NEURONS, seed, **settings).fit(inputs)
        return scale * network.cluster_centers_[:, :2], network.labels_

    return points, {
        "Unit vectors": fit(unit_vectors(points), np.linalg.norm(points, axis=1).mean()),
        "Raw, by dot product": fit(points, winner="dot"),
        RAW_POINTS: fit(points),
        LIFT: fit(NormalizingInput(np.sqrt(2)).fit_transform(points)),
    }


def _pictures(plan: Plan) -> Finding:
    rows = {name: measure(plan.trials, coder) for name, coder in CODERS.items()}
    evidence = [
        Evidence(
            f"PSNR over “{name}”",
            rows[LIFT]["psnr"] - row["psnr"],
            "dB",
            0 if name.startswith(COUNTER) else None,
        )
        for name, row in rows.items()
        if name != LIFT
    ]
    claim = Claim(
        6, DISSERTATION, "Kohonen with the normalising input beats counter-propagation.", evidence
    )
    trial = plan.trials[0]
    shown = dict(titled(name, trial.pixels, CODERS[name](trial)) for name in (COUNTER, LIFT, RAW))
    figure = drawing.crops({"Original": trial.pixels} | shown, side=plan.effort.side)
    caption = (
        "Counter-propagation groups blocks by direction, so dark and bright ones share neurons."
    )
    table = Table("E6: the table codecs and their controls.", "Network", PICTURE_COLUMNS, rows)
    return claim, Plot("counterpropagation", caption, figure), table


def _costs(plan: Plan) -> tuple[Claim, Table]:
    measured = [_time_both(plan, trial) for trial in plan.trials]
    rows: dict[str, dict[str, Samples]] = {
        name: gather(one[name] for one in measured) for name in (LIFT, COUNTER)
    }

    def ratio(quantity: str, key: str, bar: float | None = 1) -> Evidence:
        return Evidence(
            f"{quantity}, counter-propagation over normalising input",
            rows[COUNTER][key] / rows[LIFT][key],
            "times",
            bar,
        )

    claim = Claim(
        7,
        DISSERTATION,
        "The extra input is cheaper than normalising and a Grossberg layer, in time and memory.",
        [
            ratio("Weights", "weights"),
            ratio("Time to prepare the inputs", "prepare"),
            ratio("Time to prepare and train", "train"),
            ratio("Time to prepare and find the winners", "code"),
        ],
    )
    columns = (
        Column("weights", "Weights", 0),
        Column("prepare", "Prepare, ms"),
        Column("train", "Prepare and train, ms", 1),
        Column("code", "Prepare and find winners, ms"),
    )
    caption = (
        "E7: costs in this library, its checks of the input included. The files are of one size."
    )
    return claim, Table(caption, "Network", columns, rows)


def _time_both(plan: Plan, trial: Trial) -> dict[str, dict[str, float]]:
    blocks = blocks_of(trial.pixels)
    lift = partial(NormalizingInput(LENGTH, strict=False).fit(blocks).transform, blocks)
    kohonen = textbook_kohonen(NEURONS, trial.seed)
    counter = CounterPropagation(NEURONS, random_state=trial.seed, **TEXTBOOK)

    def milliseconds(**steps: Callable[[], object]) -> dict[str, float]:
        return {name: 1000 * plan.seconds(step) for name, step in steps.items()}

    return {
        LIFT: milliseconds(
            prepare=lift, train=lambda: kohonen.fit(lift()), code=lambda: kohonen.predict(lift())
        )
        | {"weights": kohonen.cluster_centers_.size},
        COUNTER: milliseconds(
            prepare=lambda: unit_vectors(blocks),
            train=lambda: counter.fit(blocks, blocks),
            code=lambda: counter.kohonen_.predict(unit_vectors(blocks)),
        )
        | {"weights": counter.kohonen_.cluster_centers_.size + counter.outputs_.size},
    }
