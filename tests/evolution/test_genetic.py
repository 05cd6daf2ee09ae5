import numpy as np
import pytest

from kohodec.errors import InputError
from kohodec.evolution import Clonalg, Codebooks, Genetic, GrayCode, evolve
from kohodec.evolution.clonalg import mature
from kohodec.evolution.genetic import dominant, next_generation
from kohodec.evolution.genomes import cross, mutate_globally
from kohodec.evolution.population import Budget, Population

GENOME = GrayCode(2)
rng = np.random.default_rng


def ones(individuals):
    return individuals.sum(axis=1).astype(float)


def flat(individuals):
    return np.zeros(len(individuals))


def step(individuals, settings, seed=0, fitness=ones):
    population = Population(individuals.copy(), fitness(individuals))
    return next_generation(GENOME, population, settings, Budget(fitness, 1000), rng(seed))


def species(count):
    return GENOME.draw(count, rng(1)).repeat(48 // count, axis=0)


def test_gray_code_by_hand():
    genome = GrayCode(1, bits=3)
    points = np.arange(8)[:, None] / 7
    bits = genome.encode(points)
    assert (bits @ [4, 2, 1]).tolist() == [0, 1, 3, 2, 6, 7, 5, 4]
    assert np.array_equal(genome.decode(bits), points)


def test_crossover_cuts_once_and_the_standard_mutation_flips_one_bit():
    mothers = np.zeros((200, 40), bool)
    children = cross(GENOME, mothers, ~mothers, rng(0))
    assert np.array_equal(children[:200], ~children[200:])
    assert (np.diff(children).sum(axis=1) == 1).all()
    GENOME.mutate(mothers, np.arange(100), rng(0))
    assert mothers.sum(axis=1).tolist() == [1] * 100 + [0] * 100


@pytest.mark.parametrize(("fraction", "changed"), [(0.5, 5), (0.75, 7), (1, 9)])
def test_global_mutation_redraws_at_least_its_fraction(fraction, changed):
    genome = Codebooks(np.ones((20, 3)), size=9)
    mutants = mutate_globally(genome, np.zeros((4, 9, 3)), fraction, rng(0))
    assert mutants[..., 0].sum(axis=1).tolist() == [changed] * 4


def test_without_identical_pairs_a_generation_is_the_classic_one():
    individuals = GENOME.draw(50, rng(1))
    hybrid, saturation = step(individuals, Genetic())
    classic, _ = step(individuals, Genetic.classic())
    assert saturation == 0
    assert np.array_equal(hybrid.individuals, classic.individuals)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_saturation_counts_species(count):
    mean = np.mean([step(species(count), Genetic(48), seed, flat)[1] for seed in range(200)])
    # Half the chance that two draws are different slots of one species.
    assert mean == pytest.approx((1 / count - 1 / 48) / 2, abs=0.01)


def test_identical_parents_give_one_near_and_two_far_mutants():
    scored = []

    def fitness(individuals):
        scored.extend(ones(individuals))
        return flat(individuals)

    population = Population(np.zeros((200, 40), bool), np.zeros(200))
    next_generation(GENOME, population, Genetic(200, crossover=0.01), Budget(fitness, 9), rng(0))
    near, *far = sorted(scored)
    assert near == 1
    assert len(far) == 2
    assert min(far) > 8


def test_gate_holds_apoptosis_back():
    gated, _ = step(species(4), Genetic(48, gate=0.4))
    classic, _ = step(species(4), Genetic.classic(48))
    assert np.array_equal(gated.individuals, classic.individuals)


def test_apoptosis_at_selection_limits_copies():
    survivors, _ = step(species(2), Genetic(48, max_copies=3))
    assert len(survivors) == 48
    assert len(survivors.species()[0]) == 3


def test_dominant_is_the_two_commonest_and_the_best():
    individuals = np.array([[1], [2], [2], [3], [3], [3], [9]])
    chosen = dominant(Population(individuals, ones(individuals)))
    assert chosen.individuals.ravel().tolist() == [2, 3, 9]


@pytest.mark.parametrize(("threshold", "renewed"), [(0.25, True), (0.5, False)])
def test_a_uniform_population_is_archived_and_renewed(threshold, renewed):
    genome = Codebooks(np.ones((1, 2)), size=2, noise=0)
    run = evolve(genome, flat, Genetic(threshold=threshold), budget=200, seed=0)
    assert bool(len(run.archive)) == renewed


@pytest.mark.parametrize(
    "settings",
    [
        Genetic(),
        Genetic.classic(),
        Genetic(7, elitist=False),
        Genetic(max_copies=1, fraction=0.5),
        Genetic(2, crossover=1),
    ],
)
@pytest.mark.parametrize("budget", [1, 51, 3001])
def test_the_best_ever_is_kept_and_the_budget_met(settings, budget):
    seen = []

    def fitness(individuals):
        seen.extend(ones(individuals))
        return ones(individuals)

    history = []
    run = evolve(GrayCode(1, 12), fitness, settings, budget=budget, seed=0, progress=history.append)
    assert len(seen) == run.evaluations == budget
    assert run.best_fitness == run.best.sum() == max(seen)
    assert len(run.population) == min(budget, settings.population)
    assert all(state.best_fitness == max(seen[: state.evaluations]) for state in history)


def test_codebooks_evolve_to_cover_every_cluster():
    vectors = (np.arange(4).repeat(10)[:, None] * [60, 60]).astype(np.uint8)

    def fitness(codebooks):
        return -((vectors[:, None, None] - codebooks) ** 2).sum(axis=3).min(axis=2).mean(axis=0)

    run = evolve(Codebooks(vectors, 4), fitness, Genetic(20), budget=600, seed=0)
    assert sorted(run.best[:, 0]) == [0, 60, 120, 180]


def test_no_clonalg_slot_ever_gets_worse():
    runs = [mature(GENOME, Clonalg(), Budget(ones, limit), rng(0)) for limit in (50, 777, 5000)]
    assert (np.diff([run.fitness for run in runs], axis=0) >= 0).all()
    assert runs[-1].fitness.mean() > runs[0].fitness.mean() + 8
    assert np.array_equal(runs[-1].fitness, ones(runs[-1].individuals))


def test_clonalg_redraws_its_worst():
    kept, redrawn = (
        mature(GENOME, Clonalg(redrawn=share), Budget(ones, 50 + 10 * 525), rng(0))
        for share in (0, 0.5)
    )
    assert np.sort(redrawn.fitness)[:20].mean() < kept.fitness.min()


@pytest.mark.parametrize(
    "wrong",
    [{"population": 1}, {"threshold": 0.6}, {"fraction": 0.4}, {"max_copies": 0}, {"gate": "a"}],
)
def test_wrong_settings_are_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Genetic(**wrong)
