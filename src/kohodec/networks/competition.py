"""Training a layer of competing neurons: epochs, falling rates, and dead neurons."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kohodec.networks.grid import Grid
from kohodec.networks.learning import Epoch, Neurons, Pulls, Rule, learn_epoch
from kohodec.networks.search import assign, make_panel, read_only
from kohodec.networks.starts import start_weights
from kohodec.networks.vectors import Floats, first_distinct, lengths_of, some_rows

SCHEDULES = ("linear", "exponential", "mean")
KOHONEN_RATE = 0.2
GAS_RATE = 0.5
GAS_REACH = 2.0
FINAL_RADIUS = 0.15

_FINAL_GAS_REACH = 0.01
_EXPONENTIAL_FALL = 0.01  # The last rate, as a share of the first.
_SHOWINGS_PER_NEURON = 800  # What the default number of epochs aims at.
_LEAST_EPOCHS, _MOST_EPOCHS = 4, 40
_LEAST_BATCHES = 32  # In an epoch, by default.
_BATCH_PER_NEURON = 4
_HALFWAY_PER_NEURON = 50  # In a stream, the vectors after which the schedules are half done.
_PROBE_ROWS = 4096  # The error after an epoch is measured on at most these.


@dataclass(frozen=True)
class Recipe:
    """How a layer learns. `Kohonen` and `NeuralGas` document the settings; None is "auto"."""

    neurons: int
    init: str | ArrayLike = "k-means++"
    epochs: int | None = None
    batch_size: int | None = None
    rate: float = KOHONEN_RATE
    schedule: str = "linear"
    by_dot: bool = False
    renormalize: bool = False
    revive: bool = True
    grid: Grid | None = None
    by_rank: bool = False
    reach: tuple[float, float] = (1.0, 1.0)  # First and last: a map's radius, or the gas's lambda.


def gas_recipe(neurons: int, rate: float = GAS_RATE, reach: float = GAS_REACH) -> Recipe:
    reaches = reach, min(reach, _FINAL_GAS_REACH)
    return Recipe(neurons, rate=rate, schedule="exponential", by_rank=True, reach=reaches)


class Layer:
    """Competing neurons with their training state. Vectors are C-contiguous, finite floats."""

    def __init__(self, recipe: Recipe, vectors: Floats, rng: np.random.Generator) -> None:
        self.recipe = recipe
        self.weights = start_weights(vectors, recipe.neurons, recipe.init, rng)
        if recipe.grid and isinstance(recipe.init, str):
            self.weights = recipe.grid.arranged(self.weights)
        self.errors: list[float] = []
        self._rng = rng
        self._wins = np.zeros(recipe.neurons)
        self._shown = 0
        self._length = float(lengths_of(vectors).mean()) if recipe.renormalize else 0.0

    def train(self, vectors: Floats, progress: Callable[[int, int], object] | None = None) -> None:
        """Run all the epochs, over which rate and reach fall from first to last."""
        recipe, count = self.recipe, len(vectors)
        wanted = -(-_SHOWINGS_PER_NEURON * recipe.neurons // count)
        epochs = recipe.epochs or min(max(wanted, _LEAST_EPOCHS), _MOST_EPOCHS)
        probe = some_rows(vectors, _PROBE_ROWS, self._rng)
        for done in range(1, epochs + 1):
            epoch = self._learn(vectors, self._batch_times(count) / (epochs * count))
            if recipe.revive and recipe.grid is None and done < epochs:
                self._revive(vectors, epoch)
            self._record_error(probe)
            if progress:
                progress(done, epochs)

    def train_on_stream(self, vectors: Floats) -> None:
        """Show some more vectors once. With no end in sight, the rate falls as 1 / time."""
        times = self._batch_times(len(vectors))
        self._learn(vectors, times / (times + _HALFWAY_PER_NEURON * self.recipe.neurons))
        self._record_error(some_rows(vectors, _PROBE_ROWS, self._rng))

    def _batch_size(self, count: int) -> int:
        usual = min(_BATCH_PER_NEURON * self.recipe.neurons, count // _LEAST_BATCHES)
        return int(min(self.recipe.batch_size or max(usual, 1), count))

    def _batch_times(self, count: int) -> NDArray[np.int64]:
        """Return how many vectors have been shown before each batch of the coming epoch."""
        return self._shown + np.arange(0, count, self._batch_size(count))

    def _learn(self, vectors: Floats, stages: Floats) -> Epoch:
        """Run one epoch. `stages` says how far training is at each batch, from 0 to 1."""
        recipe, grid = self.recipe, self.recipe.grid
        fall = _EXPONENTIAL_FALL**stages if recipe.schedule == "exponential" else 1 - stages
        first_reach, last_reach = recipe.reach
        epoch = Epoch(
            order=self._rng.permutation(len(vectors)),
            rates=recipe.rate * fall,
            reaches=first_reach * (last_reach / first_reach) ** stages,
            scores=np.empty(len(vectors), vectors.dtype),
            won=np.zeros(recipe.neurons, np.bool_),
            falloff=np.empty((2, 2 * recipe.neurons + 1)),
        )
        rule = Rule(
            batch_size=self._batch_size(len(vectors)),
            by_rank=recipe.by_rank,
            running_mean=recipe.schedule == "mean",
            length=self._length,
            row_height=grid.row_height if grid else 1.0,
        )
        # Copies, because a model may have been loaded read-only, or its weights handed out.
        self.weights, self._wins = np.array(self.weights), np.array(self._wins)
        places = grid.places() if grid else np.empty((0, 2), np.int64)
        pulls = (Pulls(np.zeros(self.weights.shape), np.zeros(recipe.neurons)) for _ in range(2))
        neurons = Neurons(self.weights, self._wins, places, *pulls)
        panel = make_panel(self.weights, recipe.by_dot)
        learn_epoch(neurons, panel, read_only(vectors), rule, epoch)
        self._shown += len(vectors)
        return epoch

    def _revive(self, vectors: Floats, epoch: Epoch) -> None:
        """Move the neurons that won nothing onto the worst-coded vectors."""
        dead = np.flatnonzero(~epoch.won)
        if dead.size == 0:
            return
        worst_first = np.argsort(-epoch.scores)[: 64 * dead.size]
        worst = first_distinct(vectors, worst_first, dead.size)
        self.weights[dead[: worst.size]] = vectors[worst]
        self._wins[dead] = 0

    def _record_error(self, probe: Floats) -> None:
        errors = assign(probe, self.weights, self.recipe.by_dot)[1]
        self.errors.append(float(errors.mean(dtype=np.float64)))
