"""Files of format 1 open for ever, with the same pixels.

The files and their hashes are never made again. If a test here fails, mend the decoder.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zarr
from plain import container
from plain.network import Network

import kohodec
from kohodec.api import read_picture
from kohodec.classic.text import decode_text
from kohodec.container.header import METHODS
from kohodec.container.pages import Mode
from kohodec.exact.tile import Tool
from kohodec.mixture.network import BUILT_IN_PATH
from kohodec.picture import DTYPES

FILES = Path(__file__).with_name("files")
EXPECTED = json.loads(FILES.with_name("hashes.json").read_text())
CONTAINERS = [name for name in EXPECTED if name.endswith(".koh")]


def pixel_hash(array):
    """SHA-256 of the type, the shape and the little-endian samples, in C order."""
    samples = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return hashlib.sha256(f"{array.dtype.name} {array.shape}\n".encode() + samples).hexdigest()


def metadata_hashes(picture):
    found = {}
    for number, owner in enumerate([picture, *picture.series]):
        found |= {f"{number} {name}": content for name, content in owner.metadata.items()}
        if number and owner.palette is not None:
            found[f"{number} palette"] = pixel_hash(owner.palette).encode()
    return {name: hashlib.sha256(content).hexdigest() for name, content in found.items()}


def contents(name):
    path, metadata = FILES / name, {}
    if name.endswith(".zarr"):
        arrays = [zarr.open(path, mode="r")[...]]
    elif name.endswith(".txt"):
        arrays = [decode_text(path.read_bytes())]
    else:
        picture = read_picture(path, network=FILES)
        arrays, metadata = [each.to_array() for each in picture.series], metadata_hashes(picture)
        if len(arrays) == 1:
            assert pixel_hash(kohodec.decode(path, network=FILES)) == pixel_hash(arrays[0])
    return {"pixels": list(map(pixel_hash, arrays)), "metadata": metadata}


@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_as_it_did(name):
    assert contents(name) == EXPECTED[name]


@pytest.mark.parametrize("name", CONTAINERS)
def test_the_plain_decoder_agrees(name):
    network = FILES / "own.kohnet" if name == "own-network.koh" else BUILT_IN_PATH
    arrays = container.File((FILES / name).read_bytes()).decode(Network(network.read_bytes()))
    assert list(map(pixel_hash, arrays)) == EXPECTED[name]["pixels"]


def test_a_processor_without_vector_extensions_gives_the_same():
    script = "from golden.test_golden import *; list(map(test_it_opens_as_it_did, EXPECTED))"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "PYTHONPATH": str(FILES.parents[1])}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_every_method_type_mode_mapping_and_tool_has_a_file():
    files = [container.File((FILES / name).read_bytes()) for name in CONTAINERS]
    pages = [page for file in files for page in file.pages]
    tiles = [tile for page in pages for tile in page.tiles]
    layers = [layer for f in files if not f.method for p in f.pages for layer in p.describe()[1]]
    assert {file.method for file in files} == set(range(len(METHODS)))
    assert {page.series.dtype for page in pages} == set(map(np.dtype, DTYPES))
    assert {mode for mode, _ in tiles} == set(Mode)
    assert {layer.mapping for layer in layers} == set(range(container.OVERLAY + 1))
    assert {data[0] for mode, data in tiles if mode == Mode.EXACT} == set(Tool)


def test_a_later_version_asks_for_an_upgrade():
    data = bytearray((FILES / "rgb-visual.koh").read_bytes())
    data[4] += 1
    with pytest.raises(kohodec.FormatError, match=r"format 2.*upgrade kohodec"):
        kohodec.decode(data)
