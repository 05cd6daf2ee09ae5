"""E9 to E11: the apoptosis algorithm on functions with many peaks."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.stats import mannwhitneyu

from kohodec.evolution import Clonalg, Genetic, Niching, Result, maximize
from kohodec.evolution.problems import CEC2013, Problem
from kohodec.experiments import drawing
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
from kohodec.experiments.plan import Plan, gather

TITLE = "Apoptosis"
METHOD = (
    "Each optimiser gets {evaluations:,} evaluations on each of problems 1 to 10 of the CEC 2013 "
    "niching benchmark, with {searches} seeds and no tuning. The peak ratio is the share of a "
    "problem's global optima found to within 0.001. The published hybrid has two parts, which are "
    "also run alone: apoptosis of identical parents, and renewal of a saturated population with an "
    "archive of its solutions."
)
ACCURACY = 1e-3
CLASSIC, PUBLISHED, CLONALG, IMPROVED = "Classic", "Published hybrid", "CLONALG", "Improved hybrid"
Method = Genetic | Clonalg | Niching
METHODS: dict[str, Method] = {
    CLASSIC: Genetic.classic(),
    "Apoptosis alone": Genetic(threshold=0.5),
    "Renewal alone": Genetic(apoptosis=False),
    PUBLISHED: Genetic(),
    "Published, not elitist": Genetic(elitist=False),
    CLONALG: Clonalg(),
    IMPROVED: Niching(),
}
THRESHOLDS = (0.05, 0.1, 0.15, 0.25, 0.35, 0.5)
# Places in CEC2013: two problems with lower peaks and two without.
SWEPT = (3, 4, 5, 6)
DRAWN = (3, 6)

# Scores by seed, given a method and a place in CEC2013.
Scorer = Callable[[Method, int], dict[str, Samples]]


def study(plan: Plan) -> Study:
    @cache
    def score(method: Method, place: int) -> dict[str, Samples]:
        problem, seeds = CEC2013[place], plan.seeds(plan.effort.searches)
        return gather(_scores(problem, _search(plan, method, problem, seed)) for seed in seeds)

    # A row for each problem and a column for each seed.
    ratios = {"Random search": np.array([_random_search(plan, problem) for problem in CEC2013])}
    for name, method in METHODS.items():
        ratios[name] = np.array([score(method, place)["ratio"] for place in range(len(CEC2013))])
    means = {name: ratio.mean(axis=0) for name, ratio in ratios.items()}

    figure, (axes,) = drawing.panels(height=2.8)
    drawing.bars(axes, means, "Share of the global optima found, mean of ten problems")
    axes.set_xlim(0, 1)
    overview = Plot(
        "peak-ratios",
        "The improved hybrid is this library's default, not the dissertation's.",
        figure,
    )
    rows = {
        f"{problem.name} ({problem.peaks})": {name: ratio[place] for name, ratio in ratios.items()}
        for place, problem in enumerate(CEC2013)
    }
    table = Table(
        "E9 and E11: peak ratios.",
        "Problem (optima)",
        [Column(name, name) for name in ratios],
        rows,
    )
    sweep_claim, sweep_plot, sweep_table = _thresholds(score)
    return Study(
        TITLE,
        METHOD.format(**plan.effort._asdict()),
        [_against_classic(means), sweep_claim, _against_clonalg(ratios)],
        [_surfaces(plan), overview, sweep_plot],
        [table, sweep_table],
    )


def _search(plan: Plan, method: Method, problem: Problem, seed: int) -> Result:
    budget = plan.effort.evaluations
    return maximize(
        problem.function, problem.bounds, method, budget=budget, seed=seed, vectorized=True
    )


def _scores(problem: Problem, result: Result) -> dict[str, float]:
    shortfalls = problem.height - problem.function(result.archive)
    return {
        "ratio": problem.peak_ratio(result.optima, ACCURACY),
        "archived": len(result.archive),
        "inexact": int(np.sum(shortfalls > ACCURACY)),
        "hills": len(result.optima),
    }


def _random_search(plan: Plan, problem: Problem) -> list[float]:
    """Score every point drawn, which is generous: nothing has to pick the peaks out."""
    low, high = np.transpose(problem.bounds)
    shape = plan.effort.evaluations, len(low)
    draws = (
        np.random.default_rng(seed).uniform(low, high, shape)
        for seed in plan.seeds(plan.effort.searches)
    )
    return [problem.peak_ratio(points, ACCURACY) for points in draws]


def _against_classic(means: dict[str, Samples]) -> Claim:
    def lead(first: str, second: str, bar: float | None = None) -> Evidence:
        return Evidence(
            f"Peak ratio of “{first}” less that of “{second}”",
            means[first] - means[second],
            bar=bar,
            digits=3,
        )

    return Claim(
        9,
        DISSERTATION,
        "Unlike the classic algorithm, apoptosis escapes local optima and finds most global ones.",
        [
            lead(PUBLISHED, CLASSIC, bar=0),
            Evidence("Peak ratio of the published hybrid", means[PUBLISHED], bar=0.5, digits=3),
            lead("Apoptosis alone", CLASSIC),
            lead("Renewal alone", CLASSIC),
            lead(PUBLISHED, "Renewal alone"),
            lead(PUBLISHED, "Random search"),
        ],
    )


def _against_clonalg(ratios: dict[str, Samples]) -> Claim:
    lead = ratios[PUBLISHED] - ratios[CLONALG]
    # Bonferroni's correction, for a test on each problem.
    differs = [
        bool(row.any()) and mannwhitneyu(ours, theirs).pvalue < 0.05 / len(CEC2013)
        for row, ours, theirs in zip(lead, ratios[PUBLISHED], ratios[CLONALG], strict=True)
    ]
    signs = np.sign(lead.mean(axis=1)) * differs
    wins, losses = np.sum(signs > 0), np.sum(signs < 0)
    return Claim(
        11,
        DISSERTATION,
        "The apoptosis algorithm equals, and more often beats, the immune algorithm.",
        [
            Evidence(
                "Peak ratio of the published hybrid less CLONALG's",
                lead.mean(axis=0),
                bar=0,
                digits=3,
            ),
            Evidence(
                f"Problems won ({wins}) less problems lost ({losses}), by rank test",
                wins - losses,
                bar=0,
                digits=0,
            ),
            Evidence(
                "Peak ratio of the improved hybrid less CLONALG's",
                (ratios[IMPROVED] - ratios[CLONALG]).mean(axis=0),
                digits=3,
            ),
        ],
    )


def _thresholds(score: Scorer) -> tuple[Claim, Plot, Table]:
    runs = {
        level: [score(Genetic(threshold=level), place) for place in SWEPT] for level in THRESHOLDS
    }
    rows = {
        str(level): {key: np.mean([one[key] for one in problems], axis=0) for key in problems[0]}
        for level, problems in runs.items()
    }
    low, usual = rows["0.05"], rows["0.25"]
    claim = Claim(
        10,
        DISSERTATION,
        "The threshold sets the sensitivity to local optima and the number of solutions.",
        [
            Evidence(
                "More solutions archived at 0.05 than at 0.25",
                low["archived"] - usual["archived"],
                bar=0,
                digits=1,
            ),
            Evidence(
                "More of them that are no global optimum",
                low["inexact"] - usual["inexact"],
                bar=0,
                digits=1,
            ),
            Evidence(
                "Peak ratio at 0.05 less that at 0.25", low["ratio"] - usual["ratio"], digits=3
            ),
        ],
    )
    figure, panels = drawing.panels(2)
    for axes, key, label in zip(
        panels,
        ("archived", "ratio"),
        ("Solutions archived", "Share of the global optima found"),
        strict=True,
    ):
        lines = {
            CEC2013[place].name: [runs[level][at][key] for level in THRESHOLDS]
            for at, place in enumerate(SWEPT)
        }
        drawing.curves(axes, THRESHOLDS, lines, ("Saturation threshold", label))
    panels[1].get_legend().remove()
    panels[1].set_ylim(0, 1.05)
    columns = (
        Column("archived", "Solutions archived", 1),
        Column("inexact", "Of them, no global optimum", 1),
        Column("hills", "Distinct hills", 1),
        Column("ratio", "Peak ratio", 3),
    )
    plot = Plot(
        "threshold",
        "The dissertation's threshold is 0.25. At 0.5 the population is never renewed.",
        figure,
    )
    return claim, plot, Table("E10: means over four problems.", "Threshold", columns, rows)


def _surfaces(plan: Plan) -> Plot:
    names = CLASSIC, PUBLISHED, CLONALG, IMPROVED
    figure, panels = drawing.panels(len(names), len(DRAWN), height=5.2, sharex="row", sharey="row")
    for row, place in zip(panels.reshape(len(DRAWN), -1), DRAWN, strict=True):
        problem = CEC2013[place]
        x, y = np.meshgrid(*(np.linspace(low, high, 300) for low, high in problem.bounds))
        heights = problem.function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        levels = np.quantile(heights, 1 - np.linspace(1, 0, 9) ** 1.5)
        for axes, name in zip(row, names, strict=True):
            result = _search(plan, METHODS[name], problem, plan.seed)
            exact = problem.height - result.values <= ACCURACY
            found = round(problem.peak_ratio(result.optima, ACCURACY) * problem.peaks)
            shades = [(shade, shade, min(1, shade + 0.12)) for shade in np.linspace(0.45, 1, 8)]
            axes.contourf(x, y, heights, levels, colors=shades)
            axes.scatter(*result.optima[exact].T, c="crimson", s=9, clip_on=False)
            axes.scatter(*result.optima[~exact].T, c="black", marker="x", s=14)
            axes.set_title(f"{name}\n{found} of {problem.peaks} peaks", fontsize="medium")
            axes.set_xlabel("x")
            axes.locator_params(nbins=3, steps=[1, 5, 10])
        row[0].set_ylabel(f"{problem.name}\ny")
    caption = (
        "One run of each optimiser. Lighter ground is higher. Red dots are global optima found, "
        "and crosses are other solutions."
    )
    return Plot("peaks", caption, figure)
