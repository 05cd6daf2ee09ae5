import subprocess
import sys

import numpy as np
import pytest
from classic import plain_classic

import kohodec
from kohodec.classic.blocks import join_blocks, split_blocks
from kohodec.classic.codec import METHODS, Classic, decode_page, describe, encode_page
from kohodec.classic.drawing import draw_codebook, read_codebook
from kohodec.classic.sections import pack
from kohodec.errors import FormatError, InputError
from kohodec.samples import astronaut

PHOTO = astronaut()[40:168, 160:288]
VARIANTS = [{"name": name} for name in METHODS] + [
    {"name": "kohonen", "spread": True, "seed": 2**32 - 1},
    {"name": "unit", "spread": True, "seed": 3},
    {"name": "unit", "as_published": True},
    {"name": "unit", "as_published": True, "spread": True},
]


def round_trip(pixels, *name, **settings):
    return decode_page(encode_page(pixels, Classic(*name, **settings)), pixels.shape)


def psnr(first, second):
    return 10 * np.log10(255**2 / np.mean((first - second.astype(float)) ** 2))


@pytest.mark.parametrize("shape", [(1, 1), (7, 9, 3), (64, 64, 1)])
def test_split_then_join_is_the_identity(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    np.testing.assert_array_equal(join_blocks(split_blocks(pixels), shape), pixels)


def test_blocks_go_by_plane_and_repeat_the_edge():
    pixels = np.arange(6).reshape(1, 3, 2)
    assert split_blocks(pixels, 2).tolist() == [[0, 2, 0, 2], [4] * 4, [1, 3, 1, 3], [5] * 4]


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("kohonen", 27),
        ("gas", 27),
        ("unit", 28),
        ("counterprop", 14),
        ("genetic", 24),
        ("bottleneck", 30),
        ("rbf", 26),
    ],
)
def test_each_method_codes_a_photo(name, least):
    steps = []
    classic = Classic(name, epochs={"genetic": 5, "rbf": 40, "bottleneck": 100}.get(name))
    data = encode_page(PHOTO, classic, lambda *step: steps.append(step))
    assert psnr(decode_page(data, PHOTO.shape), PHOTO) > least
    assert len(data) < PHOTO.size / 2
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]
    assert encode_page(PHOTO, classic) == data
    facts = describe(data)
    assert facts["method"] == name
    assert facts["neurons"] + facts["dead_neurons"] == classic.neuron_count
    assert sum(facts["bytes"].values()) + 11 == len(data)
    assert draw_codebook(data, PHOTO.shape).std() > 0


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
@pytest.mark.parametrize(
    ("shape", "block"),
    [((1, 1, 3), 8), ((21, 35, 3), 8), ((40, 3, 3), 32), ((25, 30, 1), 11), ((19, 20, 3), 1)],
)
def test_the_decoder_follows_the_format(variant, shape, block):
    pixels = PHOTO[: shape[0], : shape[1], : shape[2]]
    data = encode_page(pixels, Classic(**variant, block=block, neurons=min(5, block**2), epochs=2))
    np.testing.assert_array_equal(decode_page(data, shape), plain_classic.decode(data, shape))


def test_more_than_256_neurons():
    pixels = PHOTO[:50, :50]
    data = encode_page(pixels, Classic("kohonen", neurons=400, block=2, epochs=1))
    assert describe(data)["neurons"] > 256
    expected = plain_classic.decode(data, pixels.shape)
    np.testing.assert_array_equal(decode_page(data, pixels.shape), expected)
    blocks, winners = read_codebook(data, pixels.shape)
    np.testing.assert_array_equal(join_blocks(blocks[winners], pixels.shape, 2), expected)


@pytest.mark.parametrize("name", ["kohonen", "gas", "genetic"])
@pytest.mark.parametrize("neurons", [12, 256])
def test_a_picture_of_few_patterns_is_exact(name, neurons):
    rng = np.random.default_rng(0)
    patterns = rng.integers(0, 256, (12, 64), np.uint8)
    pixels = join_blocks(patterns[rng.integers(0, 12, 192)], (64, 64, 3))
    epochs = 2 if name == "genetic" else None
    np.testing.assert_array_equal(round_trip(pixels, name, neurons=neurons, epochs=epochs), pixels)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("variant", VARIANTS[:-2], ids=str)
@pytest.mark.parametrize("level", [0, 77, 255])
def test_a_flat_picture_is_exact(variant, level):
    pixels = np.full((9, 20, 3), level, np.uint8)
    np.testing.assert_array_equal(round_trip(pixels, **variant, epochs=2), pixels)


def test_gains_keep_the_brightness_that_the_published_recipe_loses():
    greys = np.arange(256, dtype=np.uint8).reshape(16, 16, 1).repeat(8, 0).repeat(8, 1)
    np.testing.assert_array_equal(round_trip(greys, "unit"), greys)
    data = encode_page(greys, Classic("unit", as_published=True))
    assert set(np.unique(decode_page(data, greys.shape))) <= {127, 128}
    assert list(describe(data)["bytes"]) == ["table", "indices"]


def test_spread_adds_a_third_to_the_error():
    noise = np.random.default_rng(0).normal(128, 20, (256, 256, 1)).astype(np.uint8)
    plain, grainy = (round_trip(noise, "kohonen", neurons=4, spread=on) for on in (False, True))
    assert psnr(plain, noise) - psnr(grainy, noise) == pytest.approx(1.25, abs=0.05)
    grain = grainy[..., 0] - plain[..., 0].astype(float)
    assert abs(grain.mean()) < 0.2 and np.abs(grain).max() < 26
    assert abs(np.corrcoef(grain[:, 1:].ravel(), grain[:, :-1].ravel())[0, 1]) < 0.02


@pytest.mark.parametrize("variant", [VARIANTS[0], VARIANTS[5], VARIANTS[8]], ids=str)
def test_damage_gives_an_error_or_a_picture(variant):
    pixels, rng = PHOTO[:20, :27], np.random.default_rng(0)
    data = encode_page(pixels, Classic(**variant, neurons=3, epochs=2))
    for end in range(len(data)):
        with pytest.raises(FormatError):
            decode_page(data[:end], pixels.shape)
    with pytest.raises(FormatError):
        decode_page(data, (200, 27, 3))
    refused = 0
    for _ in range(1500):
        damaged = bytearray(data)
        damaged[rng.integers(rng.choice([20, len(data)]))] = rng.choice([0, 1, 2, 255, 77])
        try:
            assert decode_page(bytes(damaged), pixels.shape).shape == pixels.shape
        except FormatError:
            refused += 1
    assert 0 < refused < 1500


def test_a_winner_that_does_not_exist_is_refused():
    head = bytes([0, 0, 1, 2, 0, 0, 0, 0, 0, 0, 0]) + pack(np.array([10, 20]))
    assert decode_page(head + pack(np.array([1, 0])), (1, 2, 1)).ravel().tolist() == [20, 10]
    with pytest.raises(FormatError, match="out of range"):
        decode_page(head + pack(np.array([2, 0])), (1, 2, 1))


@pytest.mark.parametrize("pixels", [np.zeros((8, 8, 4), np.uint8), np.zeros((8, 8, 1), np.uint16)])
def test_other_data_is_refused(pixels):
    with pytest.raises(InputError, match="8-bit grey or RGB"):
        encode_page(pixels, Classic("kohonen"))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("som", {}, "kohonen, unit"),
        ("gas", {"neurons": 0}, "neurons"),
        ("gas", {"block": 8.0}, "block"),
        ("gas", {"rate": float("nan")}, "rate"),
        ("gas", {"as_published": True}, "unit only"),
        ("rbf", {"spread": True}, "table method"),
        ("bottleneck", {"neurons": 65}, "1 to 64"),
        ("genetic", {"rate": 0.1}, "does not apply"),
    ],
)
def test_a_setting_that_cannot_apply_is_an_error(name, settings, message):
    with pytest.raises(InputError, match=message):
        Classic(name, **settings)


def test_decoding_and_table_training_need_no_scikit_learn():
    hidden = encode_page(PHOTO[:8, :8], Classic("rbf", epochs=1))
    script = f"""
import sys
from kohodec.classic.codec import Classic, decode_page, encode_page
encode_page(decode_page({hidden!r}, (8, 8, 3)), Classic("counterprop"))
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("pixels", [PHOTO[:30, :41], PHOTO[:30, :41, 1]], ids=["rgb", "grey"])
def test_the_container_holds_each_method(name, pixels):
    data = kohodec.encode(pixels, method=Classic(name, neurons=4, epochs=2))
    expected = round_trip(np.atleast_3d(pixels), name, neurons=4, epochs=2).reshape(pixels.shape)
    np.testing.assert_array_equal(kohodec.decode(data), expected)
    assert kohodec.info(data).method == name
