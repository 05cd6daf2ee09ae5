import numpy as np
import pytest
from pictures import cut_out, field, photo, same_bits

import kohodec
from kohodec.coding.distortion import greatest_error


def again(array, **options):
    return kohodec.decode(kohodec.encode(array, **options))


def test_integers_round_to_multiples_of_2n_plus_1_and_stay_in_their_type():
    assert again(np.uint8([[0, 2, 3, 7, 8, 255]]), max_error=2).tolist() == [[0, 0, 5, 5, 10, 255]]
    assert again(np.uint8([[253, 254, 255]]), max_error=6.9).tolist() == [[247, 255, 255]]
    assert again(np.int16([[-32768, -3, -2]]), max_error=2).tolist() == [[-32768, -5, 0]]


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2"])
@pytest.mark.parametrize("bound", [0.5, 1, 6, 300, 40_000, 1e30])
def test_every_integer_keeps_its_bound_and_then_stays(dtype, bound):
    every = np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype).reshape(256, -1)
    decoded = again(every, max_error=bound)
    assert np.abs(decoded.astype(int) - every).max() <= bound
    assert same_bits(again(decoded, max_error=bound), decoded)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("bound", [5e-324, 1e-42, 1e-7, 0.003, 0.1, 1, 777, 1e37, 1.7e308])
def test_any_float_keeps_its_bound_and_then_stays(dtype, bound):
    rng = np.random.default_rng(2)
    wild = np.frombuffer(rng.bytes(1600 * np.dtype(dtype).itemsize), dtype).reshape(40, 40).copy()
    wild[0, :2] = np.finfo(dtype).max, np.finfo(dtype).min
    with np.errstate(all="ignore"):
        near = (rng.normal(0, 1, (40, 40)) * bound * 2.0 ** rng.integers(0, 19, (40, 1))).astype(
            dtype
        )
    tame = field((40, 40), dtype, -5, 300)
    tame[3, 4:7] = np.nan, np.inf, np.finfo(dtype).min
    for array in wild, near, tame:
        decoded = again(array, max_error=bound)
        assert greatest_error(array, decoded) <= bound
        assert same_bits(again(decoded, max_error=bound), decoded)


@pytest.mark.parametrize(("dtype", "bound"), [("u2", 2), ("i2", 7), ("f4", 0.01)])
def test_replacing_parts_adds_no_error(dtype, bound):
    truth = field((48, 48), dtype, 100, 3000)
    stored = again(truth, max_error=bound)
    for write in range(12):
        rows = slice(4 * write, 4 * write + 4)
        stored[rows] = truth[rows] = field((4, 48), dtype, 0, 2.3 ** (write + 1), seed=write)
        before, stored = stored, again(stored, max_error=bound)
        assert same_bits(np.delete(stored, rows, 0), np.delete(before, rows, 0))
    assert greatest_error(truth, stored) <= bound


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [("u1", 254), ("u2", 65533), ("i2", -9999), ("f4", -9999.1), ("f4", 9.97e36), ("f8", np.nan)],
)
def test_the_fill_value_stays_exact(dtype, fill):
    array = field((40, 50), dtype, 0, 250)
    array[10:20] = fill
    decoded = again(array, max_error=2, fill_value=fill)
    assert same_bits(decoded[10:20], array[10:20])
    assert 0 < greatest_error(array, decoded) <= 2
    assert same_bits(again(decoded, max_error=2, fill_value=fill), decoded)


def test_a_bound_on_floats_costs_what_it_costs_on_integers():
    grey = photo()[..., 1]
    scaled = (grey + np.float32(1000)) * np.float32(0.0123)
    scaled[5, 5] = np.nan
    size = len(kohodec.encode(scaled, max_error=2.5 * 0.0123))
    assert size < 1.06 * len(kohodec.encode(grey, max_error=2))


def test_alpha_is_exact_and_hidden_colour_keeps_the_bound_too():
    image = cut_out(photo(128, 128)[::-1])
    decoded = again(image, max_error=4, alpha=True)
    assert np.array_equal(decoded[..., 3], image[..., 3])
    assert greatest_error(image, decoded) == 4
    assert kohodec.info(kohodec.encode(image, max_error=4)).max_error == 4


def test_greatest_error_sees_a_moved_nan():
    source = np.float32([[1, np.nan, np.inf]])
    assert greatest_error(source, np.float32([[1.5, np.nan, np.inf]])) == 0.5
    assert greatest_error(source, np.float32([[1, 0, np.inf]])) == np.inf
