"""E12: evolving a codebook, against learning one."""

import numpy as np

from kohodec.evolution import Codebooks, Generation, Genetic, evolve
from kohodec.experiments import drawing
from kohodec.experiments.coded import EXACT, PICTURE_COLUMNS, blocks_of, scores
from kohodec.experiments.findings import DISSERTATION, Claim, Column, Evidence, Plot, Study, Table
from kohodec.experiments.plan import Plan, Trial, gather
from kohodec.experiments.quantisers import NEURONS, look_up, textbook_kohonen
from kohodec.networks import nearest_neurons
from kohodec.scoring.metrics import decibels

TITLE = "Codebooks by evolution"
METHOD = (
    f"An individual is a whole codebook of {NEURONS} blocks, in a population of 20. Scoring one "
    "takes a pass over the picture, with as many distance computations as one epoch of Kohonen's "
    "rule, so passes measure the cost of both."
)
POPULATION = 20
ALGORITHMS = {
    "Classic algorithm": Genetic.classic(POPULATION),
    "With apoptosis": Genetic(POPULATION),
}
EPOCHS = (1, 2, 4, 10)


def study(plan: Plan) -> Study:
    passes = np.geomspace(2 * POPULATION, plan.effort.codebooks, 8).round().astype(int).tolist()
    evolved = {
        name: gather(_evolve(trial, settings, passes) for trial in plan.trials)
        for name, settings in ALGORITHMS.items()
    }
    learnt = [gather(_learn(trial, epochs) for trial in plan.trials) for epochs in EPOCHS]
    classic, hybrid = evolved.values()
    claim = Claim(
        12,
        DISSERTATION,
        "For codebooks, apoptosis beats the classic algorithm but is far behind Kohonen's rule.",
        [
            Evidence(
                "PSNR with apoptosis over the classic algorithm",
                hybrid["psnr"] - classic["psnr"],
                "dB",
                0,
            ),
            Evidence(
                f"PSNR of {EPOCHS[-1]} passes of Kohonen's rule over {passes[-1]:,} of apoptosis",
                learnt[-1]["psnr"] - hybrid["psnr"],
                "dB",
                0,
            ),
            Evidence(
                "Pairs of identical parents, with apoptosis", hybrid["identical"], "%", digits=1
            ),
            Evidence("The same in the classic algorithm", classic["identical"], "%", digits=1),
        ],
    )
    figure, (axes,) = drawing.panels()
    labels = "Passes over the picture", "PSNR over all colours (dB)"
    lines = {name: [row[str(count)] for count in passes] for name, row in evolved.items()}
    drawing.curves(axes, EPOCHS, {"Kohonen's rule": [row["pooled"] for row in learnt]}, labels)
    drawing.curves(axes, passes, lines, labels)
    drawing.log_ticks(axes, [10**power for power in range(len(str(passes[-1])))])
    rows = evolved | {"Kohonen's rule": learnt[-1]}
    columns = *PICTURE_COLUMNS, Column("passes", "Passes", 0)
    plot = Plot("codebooks", "The best codebook so far, against the work spent on it.", figure)
    return Study(
        TITLE,
        METHOD,
        [claim],
        [plot],
        [Table("E12: the final codebooks.", "Training", columns, rows)],
    )


def _evolve(trial: Trial, settings: Genetic, passes: list[int]) -> dict[str, float]:
    """Give the final scores, and under each number of passes the PSNR reached within it."""
    blocks = blocks_of(trial.pixels).astype(np.float32)
    history: list[Generation] = []

    def fitness(codebooks: np.ndarray) -> np.ndarray:
        return np.array([-_error(blocks, codebook) for codebook in codebooks])

    genome = Codebooks(blocks, NEURONS)
    best = evolve(
        genome, fitness, settings, budget=passes[-1], seed=trial.seed, progress=history.append
    ).best
    spent, records, saturations = np.transpose(history)
    reached = records[np.maximum(np.searchsorted(spent, passes, "right") - 1, 0)]
    return (
        _final_scores(trial, best, passes[-1])
        | {str(count): _psnr(-record) for count, record in zip(passes, reached, strict=True)}
        | {"identical": 200 * saturations.mean()}
    )


def _learn(trial: Trial, epochs: int) -> dict[str, float]:
    network = textbook_kohonen(NEURONS, trial.seed, epochs=epochs).fit(blocks_of(trial.pixels))
    return _final_scores(trial, network.cluster_centers_, epochs)


def _final_scores(trial: Trial, codebook: np.ndarray, passes: int) -> dict[str, float]:
    blocks = blocks_of(trial.pixels)
    coded = look_up(trial, codebook, nearest_neurons(blocks, codebook)[0])
    return scores(trial.pixels, coded) | {
        "pooled": _psnr(_error(blocks, codebook)),
        "passes": passes,
    }


def _error(blocks: np.ndarray, codebook: np.ndarray) -> float:
    return float(nearest_neurons(blocks, codebook)[1].sum(dtype=np.float64)) / blocks.size


def _psnr(error: float) -> float:
    return min(decibels(error), EXACT)
