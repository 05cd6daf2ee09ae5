"""Between a page of pixels and the payload of a classic method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kohodec.classic import payload
from kohodec.classic.blocks import blocks_to_learn
from kohodec.classic.hidden import run_outputs
from kohodec.classic.lookup import Lookup, look_up
from kohodec.classic.settings import METHODS, Classic, Progress

__all__ = ["METHODS", "Classic", "Progress", "decode_page", "describe", "encode_page"]


def encode_page(
    pixels: NDArray[np.uint8], classic: Classic, progress: Progress | None = None
) -> bytes:
    """Train a network on `(H, W, 1 or 3)` pixels and return it with the coded blocks."""
    blocks = blocks_to_learn(pixels, classic)
    # Trainers are imported on use: decoding needs neither, and only one needs scikit-learn.
    if classic.has_table:
        from kohodec.classic.table_training import train_table

        return payload.write_table(train_table(blocks, classic, progress), classic, pixels.shape)
    from kohodec.classic.hidden_training import train_hidden

    return payload.write_hidden(train_hidden(blocks, classic, progress), classic, pixels.shape)


def decode_page(data: bytes, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return the `(H, W, C)` pixels of a payload, or raise `FormatError`."""
    code = payload.read(data, shape)
    return look_up(code, shape) if isinstance(code, Lookup) else run_outputs(code, shape)


def describe(data: bytes) -> dict[str, Any]:
    """Return a payload's settings, and how its bytes divide, without decoding it."""
    header, sections = payload.open_payload(data)
    sizes: dict[str, int] = {}
    for name, section in zip(header.section_names(), sections, strict=True):
        sizes[name] = sizes.get(name, 0) + section.size
    return {
        "method": header.method,
        "neurons": header.neurons,
        "dead_neurons": header.dead_neurons,
        "block": header.block,
        "seed": header.seed,
        "spread": header.spread,
        "as_published": header.as_published,
        "bytes": sizes,
    }
