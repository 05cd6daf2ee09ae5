"""What training learns from: the encoder's own journal of a search that tries everything."""

from typing import NamedTuple

import numpy as np

from kohodec.mixture.encoder.efforts import Effort
from kohodec.mixture.encoder.memory import NODE, search_memory
from kohodec.mixture.geometry import CELL, SUPERBLOCK, TOP_LEVEL
from kohodec.mixture.network import Network
from kohodec.mixture.tile import Canvas, band_groups, encode_group
from kohodec.mixture.workspace import tile_memory


class Example(NamedTuple):
    """A crop to be coded."""

    pixels: Canvas  # C-contiguous, `(H, W, C)`.
    peak: int
    step: float
    tune: str


class Lessons(NamedTuple):
    """The nodes of the chosen quadtrees."""

    nodes: np.ndarray
    split: np.ndarray  # Whether each was split; the others are the blocks that were coded.


def take_lessons(example: Example, network: Network, effort: Effort) -> Lessons:
    height, width, bands = example.pixels.shape
    cells = (height + SUPERBLOCK) * (width + SUPERBLOCK) // CELL**2
    journal = np.empty(4 * cells, NODE)  # A third more than the cells, in three planes.
    nodes, split = [], []
    for group in band_groups(bands):
        encode_group(
            example.pixels, (0, 0, height, width), group, *example[1:], effort, network, journal
        )
        searched = journal[: search_memory.get()[0]["journalled"]]
        blocks = searched["block"]
        cells = tile_memory.get()[0]["planes"]["cells"][
            searched["plane"], 1 + blocks["y"] // CELL, 1 + blocks["x"] // CELL
        ]
        final_level = TOP_LEVEL - (cells >> 8 & 0xFF).astype(np.int32)
        in_tree = final_level <= blocks["level"]
        nodes.append(pick(searched, in_tree))
        split.append((final_level < blocks["level"])[in_tree])
    return Lessons(join(nodes), np.concatenate(split))


def pick(nodes: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Index records as plain bytes, which NumPy copies many times faster than field by field."""
    return nodes.view(f"V{nodes.itemsize}")[which].view(nodes.dtype)


def join(parts: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([part.view(f"V{part.itemsize}") for part in parts]).view(parts[0].dtype)
