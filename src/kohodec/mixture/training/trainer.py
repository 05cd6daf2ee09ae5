"""One round of batch winner-take-all: code some crops, then refit every neuron to its wins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from kohodec.mixture.encoder.efforts import Effort
from kohodec.mixture.network import Network
from kohodec.mixture.training import guessers, probabilities
from kohodec.mixture.training.emphasis import set_emphasis
from kohodec.mixture.training.filters import new_sums, refit_filters
from kohodec.mixture.training.geometry import refit_geometry
from kohodec.mixture.training.layers import Layer, Memory, layers_of
from kohodec.mixture.training.lessons import Example, Lessons, join, pick, take_lessons
from kohodec.mixture.training.revival import revive_idle
from kohodec.mixture.training.spreads import refit_spreads, reorder_spreads
from kohodec.native.threads import run_parallel

EVERY_NEURON = Effort(shortlist=32, guess_margin=1e3, trellis_margin=6.0, split_gain=0.0)
_SHARES = 8  # Of a batch. It is fixed, so that sums do not depend on the number of threads.
_FEWEST_BLOCKS = 8  # For a neuron to move.
_FEWEST_FOR_GUESSERS = 200


class Round(NamedTuple):
    crops: int
    keep: float  # The share of earlier rounds' sums that still counts.
    moves: bool  # Whether predictors and axes change, or only probabilities.
    revives: bool = False  # Whether idle neurons take over half of a busy one's blocks.
    guesser_steps: int = 0
    fits_filters: bool = False
    effort: Effort = EVERY_NEURON


class Trainer:
    """Improves a copy of a network. `stiffness` is how many blocks' worth its tables count for."""

    def __init__(self, network: Network, seed: int, stiffness: float, threads: int | None) -> None:
        self.network = network.copy()
        self._seeds = np.random.SeedSequence(seed)
        self._stiffness = stiffness
        self._threads = threads
        self._memory = Memory()

    def learn(self, examples: Sequence[Example], plan: Round) -> None:
        # Threads of BLAS would fight ours for the cores, and its sums would depend on their number.
        with threadpool_limits(1):
            self._learn(examples, plan)

    def _learn(self, examples: Sequence[Example], plan: Round) -> None:
        teacher, self.network = self.network, self.network.copy()
        self._memory.keep = plan.keep

        def code_share(share: int) -> tuple[list[Lessons], np.ndarray]:
            sums = new_sums()
            wanted = sums if plan.fits_filters else None
            own = examples[share::_SHARES]
            return [take_lessons(each, teacher, plan.effort, wanted) for each in own], sums

        shares = run_parallel(code_share, range(_SHARES), self._threads)
        lessons = [each for share, _ in shares for each in share]
        if plan.fits_filters:
            sums = np.sum([sums for _, sums in shares], axis=0)
            refit_filters(self.network, sums, self._memory, self._stiffness)

        def learn_layer(job: tuple[Layer, np.random.SeedSequence]) -> None:
            layer, seed = job
            members = [each.nodes["block"]["layer"] == layer.number for each in lessons]
            nodes = join(
                [pick(each.nodes, own) for each, own in zip(lessons, members, strict=True)]
            )
            split = np.concatenate(
                [each.split[own] for each, own in zip(lessons, members, strict=True)]
            )
            if len(nodes):
                self._learn_layer(layer, nodes, split, plan, np.random.default_rng(seed))

        layers = layers_of(self.network)
        run_parallel(
            learn_layer,
            list(zip(layers, self._seeds.spawn(len(layers)), strict=True)),
            self._threads,
        )
        set_emphasis(self.network)

    def _learn_layer(
        self,
        layer: Layer,
        nodes: np.ndarray,
        split: np.ndarray,
        plan: Round,
        rng: np.random.Generator,
    ) -> None:
        network, held = self.network, (self._memory, self._stiffness)
        leaves = pick(nodes, rng.permutation(np.flatnonzero(~split)))
        blocks = leaves["block"]
        probabilities.recount_splits(network, layer, nodes["block"], split, *held)
        probabilities.recount_multiples(network, layer, leaves, *held)
        probabilities.refit_logits(network, layer, blocks, *held)
        if plan.guesser_steps and len(leaves) >= _FEWEST_FOR_GUESSERS:
            guessers.teach_winners(network, layer, leaves, plan.guesser_steps, rng)
        if plan.guesser_steps and layer.level and len(nodes) >= _FEWEST_FOR_GUESSERS:
            guessers.teach_splits(network, layer, nodes, split, plan.guesser_steps // 2, rng)
        if plan.revives:
            revive_idle(network, layer, leaves, self._memory)

        wins = [pick(leaves, blocks["winner"] == place) for place in range(len(layer.neurons))]
        for place, won in enumerate(wins):
            if len(won) < _FEWEST_BLOCKS:
                continue
            if plan.moves:
                order = refit_geometry(layer, place, won, self._memory)
                reorder_spreads(layer, place, order, self._memory)
                _reorder_multiples(won["block"], order)
            guessers.reprice(layer, place, won["block"])
        refit_spreads(layer, [won["block"] for won in wins], *held)
        probabilities.recount_counts(layer, join(wins)["block"], *held)


def _reorder_multiples(blocks: np.ndarray, order: np.ndarray) -> None:
    multiples = blocks["multiples"][:, order]
    blocks["multiples"][:, : len(order)] = multiples
    blocks["count"] = ((multiples != 0) * np.arange(1, len(order) + 1)).max(axis=1)
