"""What training learns from: the encoder's own journal of a search that tries everything."""

from typing import NamedTuple

import numpy as np

from kohodec.mixture.canvas import Canvas, band_groups
from kohodec.mixture.encoder.efforts import Effort
from kohodec.mixture.encoder.group import encode_group
from kohodec.mixture.encoder.memory import NODE, search_memory
from kohodec.mixture.geometry import CELL, SUPERBLOCK, TOP_LEVEL
from kohodec.mixture.network import Network
from kohodec.mixture.training.filters import add_tile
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


def take_lessons(
    example: Example, network: Network, effort: Effort, filter_sums: np.ndarray | None
) -> Lessons:
    """Code an example. `filter_sums`, if given, gains what it teaches the smoothing filters."""
    height, width, bands = example.pixels.shape
    most_cells = (height + SUPERBLOCK) * (width + SUPERBLOCK) // CELL**2
    journal = np.empty(4 * most_cells, NODE)  # A third more nodes than cells, in three planes.
    nodes, split = [], []
    for group in band_groups(bands):
        crop = np.ascontiguousarray(example.pixels[..., group])
        encode_group(crop, (0, 0, height, width), *example[1:], effort, network, journal)
        tiles, search = tile_memory.get(), search_memory.get()[0]
        if filter_sums is not None:
            add_tile(tiles, search["sources"], crop.shape[2], filter_sums)
        searched = journal[: search["journalled"]]
        blocks = searched["block"]
        corners = searched["plane"], 1 + blocks["y"] // CELL, 1 + blocks["x"] // CELL
        cells = tiles[0]["planes"]["cells"][corners]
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
