"""Running every study, and writing the results to a folder."""

import json
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path

import numpy as np

from kohodec.experiments.page import render_page
from kohodec.experiments.plan import Plan, make_plan
from kohodec.extras import require

# Modules of `studies`, in reading order. They import Matplotlib, so they are loaded late.
STUDIES = (
    "neurons",
    "dispersion",
    "normalizing",
    "noise",
    "peaks",
    "codebooks",
    "rbf",
    "standards",
)


def run_experiments(
    folder: str | Path,
    pictures: Mapping[str, np.ndarray] | None = None,
    *,
    quick: bool = False,
    seed: int = 0,
    progress: Callable[[str], object] | None = None,
) -> Path:
    """Write `index.html`, `results.json` and `figures/` into `folder`, and give the page's path.

    Args:
        pictures: 8-bit grey or RGB pixels by name; the shipped photo unless given.
        quick: Use smaller crops and fewer seeds, which widens the intervals.
        seed: The first seed. It fixes every result except the timings.
        progress: Called with a line of text as each study starts.
    """
    return carry_out(make_plan(pictures, quick, seed), Path(folder), progress)


def carry_out(plan: Plan, folder: Path, progress: Callable[[str], object] | None = None) -> Path:
    require("matplotlib", extra="plot")
    figures = folder / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    studies = []
    for number, name in enumerate(STUDIES, 1):
        module = import_module(f"kohodec.experiments.studies.{name}")
        if progress:
            progress(f"study {number} of {len(STUDIES)}: {module.TITLE}")
        studies.append(module.study(plan))

    # Nothing is written before the end, so a run that is stopped leaves an earlier one whole.
    for study in studies:
        for plot in study.plots:
            plot.figure.savefig(figures / f"{plot.name}.png")
    results = {"plan": plan.to_json(), "studies": [study.to_json() for study in studies]}
    (folder / "results.json").write_text(json.dumps(results, allow_nan=False), encoding="utf-8")
    page = folder / "index.html"
    page.write_text(render_page(plan, studies), encoding="utf-8", errors="replace")
    return page
