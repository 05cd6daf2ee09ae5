"""The format pages are right for what the encoder writes: both decoders give the same samples."""

import numpy as np
import pytest
from drawings import page_with_photo
from pictures import field, photo, same_bits

import kohodec
from kohodec.mixture.network import built_in
from kohodec.mixture.tile import Settings, encode_tile
from plain import container, entropy, exact, mixture
from plain.blocks import unrounded_weights
from plain.container import BITS, CLASSIC, EXACT, GRAPHIC, MIXTURE, OVERLAY, REAL, TABLE, WHOLE


def agreed(data, network):
    """Decode a file both ways, and return its first page as the plain decoder sees it."""
    file = container.File(data)
    [samples], expected = file.decode(network), kohodec.decode(data)
    np.testing.assert_array_equal(samples, expected)
    assert same_bits(samples, expected)
    return file.pages[0]


def modes(page):
    return [mode for mode, _ in page.tiles]


def deep(height, width, bands):
    """Return 16 bits at full range, with edges from black to white."""
    pixels = np.dstack([photo(height, width)] * 2)[..., :bands] * np.uint16(257)
    pixels ^= np.random.default_rng(0).integers(0, 256, pixels.shape, np.uint16)
    pixels[5:20, 3:14], pixels[9:15, 8:21] = 0, 65535
    return pixels


@pytest.mark.parametrize("tune", ["psnr", "visual"])
@pytest.mark.parametrize(
    ("pixels", "quality"),
    [
        (photo(70, 99), 0),
        (photo(70, 99), 60),
        (photo(41, 37), 95),
        (photo(67, 131)[..., 1], 40),
        (deep(33, 50, 1)[..., 0], 100),
        (deep(45, 35, 3), 5),
        (deep(27, 36, 5), 70),
    ],
    ids=lambda value: f"{value.dtype}{value.shape}" if np.ndim(value) else value,
)
def test_photos(pixels, quality, tune, plain_network):
    data = kohodec.encode(pixels, quality, tune=tune, axes="YXC"[: pixels.ndim])
    assert modes(agreed(data, plain_network)) == [MIXTURE]


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (7, 1), (2, 3), (9, 17), (65, 31), (3, 65)])
def test_small_and_odd_sizes(size, plain_network):
    # Straight from the tile coder, since `encode` may find that such pictures are smaller exact.
    pixels, box = photo(*size), (0, 0, *size)
    settings = Settings(9.0, 3, "visual")
    expected = np.empty_like(pixels)
    data = encode_tile(pixels, box, 255, settings, built_in(), expected)
    samples, _ = mixture.decode_tile(data, pixels.shape, 255, plain_network)
    np.testing.assert_array_equal(samples, expected)
    agreed(kohodec.encode(pixels), plain_network)


def test_every_level_in_every_plane(plain_network):
    pixels = field((128, 192, 3), np.uint8, 100, 104)
    pixels[:, :64], pixels[:64, 64:128] = photo(128, 64), photo(16, 16).repeat(4, 0).repeat(4, 1)
    levels = set()
    for quality in 20, 80:
        [(_, tile)] = agreed(kohodec.encode(pixels, quality, tune="psnr"), plain_network).tiles
        preamble, rest = mixture.read_preamble(tile)
        planes = mixture.read_planes(entropy.Stream(rest), pixels.shape, preamble, plain_network)
        levels |= {(i > 0, r.level) for i, p in enumerate(planes) for r in p.records.values()}
    assert len(levels) == 10


@pytest.mark.parametrize("size", [(12, 790), (790, 12)])
def test_seams(size, plain_network):
    pixels = photo(*size)
    page = agreed(data := kohodec.encode(pixels, 20), plain_network)
    assert modes(page) == [MIXTURE] * 2
    box = page.describe()[0][1]
    unmended, _ = mixture.decode_tile(page.tiles[1][1], pixels[box].shape, 255, plain_network)
    assert (unmended != kohodec.decode(data)[box]).any()


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)], ids=["left", "top"])
def test_a_graphic_tile_with_a_seam_in_its_photo(order, plain_network):
    pixels = page_with_photo(32, 770, np.s_[:16, 448:576]).transpose(order)
    [(mode, tile)] = agreed(kohodec.encode(pixels, 50), plain_network).tiles
    flagged, _ = exact.block_flags(tile, pixels.shape[:2])
    assert mode == GRAPHIC
    assert flagged.transpose(order[:2])[0, 511:513].all()


def with_gaps(values):
    values[2, 3:9], values[5, 5] = np.nan, -np.inf
    return values


SMALL = (14, 19)
KINDS = {
    "exact": (photo(*SMALL), {"lossless": True}, [WHOLE], EXACT),
    "bounded": (field(SMALL, np.int16, -32768, 32767), {"max_error": 40}, [WHOLE], EXACT),
    "bool": (field(SMALL, float, 0, 1) > 0.5, {}, [WHOLE], EXACT),
    "signed": (field((40, 40), np.int16, -900, 3000), {"quality": 50}, [WHOLE], MIXTURE),
    "alpha": (
        np.dstack([photo(30, 40), field((30, 40), np.uint8, 0, 255)]),
        {"quality": 40, "alpha": True},
        [WHOLE, WHOLE],
        MIXTURE,
    ),
    "fine": (field(SMALL, np.uint16, 0, 65535), {"psnr": 85}, [REAL], EXACT),
    "float16": (field(SMALL, np.float16, -3, 9), {}, [BITS], EXACT),
    "float64": (field(SMALL, np.float64, -3, 9), {}, [BITS], EXACT),
    "few floats": (np.rint(field(SMALL, np.float32, -3, 3)) / 7, {}, [TABLE], EXACT),
    "bounded floats": (
        with_gaps(field(SMALL, np.float32, -3, 900)),
        {"max_error": 0.002},
        [REAL, OVERLAY],
        EXACT,
    ),
    "lossy floats": (
        with_gaps(field((30, 40), np.float32, -3, 9)),
        {"quality": 50},
        [REAL, OVERLAY],
        MIXTURE,
    ),
    "pages": (field((2, 9, 3, 8), np.uint16, 0, 999), {"axes": "TYZX"}, [WHOLE], EXACT),
}


@pytest.mark.parametrize("name", KINDS)
def test_kinds_of_data(name, plain_network):
    values, options, mappings, mode = KINDS[name]
    page = agreed(kohodec.encode(values, **options), plain_network)
    assert [layer.mapping for layer in page.describe()[1]] == mappings
    assert modes(page)[0] == mode


def test_a_classic_page(plain_network):
    data = kohodec.encode(photo(*SMALL), method=kohodec.Classic("kohonen", neurons=4))
    assert modes(agreed(data, plain_network)) == [CLASSIC]


def test_the_stream_example():
    stream = entropy.Stream(bytes.fromhex("90 E2 02"))
    assert (stream.symbol([24576, 32768]), stream.state) == (1, 41616)
    assert (stream.raw(3), stream.state) == (2, 4752)
    assert (stream.symbol([4752, 32768]), stream.state) == (1, 0)


def test_no_stretching_weight_is_near_a_tie():
    assert min(abs(unrounded_weights(side) % 1 - 0.5).min() for side in (16, 32, 64)) > 0.00003
    first = [19620, -4914, 2739, -1775, 1193, -776, 440, -143]
    assert np.rint(unrounded_weights(16)[0]).tolist() == first
