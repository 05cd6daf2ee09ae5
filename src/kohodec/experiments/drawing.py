"""Figures of one width and style. They never touch pyplot, so no window or backend is involved."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from kohodec.experiments.findings import Samples, estimate
from kohodec.experiments.plan import centre

WIDTH = 8.4  # Inches, at which the default type is as large as the page's.
MARKERS = "osD^vP*Xhp"


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.4, **shared: Any
) -> tuple[Figure, Any]:
    """Give a figure and a flat array of its axes."""
    figure = Figure((WIDTH, height), dpi=120, layout="compressed")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def curves(
    axes: Any, x: Sequence[float], lines: Mapping[str, Sequence[Samples]], labels: tuple[str, str]
) -> None:
    """Draw means with their intervals; each line has samples for each x."""
    for number, (name, line) in enumerate(lines.items()):
        means, margins = np.transpose([estimate(samples) for samples in line])
        style = {"marker": MARKERS[number], "linestyle": "--" if number % 2 else "-"}
        axes.errorbar(x, means, margins, label=name, markersize=4, capsize=2, **style)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.grid(alpha=0.3)
    if len(lines) > 1:
        axes.legend(fontsize="small")


def log_ticks(axes: Any, ticks: Sequence[float], labels: Sequence[str] | None = None) -> None:
    axes.set_xscale("log")
    axes.set_xticks(ticks, labels or [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def bars(axes: Any, rows: Mapping[str, Samples], label: str) -> None:
    means, margins = np.transpose([estimate(samples) for samples in rows.values()])
    axes.barh(list(rows), means, xerr=margins, capsize=2)
    axes.yaxis.set_inverted(True)
    axes.set(xlabel=label, axisbelow=True)
    axes.grid(axis="x", alpha=0.3)


def crops(pictures: Mapping[str, np.ndarray], side: int, columns: int = 4) -> Figure:
    """Show the middle of each picture under its title, with every pixel visible."""
    rows = -(-len(pictures) // columns)
    figure, axes = panels(columns, rows, rows * (WIDTH / columns + 0.5))
    for one in axes:
        one.set_axis_off()
    for one, (title, pixels) in zip(axes, pictures.items(), strict=False):
        one.imshow(centre(pixels, side), cmap="gray", vmin=0, vmax=255, interpolation="nearest")
        one.set_title(title, fontsize="medium")
    return figure
