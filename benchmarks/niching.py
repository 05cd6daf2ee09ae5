"""Peak ratios on problems 1 to 10 of the CEC 2013 niching benchmark, at the official budgets.

python benchmarks/niching.py [--runs 50] [--accuracy 1e-4] [METHOD...]
"""

import argparse
import time

import numpy as np

from kohodec.evolution import Niching, maximize
from kohodec.evolution.problems import CEC2013
from kohodec.evolution.search import METHODS

# Crossing peaks variable by variable suits these problems, whose optima mostly lie on a grid.
ROWS = METHODS | {"unbred": Niching(bred=0)}

# From the competition's result files, at accuracy 1e-4.
PUBLISHED = {
    "NEA2": [1, 1, 1, 1, 1, 0.950, 0.914, 0.240, 0.581, 0.988],
    "NMMSO": [1, 1, 1, 1, 1, 0.992, 1, 0.899, 0.978, 1],
}


def peak_ratios(method: str, runs: int, accuracy: float) -> np.ndarray:
    """Give a row for each problem and a column for each seed."""
    ratios = np.empty((len(CEC2013), runs))
    for row, seed in np.ndindex(ratios.shape):
        problem = CEC2013[row]
        result = maximize(
            problem.function,
            problem.bounds,
            ROWS[method],
            budget=problem.budget,
            seed=seed,
            vectorized=True,
        )
        ratios[row, seed] = problem.peak_ratio(result.optima, accuracy)
    return ratios


def show(name: str, ratios: np.ndarray, note: str) -> None:
    print(
        f"{name:10}",
        *(f"{ratio:5.3f}" for ratio in ratios),
        f"{ratios.mean():6.3f}",
        note,
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["apoptosis"], help=", ".join(ROWS))
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--accuracy", type=float, default=1e-4)
    options = parser.parse_args()
    if unknown := set(options.methods) - set(ROWS):
        parser.error(f"unknown method {unknown.pop()}: choose from {', '.join(ROWS)}")

    print(f"{'problem':10}", *(f"{number:5}" for number in range(1, 11)), "  mean")
    evaluations = options.runs * sum(problem.budget for problem in CEC2013)
    for method in options.methods:
        start = time.process_time()
        ratios = peak_ratios(method, options.runs, options.accuracy)
        microseconds = (time.process_time() - start) / evaluations * 1e6
        note = f"all found in {np.mean(ratios == 1):.0%} of runs, {microseconds:.1f} us a point"
        show(method, ratios.mean(axis=1), note)
    if options.accuracy == 1e-4:
        for name, published in PUBLISHED.items():
            show(name, np.array(published), "as published")


if __name__ == "__main__":
    main()
