import json
import pickle
import subprocess
import sys

import dask.array
import numpy as np
import pytest
import zarr

import kohodec
from kohodec.samples import astronaut
from kohodec.zarr import Kohodec


def create(shape, chunks, dtype="uint16", store=None, codec=None, **options):
    return zarr.create_array(
        {} if store is None else store,
        shape=shape,
        chunks=chunks,
        dtype=dtype,
        serializer=codec or Kohodec(),
        compressors=None,
        **options,
    )


def noise(shape, dtype="uint16", seed=0):
    values = np.random.default_rng(seed).uniform(0, 200, shape)
    return values > 100 if dtype == "bool" else values.astype(dtype)


def error(first, second):
    return np.abs(first.astype(float) - second).max()


@pytest.mark.parametrize("dimensions", [2, 3, 4, 5])
def test_it_is_lossless_with_edge_chunks(dimensions):
    data = noise((2, 3, 3, 21, 30)[-dimensions:])
    array = create(data.shape, (1, 2, 2, 16, 16)[-dimensions:])
    array[:] = data
    np.testing.assert_array_equal(array[:], data)
    np.testing.assert_array_equal(array[..., 5:19, 29], data[..., 5:19, 29])


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", ">u2", "float16", "float32", "f8"])
def test_every_type_comes_back(dtype):
    data = noise((20, 20), dtype)
    array = create(data.shape, (16, 16), dtype)
    array[:] = data
    np.testing.assert_array_equal(array[:], data)


def test_a_chunk_is_a_koh_file_with_the_axes_given(tmp_path):
    data = astronaut()[:64, :80]
    create(data.shape, data.shape, "uint8", tmp_path, Kohodec(axes="YXC"))[:] = data
    chunk = (tmp_path / "c/0/0/0").read_bytes()
    assert kohodec.info(chunk).axes == "YXC"
    assert len(chunk) < 0.6 * data.nbytes
    np.testing.assert_array_equal(kohodec.decode(chunk), data)


@pytest.mark.parametrize(
    ("dtype", "fill", "bound"),
    [
        ("uint8", 254, 2),
        ("uint16", 7, 2),
        ("uint16", 65535, 3),
        ("int16", -9999, 2),
        ("float32", -9999.1, 0.3),
        ("float32", 9.96921e36, 0.3),
        ("float64", np.nan, 0.01),
    ],
)
def test_partial_writes_add_no_error_and_leave_the_fill_value(dtype, fill, bound):
    data = noise((32, 32), dtype)
    array = create((40, 32), (40, 32), dtype, codec=Kohodec(max_error=bound), fill_value=fill)
    for row in range(0, 32, 2):
        before = array[:row]
        array[row : row + 2] = data[row : row + 2]
        np.testing.assert_array_equal(array[:row], before)
    assert 0 < error(array[:32], data) <= bound
    np.testing.assert_array_equal(array[32:], np.full((8, 32), fill, dtype))


def test_shards_and_column_major_order():
    data = np.asfortranarray(noise((3, 40, 50)))
    array = create(data.shape, (1, 16, 16), shards=(2, 32, 32), config={"order": "F"})
    array[:] = data
    array[1, 3:20, 7] = data[1, 3:20, 7] = 9
    np.testing.assert_array_equal(array[:], data)


def test_dask_writes_and_reads(tmp_path):
    data = noise((4, 40, 40))
    array = create(data.shape, (2, 16, 16), store=tmp_path, codec=Kohodec(max_error=1))
    dask.array.from_array(data, chunks=array.chunks).store(array, lock=False)
    assert error(dask.array.from_zarr(str(tmp_path)).compute(), data) == 1


def test_a_fresh_process_needs_only_zarr_open(tmp_path):
    data = noise((20, 20))
    create(data.shape, (16, 16), store=tmp_path)[:] = data
    script = "import sys, zarr; print(zarr.open(sys.argv[1], mode='r')[:].sum())"
    assert int(subprocess.check_output([sys.executable, "-c", script, tmp_path])) == data.sum()


def test_settings_survive_json_and_pickle(tmp_path):
    codec = Kohodec(max_error=np.uint8(2), axes="YXC", effort=np.int64(1))
    create((8, 8, 3), (8, 8, 3), store=tmp_path, codec=codec)
    stored = json.loads((tmp_path / "zarr.json").read_text())["codecs"]
    settings = {"max_error": 2, "axes": "YXC", "effort": 1}
    assert stored == [{"name": "kohodec", "configuration": settings}]
    assert zarr.open(tmp_path).serializer == codec == pickle.loads(pickle.dumps(codec))


@pytest.mark.parametrize("name", ["quality", "size", "psnr"])
def test_targets_whose_errors_would_add_up_are_refused(name):
    with pytest.raises(kohodec.InputError, match="use max_error"):
        Kohodec(**{name: 50})


@pytest.mark.parametrize("settings", [{"max_error": -1}, {"effort": 6}, {"max_eror": 1}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(kohodec.InputError, match=next(iter(settings))):
        Kohodec(**settings)


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize(
    ("shape", "dtype", "axes", "cause"),
    [
        ((8,), "uint8", None, "dimensions"),
        ((8, 8), "int64", None, "int64"),
        ((8, 8), "uint8", "YXC", "axes"),
    ],
)
def test_an_unfit_array_is_refused_when_created(shape, dtype, axes, cause, sharded):
    with pytest.raises(kohodec.InputError, match=cause):
        create(shape, shape, dtype, codec=Kohodec(axes=axes), shards=shape if sharded else None)


@pytest.mark.parametrize("stranger", [noise((1, 16)), noise((16, 16), "uint8"), noise((99, 99))])
def test_a_chunk_of_another_array_is_an_error(tmp_path, stranger):
    array = create((16, 16), (16, 16), store=tmp_path)
    array[:] = 1
    (tmp_path / "c/0/0").write_bytes(kohodec.encode(stranger, lossless=True))
    with pytest.raises(kohodec.KohodecError):
        array[:]
