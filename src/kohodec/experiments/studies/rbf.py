"""E13 to E15: how to start a radial basis function network."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.datasets import load_sample_image

from kohodec.experiments import drawing
from kohodec.experiments.coded import PICTURE_COLUMNS, Coded, blocks_of, measure
from kohodec.experiments.findings import (
    DISSERTATION,
    Claim,
    Column,
    Evidence,
    Plot,
    Samples,
    Study,
    Table,
    estimate,
)
from kohodec.experiments.plan import Plan, Trial, centre, gather
from kohodec.experiments.rbf_tasks import (
    GRID,
    PICTURE_NEURONS,
    PREPARATIONS,
    SURFACE_NEURONS,
    Start,
    Task,
    franke,
    picture_task,
    send_activations,
    surface_task,
)
from kohodec.networks import Bottleneck

TITLE = "Starting an RBF network"
METHOD = (
    "Three rules for the centres meet three for the widths; random centres with one global width "
    f"stand for classical training. {SURFACE_NEURONS} neurons learn Franke's surface from 600 "
    f"noisy points, and {PICTURE_NEURONS} code blocks as a byte for each activation. The "
    "published recipe is plain gradient descent from zero outputs. The tuned one scales the "
    "widths by an overlap, solves the outputs by least squares and descends by Adam. Every row "
    "picks its rate and its overlap from the same lists, on other data: another draw of points, "
    "or a photo that comes with scikit-learn."
)
CENTRES = ("random", "kohonen", "gas")
WIDTHS = ("global", "kmeans", "knn")
PROPOSED, CLASSICAL = "gas + knn", "random + global"
RATES = (3.0, 1.0, 0.3, 0.1, 0.03)
OVERLAPS = (0.7, 1.0, 1.5, 2.5, 4.0, 8.0, 16.0, 32.0)
PLAIN: dict[str, Any] = {"solver": "sgd", "ridge": None}

Rows = dict[str, dict[str, Samples]]


def study(plan: Plan) -> Study:
    epochs, seeds = plan.effort.epochs, plan.seeds(2 * plan.effort.trials)
    surface = _compare_starts(
        [surface_task(seed) for seed in seeds], surface_task(seeds.stop), epochs
    )
    tuning = Trial(centre(load_sample_image("china.jpg"), min(256, plan.effort.side)), seeds.stop)
    tasks = [picture_task(trial) for trial in plan.trials]
    pictures = _compare_starts(tasks, picture_task(tuning), epochs // 5)
    inputs = _compare_inputs(plan, tuning, epochs // 5)
    return Study(
        TITLE,
        METHOD,
        [_surface_claim(surface), _picture_claim(pictures), _input_claim(inputs)],
        [_surfaces(plan, surface), _bars(surface, pictures)],
        [
            _table("E13: root mean square error against the clean surface.", surface, 4),
            _table(
                "E14: mean PSNR of R, G, B in dB, all at the compression ratio of E15.", pictures, 2
            ),
            Table(
                "E15: gas + knn, tuned, and two linear controls.", "Inputs", PICTURE_COLUMNS, inputs
            ),
        ],
    )


def _compare_starts(tasks: Sequence[Task], tuning: Task, epochs: int) -> Rows:
    rows: Rows = {}
    descents = {}
    for centres in CENTRES:
        trial_start, starts = Start(tuning, centres), [Start(task, centres) for task in tasks]
        for widths in WIDTHS:
            name = f"{centres} + {widths}"
            plain = PLAIN | {"widths": widths, "epochs": epochs}
            rate = trial_start.best("learning_rate", RATES, **plain)
            at_start, overlap = (
                trial_start.best("overlap", OVERLAPS, widths=widths, epochs=count)
                for count in (0, epochs)
            )
            descents[name] = [(start, start.fit(learning_rate=rate, **plain)) for start in starts]
            rows[name] = gather(
                {
                    "start": start.scores(widths=widths, epochs=0)["shown"],
                    "published": start.task.judge(fit.network)["shown"],
                    "tuned start": start.scores(widths=widths, overlap=at_start, epochs=0)["shown"],
                    "tuned": start.scores(widths=widths, overlap=overlap, epochs=epochs)["shown"],
                    "rate": rate,
                    "overlap": overlap,
                }
                for start, fit in descents[name]
            )
    # The race is to the training error that classical training ends with. A row that never gets
    # there is charged its whole time.
    goals = [fit.network.errors_.min() for _, fit in descents[CLASSICAL]]
    for name, runs in descents.items():
        times = [
            start.seconds + fit.seconds * np.mean(np.minimum.accumulate(fit.network.errors_) > goal)
            for (start, fit), goal in zip(runs, goals, strict=True)
        ]
        rows[name]["time"] = 1000 * np.array(times)
    return rows


def _compare_inputs(plan: Plan, tuning: Trial, epochs: int) -> Rows:
    rows = {}
    for name in PREPARATIONS:
        overlap = Start(picture_task(tuning, name), "gas").best("overlap", OVERLAPS, epochs=epochs)
        starts = (Start(picture_task(trial, name), "gas") for trial in plan.trials)
        rows[name] = gather(start.scores(overlap=overlap, epochs=epochs) for start in starts)

    def bottleneck(trial: Trial) -> Coded:
        network = Bottleneck(PICTURE_NEURONS, epochs=max(1, epochs), random_state=trial.seed)
        return send_activations(trial, network.fit_transform(blocks_of(trial.pixels)))

    return rows | {
        "Bottleneck network": measure(plan.trials, bottleneck),
        "Principal components": measure(plan.trials, _principal_components),
    }


def _principal_components(trial: Trial) -> Coded:
    blocks = blocks_of(trial.pixels)
    axes = np.linalg.eigh(np.cov(blocks.T)).eigenvectors[:, -PICTURE_NEURONS:]
    return send_activations(trial, blocks @ axes)


def _surface_claim(rows: Rows) -> Claim:
    def lead(quantity: str, key: str, rival: str | None, bar: float | None = 0) -> Evidence:
        name = rival or min(
            rows.keys() - {PROPOSED}, key=lambda name: (rows[name][key].mean(), name)
        )
        unit, digits = ("ms", 0) if key == "time" else ("", 4)
        against = "classical training" if rival else f"the best other start, {name}"
        return Evidence(
            f"{quantity} against {against}",
            rows[name][key] - rows[PROPOSED][key],
            unit,
            bar,
            digits,
        )

    return Claim(
        13,
        DISSERTATION,
        "Gas centres with nearest-neighbour widths are the best start, in accuracy and time.",
        [
            lead("Error saved", "published", CLASSICAL),
            lead("Error saved", "published", None),
            lead("Time saved", "time", CLASSICAL),
            lead("Time saved", "time", None),
            lead("Error saved, before descent,", "start", CLASSICAL, bar=None),
            lead("Error saved, all tuned,", "tuned", CLASSICAL, bar=None),
        ],
    )


def _picture_claim(rows: Rows) -> Claim:
    lead = {key: rows[PROPOSED][key] - rows[CLASSICAL][key] for key in ("published", "tuned")}
    return Claim(
        14,
        DISSERTATION,
        "That start also beats classical RBF training on pictures.",
        [
            Evidence("PSNR over classical training", lead["published"], "dB", 0),
            Evidence("The same with both tuned", lead["tuned"], "dB"),
        ],
    )


def _input_claim(rows: Rows) -> Claim:
    lifted = rows["Normalising input"]["psnr"]
    evidence = [
        Evidence(
            f"PSNR over “{name}”", lifted - row["psnr"], "dB", 0 if name in PREPARATIONS else None
        )
        for name, row in rows.items()
        if name != "Normalising input"
    ]
    return Claim(15, DISSERTATION, "The normalising input improves the RBF codec.", evidence)


def _table(caption: str, rows: Rows, digits: int) -> Table:
    columns = (
        Column("start", "Start", digits),
        Column("tuned start", "Start, best overlap", digits),
        Column("published", "Published recipe", digits),
        Column("rate", "Its rate"),
        Column("time", "Its time, ms", 0),
        Column("tuned", "Tuned recipe", digits),
        Column("overlap", "Its overlap", 1),
    )
    notes = (
        " A start has least-squares outputs and no descent. Time includes clustering, and runs "
        "until the training error is as low as classical training ever gets it, or to the end."
    )
    return Table(caption + notes, "Centres + widths", columns, rows)


def _surfaces(plan: Plan, rows: Rows) -> Plot:
    task = surface_task(plan.seed)
    figure, panels = drawing.panels(3, height=3.1, sharex=True, sharey=True)
    x, y = GRID.T.reshape(2, 41, 41)

    def draw(axes: Any, title: str, heights: np.ndarray, dots: np.ndarray, size: float) -> Any:
        shading = axes.contourf(
            x, y, heights.reshape(x.shape), np.linspace(0, 1.2, 13), extend="both"
        )
        axes.scatter(*dots.T, c="white", s=size, linewidths=0)
        axes.set(xlabel="x", aspect="equal", xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1])
        axes.set_title(title, fontsize="medium")
        return shading

    shading = draw(
        panels[0], "The clean surface\nand the training points", franke(GRID), task.inputs, 2
    )
    for axes, name in zip(panels[1:], (CLASSICAL, PROPOSED), strict=True):
        centres, widths = name.split(" + ")
        settings = {
            "widths": widths,
            "epochs": plan.effort.epochs,
            "learning_rate": rows[name]["rate"][0],
        }
        network = Start(task, centres).fit(**PLAIN, **settings).network
        title = f"{name}\nerror {task.judge(network)['shown']:.3f}"
        draw(axes, title, network.predict(GRID), network.centers_, 16)
    panels[0].set_ylabel("y")
    figure.colorbar(shading, ax=panels, label="Height", shrink=0.8)
    return Plot(
        "surface", "The surface as learnt by the published recipe. Large dots are centres.", figure
    )


def _bars(surface: Rows, pictures: Rows) -> Plot:
    figure, panels = drawing.panels(2, height=3.8, sharey=True)
    labels = "Error on the surface (less is better)", "PSNR on pictures (dB, more is better)"
    for (axes, rows, label), (key, marker) in product(
        zip(panels, (surface, pictures), labels, strict=True), (("published", "o"), ("tuned", "D"))
    ):
        means, margins = np.transpose([estimate(row[key]) for row in rows.values()])
        axes.errorbar(
            means,
            list(rows),
            xerr=margins,
            fmt=marker,
            capsize=2,
            markersize=5,
            label=f"{key.capitalize()} recipe",
        )
        axes.set_xlabel(label)
        axes.grid(True, alpha=0.3)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    panels[0].set_ylabel("Centres + widths")
    return Plot("starts", "The nine starts after gradient descent.", figure)
