"""The two jobs that RBF networks are tested on, and one way to start and train them on either."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from kohodec.experiments.coded import Coded, blocks_of, from_blocks, scores
from kohodec.experiments.plan import Trial
from kohodec.experiments.quantisers import LENGTH, textbook_gas, textbook_kohonen
from kohodec.networks import NormalizingInput, RBFRegressor, unit_vectors

SURFACE_NEURONS = 25
PICTURE_NEURONS = 16
TRAINING_BLOCKS = 2048
TUNED: dict[str, Any] = {"solver": "adam", "ridge": 1e-3, "learning_rate": 0.01}

PREPARATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Raw pixels": lambda blocks: blocks,
    "Unit vectors": unit_vectors,
    "Normalising input": lambda blocks: NormalizingInput(LENGTH, strict=False).fit_transform(
        blocks
    ),
}


class Task(NamedTuple):
    """Training pairs, and a judge of networks. Its scores include "merit": more is better."""

    inputs: np.ndarray
    targets: np.ndarray
    neurons: int
    seed: int
    judge: Callable[[RBFRegressor], dict[str, float]]


class Fit(NamedTuple):
    network: RBFRegressor
    seconds: float


def franke(points: np.ndarray) -> np.ndarray:
    """Franke's test surface on the unit square: two hills and a dip."""
    x, y = 9 * points.T
    return (
        0.75 * np.exp(-((x - 2) ** 2 + (y - 2) ** 2) / 4)
        + 0.75 * np.exp(-((x + 1) ** 2) / 49 - (y + 1) / 10)
        + 0.5 * np.exp(-((x - 7) ** 2 + (y - 3) ** 2) / 4)
        - 0.2 * np.exp(-((x - 4) ** 2) - (y - 7) ** 2)
    )


GRID = np.mgrid[0:1:41j, 0:1:41j].reshape(2, -1).T


def surface_task(seed: int) -> Task:
    """Learn from 600 noisy points, and be judged against the clean surface."""
    rng = np.random.default_rng(seed)
    points = rng.random((600, 2))

    def judge(network: RBFRegressor) -> dict[str, float]:
        error = float(np.sqrt(np.mean((network.predict(GRID) - franke(GRID)) ** 2)))
        return {"merit": -error, "shown": error}

    return Task(
        points, franke(points) + rng.uniform(-0.05, 0.05, 600), SURFACE_NEURONS, seed, judge
    )


def picture_task(trial: Trial, preparation: str = "Raw pixels") -> Task:
    """Learn to rebuild some of the picture's blocks, and be judged as a codec on all of them."""
    blocks = blocks_of(trial.pixels)
    inputs = PREPARATIONS[preparation](blocks)
    rows = np.random.default_rng(trial.seed).permutation(len(blocks))[:TRAINING_BLOCKS]

    def judge(network: RBFRegressor) -> dict[str, float]:
        score = scores(trial.pixels, send_activations(trial, network.activations(inputs)))
        return score | {"merit": score["psnr"], "shown": score["psnr"]}

    return Task(inputs[rows], blocks[rows], PICTURE_NEURONS, trial.seed, judge)


def send_activations(trial: Trial, activations: np.ndarray) -> Coded:
    """Code blocks as one byte for each activation, with a float16 output layer refitted to them."""
    blocks = blocks_of(trial.pixels)
    spans = np.maximum(np.ptp(activations, axis=0), 1e-12)
    sent = np.rint((activations - activations.min(axis=0)) / spans * 255) / 255
    layer = Ridge(1e-6).fit(sent, blocks / 255)
    weights, offsets = layer.coef_.astype(np.float16), layer.intercept_.astype(np.float16)
    size = sent.size + weights.nbytes + offsets.nbytes
    return from_blocks(255 * (sent @ weights.T + offsets), trial.pixels, size)


class Start:
    """Centres for a task by one rule. Clustering uses the normalising input, as published."""

    def __init__(self, task: Task, rule: str) -> None:
        self.task = task
        began = time.process_time()
        self._centers: Any = "random"
        if rule != "random":
            network = {"gas": textbook_gas, "kohonen": textbook_kohonen}[rule](
                task.neurons, task.seed
            )
            lifted = NormalizingInput("data").fit_transform(task.inputs)
            self._centers = network.fit(lifted).cluster_centers_[:, :-1]
        self.seconds = time.process_time() - began

    def fit(self, **settings: Any) -> Fit:
        task, began = self.task, time.process_time()
        network = RBFRegressor(
            task.neurons, centers=self._centers, random_state=task.seed, **TUNED | settings
        )
        return Fit(network.fit(task.inputs, task.targets), time.process_time() - began)

    def scores(self, **settings: Any) -> dict[str, float]:
        return self.task.judge(self.fit(**settings).network)

    def best(self, name: str, values: tuple[float, ...], **settings: Any) -> float:
        """Give the value of one setting that does best on this task."""
        return max(values, key=lambda value: self.scores(**settings, **{name: value})["merit"])
