"""The format page is right: a decoder written from it reads what the encoder writes."""

import numpy as np
import pytest
from drawings import page_with_photo, text_page
from plain import exact as plain_exact

from kohodec.errors import FormatError
from kohodec.exact.tile import Tool, decode_tile, encode_tile
from kohodec.samples import astronaut


def deep_with_spikes():
    rng = np.random.default_rng(0)
    canvas = astronaut()[100:120, 200:212].repeat(2, 2)[..., :5] * np.uint16(250)
    canvas += rng.integers(0, 250, canvas.shape, np.uint16)
    canvas[rng.random(canvas.shape) < 0.03] = 65535
    canvas[rng.random(canvas.shape) < 0.03] = 0
    return canvas


def with_alpha(page):
    return np.dstack([page, 255 - page[..., 2]])


CASES = {
    "noise": (Tool.STORED, 999, np.arange(6, dtype=np.uint16).reshape(1, 3, 2) * 373 % 1000),
    "flat": (Tool.FLAT, 255, np.full((3, 4, 4), (1, 2, 3, 4), np.uint8)),
    "photo": (Tool.PREDICTIVE, 255, astronaut()[340:375, 280:301]),
    "coarse photo": (Tool.PREDICTIVE, 51, astronaut()[20:55, 150:190, :1] // 5),
    "deep": (Tool.PREDICTIVE, 65535, deep_with_spikes()),
    "text": (Tool.PATTERNS, 255, with_alpha(text_page(45, 70))),
    "mask": (Tool.PATTERNS, 1, (astronaut()[:60, 150:203, :1] > 120).astype(np.uint8)),
    "text and photo": (Tool.LAYERS, 255, page_with_photo(70, 130, np.s_[:32, :32])),
    "scaled": (Tool.RANKS, 65535, astronaut()[100:130, 200:230, :1] // 8 * np.uint16(2001)),
}


def coded(name):
    _, peak, canvas = CASES[name]
    canvas = np.ascontiguousarray(canvas)
    return encode_tile(canvas, (0, 0, *canvas.shape[:2]), peak, 1), canvas, peak


@pytest.mark.parametrize("name", CASES)
def test_the_plain_decoder_agrees(name):
    data, canvas, peak = coded(name)
    assert data[0] == CASES[name][0]
    np.testing.assert_array_equal(plain_exact.decode_tile(data, canvas.shape, peak), canvas)


@pytest.mark.parametrize("name", CASES)
def test_damage_gives_an_error_or_samples_in_range(name):
    data, canvas, peak = coded(name)
    rng = np.random.default_rng(1)
    refused = 0
    for _ in range(60):
        damaged = np.frombuffer(data, np.uint8)[
            : rng.choice([len(data), rng.integers(1, 200)])
        ].copy()
        damaged[int(rng.random() ** 3 * len(damaged))] = rng.integers(rng.choice([6, 256]))
        decoded = np.zeros_like(canvas)
        try:
            decode_tile(damaged.tobytes(), decoded, (0, 0, *canvas.shape[:2]), peak)
        except FormatError:
            refused += 1
        assert decoded.max() <= peak
    assert refused
