"""Small pictures of each kind, for tests."""

import numpy as np

from kohodec.samples import astronaut


def photo(height=96, width=128):
    """Return RGB from the shipped photo, mirrored outwards as far as needed."""
    crop = astronaut()[32:, 128:][:height, :width]
    padding = (0, height - crop.shape[0]), (0, width - crop.shape[1]), (0, 0)
    return np.pad(crop, padding, "symmetric")


def field(shape, dtype, low, high, seed=0):
    """Return smooth, slightly noisy data that runs from `low` to `high` exactly."""
    rng = np.random.default_rng(seed)
    waves = sum(np.sin(axis / 7 + rng.uniform(0, 6)) for axis in np.indices(shape))
    waves = waves + rng.normal(0, 0.02, shape)
    share = (waves - waves.min()) / (np.ptp(waves) or 1)
    return (low * (1 - share) + high * share).astype(dtype)


def cut_out(hidden):
    """Return an RGBA disc with a soft edge, and `hidden` as the colour outside it."""
    y, x = np.indices((128, 128))
    alpha = np.clip((44 - np.hypot(y - 61, x - 66)) * 80, 0, 255).astype(np.uint8)
    return np.dstack([np.where(alpha[..., None] > 0, photo(128, 128), hidden), alpha]).astype("u1")


def psnr(source, decoded, peak=255):
    return 10 * np.log10(peak**2 / np.mean((source.astype(float) - decoded) ** 2))


def same_bits(first, second):
    return (first.shape, first.dtype, first.tobytes()) == (
        second.shape,
        second.dtype,
        second.tobytes(),
    )


def screen(height=120, width=200):
    """Return a screenshot of sorts: lines of repeated glyphs on flat panels, and a photo."""
    rng = np.random.default_rng(0)
    glyphs = np.pad(rng.choice([0, 0, 0.4, 1], (9, 7, 5)), ((0, 0), (2, 2), (1, 1)))
    text = np.block(
        [[glyphs[i] for i in row] for row in rng.integers(0, 9, (height, width // 7 + 1))[::11]]
    )
    paper = np.full((height, width, 3), (250, 248, 240))
    paper[:22] = 60, 120, 200
    pixels = (paper * (1 - text[:height, :width, None])).astype(np.uint8)
    pixels[-48:, -48:] = photo(48, 48)
    return pixels
