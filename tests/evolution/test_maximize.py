import numpy as np
import pytest

from kohodec.errors import InputError
from kohodec.evolution import maximize
from kohodec.evolution.problems import CEC2013

METHODS = ["apoptosis", "published", "classic", "clonalg"]
HIMMELBLAU = CEC2013[3]
PEAKS = [[-3.77931, -3.283186], [-2.805118, 3.131313], [3, 2], [3.584428, -1.848127]]


def solve(function, bounds, method="apoptosis", budget=10_000):
    return maximize(function, bounds, method, budget=budget, seed=0, vectorized=True)


def test_the_optima_are_exactly_the_peaks():
    result = solve(HIMMELBLAU.function, HIMMELBLAU.bounds)
    np.testing.assert_allclose(sorted(result.optima.tolist()), PEAKS, atol=1e-5)
    assert result.fun == pytest.approx(200, abs=1e-9)


def test_lower_peaks_follow_higher_ones_and_peaks_on_the_bounds_are_exact():
    result = solve(CEC2013[0].function, CEC2013[0].bounds)
    assert sorted(result.optima[:2, 0]) == [0, 30]
    np.testing.assert_allclose(result.values, [200, 200, 160, 160, 140], atol=1e-3)


@pytest.mark.parametrize("problem", CEC2013, ids=lambda problem: problem.name)
def test_the_default_finds_the_published_optima(problem):
    result = solve(problem.function, problem.bounds, budget=problem.budget)
    assert result.fun == pytest.approx(problem.height, abs=1e-5)
    assert problem.peak_ratio(result.optima) > 0.95


def test_peak_ratio_by_hand():
    points = np.array([PEAKS[2], [3.0001, 2], PEAKS[0], [3.6, -1.85], [0, 0]])
    assert HIMMELBLAU.peak_ratio(points) == 0.5
    assert HIMMELBLAU.peak_ratio(points, accuracy=0.1) == 0.75


def test_the_published_hybrid_finds_more_peaks_than_the_classic_algorithm():
    hybrid, classic = (
        solve(HIMMELBLAU.function, HIMMELBLAU.bounds, method, 50_000)
        for method in ("published", "classic")
    )
    assert HIMMELBLAU.peak_ratio(hybrid.optima) > HIMMELBLAU.peak_ratio(classic.optima) == 0.25


def test_a_narrow_slanted_ridge_is_climbed():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5)))[0]
    result = solve(lambda x: -(((x - 1) @ turn) ** 2) @ np.logspace(0, 6, 5), [(-5, 5)] * 5)
    np.testing.assert_allclose(result.optima, np.ones((1, 5)), atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", [1, 2, 30, 51, 137, 1000, 3001])
def test_budget_bounds_and_best_point(method, budget):
    seen = []

    def function(points):
        seen.append(points.copy())
        values = CEC2013[5].function(points)
        points[:] = np.nan  # A function may do as it likes with its argument.
        return values

    result = solve(function, [(-0.3, 0.1), (2, 7)], method, budget)
    points = np.concatenate(seen)
    assert len(points) == result.evaluations <= budget
    assert (points >= [-0.3, 2]).all()
    assert (points <= [0.1, 7]).all()
    assert result.fun == pytest.approx(CEC2013[5].function(points).max())
    np.testing.assert_allclose(CEC2013[5].function(result.optima), result.values)
    assert np.array_equal(result.x, result.optima[0])
    assert (np.diff(result.values) <= 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_fixes_the_result_vectorized_or_not(method):
    plain = maximize(lambda x: -abs(x[0] - x[1] * x[1]), [(0, 1)] * 2, method, budget=900, seed=0)
    batched = solve(lambda x: -abs(x[:, 0] - x[:, 1] * x[:, 1]), [(0, 1)] * 2, method, 900)
    assert np.array_equal(plain.optima, batched.optima)


@pytest.mark.parametrize("method", METHODS)
def test_undefined_regions_and_constant_functions(method):
    result = solve(lambda x: np.where(x[:, 0] < 0.5, np.nan, -x[:, 0]), [(0, 1)], method, 3000)
    assert result.optima.ravel() == pytest.approx([0.5], abs=0.01)
    assert len(solve(lambda x: np.ones(len(x)), [(0, 1)] * 2, method, 3000).optima) == 1
    with pytest.raises(InputError, match="NaN"):
        solve(lambda x: np.full(len(x), np.nan), [(0, 1)], method, 700)


def test_a_fixed_variable_adds_no_peaks():
    result = solve(lambda x: HIMMELBLAU.function(x[:, :2]), [(-6, 6), (-6, 6), (1, 1)])
    assert result.optima[:, 2].tolist() == [1] * 4


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"bounds": (0, 1)}, "pair for each variable"),
        ({"bounds": [(0, 1), (2,)]}, "pair for each variable"),
        ({"bounds": [(0, 1), (3, 2)]}, "variable 1"),
        ({"bounds": [(0, np.inf)]}, "variable 0"),
        ({"budget": 0}, "budget"),
        ({"method": "annealing"}, "clonalg"),
        ({"vectorized": True}, "one real number for each"),
        ({"f": lambda x: None}, "one real number for each"),
    ],
)
def test_wrong_arguments_are_named(wrong, message):
    with pytest.raises(InputError, match=message):
        maximize(**{"f": np.sum, "bounds": [(0, 1)]} | wrong)
