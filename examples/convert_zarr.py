"""Copy a Zarr array into a new one that kohodec compresses, and check the copy.

    python examples/convert_zarr.py SOURCE TARGET [--max-error N] [--axes YXC]

Dask does the work chunk by chunk, so the array need not fit in memory.
"""

import argparse

import dask.array
import numpy as np
import zarr

from kohodec.zarr import Kohodec


def convert(source: zarr.Array, target_path: str, codec: Kohodec) -> zarr.Array:
    target = zarr.create_array(
        target_path,
        shape=source.shape,
        dtype=source.dtype,
        chunks=source.chunks,
        shards=source.shards,
        fill_value=source.fill_value,
        attributes=source.attrs.asdict(),
        dimension_names=getattr(source.metadata, "dimension_names", None),
        serializer=codec,
        compressors=None,  # Zarr would otherwise run Zstandard over our bytes, for no gain.
    )
    # Each task writes one whole stored object, so no two need a lock.
    dask.array.store(in_blocks(source), target, lock=False)
    return target


def in_blocks(array: zarr.Array) -> dask.array.Array:
    return dask.array.from_zarr(array, chunks=array.shards or array.chunks)


def is_within(source: zarr.Array, target: zarr.Array, bound: float) -> bool:
    before, after = (in_blocks(array).astype(np.float64) for array in (source, target))
    return bool(dask.array.allclose(before, after, rtol=0, atol=bound, equal_nan=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--max-error", type=float, default=0)
    parser.add_argument("--axes")
    options = parser.parse_args()

    source = zarr.open_array(options.source, mode="r")
    codec = Kohodec(max_error=options.max_error, axes=options.axes)
    target = convert(source, options.target, codec)
    if not is_within(source, target, options.max_error):
        raise SystemExit("the copy differs from the source")
    print(f"{source.nbytes_stored():,} bytes became {target.nbytes_stored():,}")
