import subprocess
import sys
from pathlib import Path

import numpy as np
import zarr

import kohodec
from kohodec.samples import astronaut

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *arguments):
    return subprocess.check_output([sys.executable, EXAMPLES / name, *arguments], text=True)


def test_the_data_loader_yields_every_picture_once(tmp_path):
    data = kohodec.encode(astronaut()[:128, :128])
    mean = kohodec.decode(data).mean()
    for number in range(35):
        (tmp_path / f"{number}.koh").write_bytes(data)
    assert run("data_loader.py", tmp_path).splitlines() == [
        f"batch of shape ({size}, 128, 128, 3), mean {mean:.2f}" for size in (32, 3)
    ]


def test_a_converted_zarr_array_is_smaller_and_within_its_bound(tmp_path):
    data = astronaut()[:200, :200].transpose(2, 0, 1).astype(np.uint16)
    details = {"attributes": {"unit": "um"}, "dimension_names": ["z", "y", "x"], "fill_value": 9}
    source = zarr.create_array(tmp_path / "old", data=data, chunks=(2, 128, 128), **details)
    run("convert_zarr.py", tmp_path / "old", tmp_path / "new", "--max-error", "1")
    target = zarr.open(tmp_path / "new")
    assert np.abs(target[:] - data.astype(int)).max() == 1
    assert target.nbytes_stored() < source.nbytes_stored() / 2
    assert (target.attrs["unit"], target.fill_value) == ("um", 9)
    assert target.metadata.dimension_names == ("z", "y", "x")
