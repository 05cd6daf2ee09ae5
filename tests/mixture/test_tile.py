import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest

from kohodec.errors import FormatError
from kohodec.mixture.encoder.efforts import EFFORTS
from kohodec.mixture.encoder.memory import search_memory
from kohodec.mixture.network import built_in
from kohodec.mixture.quality import least_step, step_for_quality
from kohodec.mixture.seams import mend_seam
from kohodec.mixture.tile import Settings, decode_tile, encode_tile
from kohodec.mixture.workspace import tile_memory
from kohodec.samples import astronaut


def photo(height, width, bands=3):
    crop = astronaut()[60 : 60 + height, 150 : 150 + width]
    return np.ascontiguousarray(crop[..., np.arange(bands) % 3])


def round_trip(pixels, step, effort=3, tune="psnr", peak=255):
    """Return the bytes and the decoded pixels, which must be the encoder's own."""
    box = (0, 0, *pixels.shape[:2])
    expected, decoded = np.zeros_like(pixels), np.zeros_like(pixels)
    data = encode_tile(pixels, box, peak, Settings(step, effort, tune), built_in(), expected)
    soil_workspace()
    decode_tile(data, decoded, box, peak, built_in())
    np.testing.assert_array_equal(decoded, expected)
    return data, decoded


def soil_workspace(seed=0):
    """Leave behind what another tile might have."""
    rng = np.random.default_rng(seed)
    planes = tile_memory.get()[0]["planes"]
    for samples in (planes["samples"], search_memory.get()[0]["sources"]):
        samples[:, :340, :340] = rng.integers(-8191, 8191, (340, 340), np.int16)
    planes["cells"][:, 1:90, 1:90] = rng.integers(1 << 16) << 16 | rng.integers(5) << 8 | 9


def rms(a, b):
    return np.sqrt(np.mean(np.square(a.astype(float) - b)))


@pytest.mark.parametrize("tune", ["psnr", "visual"])
@pytest.mark.parametrize("bands", [1, 2, 3, 7])
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (7, 9), (64, 64), (65, 131)])
def test_any_shape_comes_back_within_the_step(shape, bands, tune):
    pixels = photo(*shape, bands)
    data, decoded = round_trip(pixels, 10, tune=tune)
    assert rms(pixels, decoded) < 5
    soil_workspace(seed=1)
    assert round_trip(pixels, 10, tune=tune)[0] == data


def test_only_the_box_is_read_and_written():
    pixels, box = photo(120, 150), (11, 23, 70, 90)
    inside = np.s_[11:81, 23:113]
    data = encode_tile(pixels, box, 255, Settings(20, 3, "psnr"), built_in())
    alone, decoded = round_trip(np.ascontiguousarray(pixels[inside]), 20)
    assert data == alone
    canvas = np.full_like(pixels, 77)
    expected = canvas.copy()
    expected[inside] = decoded
    decode_tile(data, canvas, box, 255, built_in())
    np.testing.assert_array_equal(canvas, expected)


@pytest.mark.parametrize("tune", ["psnr", "visual"])
def test_size_and_fidelity_rise_with_quality(tune):
    pixels = photo(160, 160)
    steps = [step_for_quality(quality, 255, tune) for quality in range(0, 101, 10)]
    files, pictures = zip(*(round_trip(pixels, step, tune=tune) for step in steps), strict=True)
    errors = [rms(pixels, picture) for picture in pictures]
    assert (np.diff([len(data) for data in files]) > 0).all()
    assert (np.diff(errors) < 0).all()
    assert errors[-1] < 1


def test_more_effort_costs_less():
    pixels, step, costs = photo(256, 256), 25, []
    for effort in EFFORTS:
        data, decoded = round_trip(pixels, step, effort)
        costs.append(rms(pixels, decoded) ** 2 * pixels.size + 0.135 * step**2 * 8 * len(data))
    assert costs[0] > costs[2] > costs[4] > 0.85 * costs[0]


@pytest.mark.parametrize("tune", ["psnr", "visual"])
@pytest.mark.parametrize("bands", [1, 3])
@pytest.mark.parametrize("pattern", ["noise", "binary noise", "squares", "halves", "ramp"])
def test_full_range_16_bits_overflow_nowhere(pattern, bands, tune):
    rng = np.random.default_rng(1)
    y, x, band = np.indices((128, 136, bands))
    pixels = {
        "noise": rng.integers(0, 65536, y.shape),
        "binary noise": rng.integers(0, 2, y.shape) * 65535,
        "squares": (y // 8 + x // 8 + band * (y > 64)) % 2 * 65535,
        "halves": (y // 64 + x // 64) % 2 * 65535,
        "ramp": (y + x) * 65535 // 262,
    }[pattern].astype(np.uint16)
    for step in (least_step(65535), 500, 20000):
        decoded = round_trip(pixels, step, tune=tune, peak=65535)[1]
        rounding = 65535 / 1000  # Weights have 14 bits, which shows on blocks of full contrast.
        assert rms(pixels, decoded) < (0.6 if tune == "psnr" else 2.5) * step + rounding


def test_samples_stay_within_the_peak():
    pixels = (np.random.default_rng(2).integers(0, 2, (40, 40, 1)) * 3000).astype(np.uint16)
    decoded = round_trip(pixels, 400, peak=3000)[1]
    assert (decoded.min(), decoded.max()) == (0, 3000)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (255, 0, 0), (12, 200, 90)])
@pytest.mark.parametrize("tune", ["psnr", "visual"])
def test_a_flat_tile_is_tiny_and_keeps_its_colour(colour, tune):
    pixels = np.full((256, 256, 3), colour, np.uint8)
    data, decoded = round_trip(pixels, 16, tune=tune)
    assert len(data) < 120
    assert np.abs(decoded.astype(int) - pixels).max() <= 2


def test_a_cut_or_lengthened_tile_is_refused():
    pixels = photo(40, 40, 4)
    data = round_trip(pixels, 20)[0]
    for damaged in (b"", data[:2], data[:9], data[:-1], data[: len(data) // 2], data + b"\0" * 4):
        with pytest.raises(FormatError):
            decode_tile(damaged, pixels.copy(), (0, 0, 40, 40), 255, built_in())


def test_a_seam_spreads_a_small_jump_and_keeps_a_true_edge():
    canvas = np.repeat(np.array([[100, 108], [20, 220]], np.uint8), 6, axis=1)[..., None].copy()
    mend_seam(canvas, (0, 6, 2, 6), "left", 16 * 20)
    assert canvas[0, :, 0].tolist() == [100, 100, 100, 101, 102, 103, 105, 106, 107, 108, 108, 108]
    assert canvas[1, :, 0].tolist() == [20] * 6 + [220] * 6


DECODE_ELSEWHERE = """
import hashlib, pathlib, sys
import numpy as np
from kohodec.mixture.network import built_in
from kohodec.mixture.tile import decode_tile
for path in sys.argv[1:]:
    canvas = np.zeros((200, 232, 3), np.uint8)
    decode_tile(pathlib.Path(path).read_bytes(), canvas, (0, 0, 200, 232), 255, built_in())
    print(hashlib.sha256(canvas).hexdigest())
"""


def test_a_processor_without_wide_vectors_gives_the_same_pixels(tmp_path):
    paths, expected = [], []
    for step, tune in ((3, "psnr"), (16, "visual"), (120, "psnr")):
        data, decoded = round_trip(photo(200, 232), step, tune=tune)
        paths.append(tmp_path / f"{step}")
        paths[-1].write_bytes(data)
        expected.append(hashlib.sha256(decoded).hexdigest())
    command = [sys.executable, "-c", DECODE_ELSEWHERE, *paths]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    assert subprocess.check_output(command, env=environment, text=True).split() == expected


def test_a_grey_picture_looks_the_same_in_one_band_as_in_three():
    grey = photo(160, 160, 1)
    errors = [rms(grey, round_trip(grey.repeat(n, axis=2), 16, tune="visual")[1]) for n in (1, 3)]
    assert errors[0] == pytest.approx(errors[1], rel=0.05)


@pytest.mark.parametrize("tune", ["psnr", "visual"])
def test_ten_generations_do_not_drift_in_colour(tune):
    pixels = first = photo(192, 192)
    for _ in range(10):
        pixels = round_trip(pixels, 16, tune=tune)[1]
    assert np.abs(pixels.mean(axis=(0, 1)) - first.mean(axis=(0, 1))).max() < 0.5
    assert rms(pixels, first) < 2 * rms(round_trip(first, 16, tune=tune)[1], first)
