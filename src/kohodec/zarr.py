"""A Zarr 3 codec that stores each chunk as a `.koh` file."""

import asyncio
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kohodec.api import Options, decode, encode
from kohodec.errors import FormatError, InputError
from kohodec.extras import require
from kohodec.picture import check_axes, check_dtype

if TYPE_CHECKING:
    from zarr.abc.codec import ArrayBytesCodec
    from zarr.core.array_spec import ArraySpec
    from zarr.core.buffer import Buffer, NDBuffer
else:
    ArrayBytesCodec = require("zarr.abc.codec", extra="zarr").ArrayBytesCodec

_USUAL_AXES = "TCZYX"


@dataclass(frozen=True)
class Kohodec(ArrayBytesCodec):
    """Use as `zarr.create_array(..., serializer=Kohodec(), compressors=None)`.

    Args:
        max_error: No sample is further off than this, however often its chunk is written again.
            The array's fill value stays exact.
        axes: One letter for each dimension, such as "YXC". The last two are Y and X unless given.
        effort: 1 (fastest) to 5 (smallest); 3 unless given.
    """

    is_fixed_size = False

    max_error: float
    axes: str | None
    effort: int | None

    def __init__(
        self,
        *,
        max_error: float = 0,
        axes: str | None = None,
        effort: int | None = None,
        **others: Any,
    ) -> None:
        for name in others:
            if name in ("quality", "size", "psnr"):
                raise InputError(
                    f"{name} does not apply to Zarr, which encodes a whole chunk again at each "
                    "partial write, so that its errors would add up; use max_error"
                )
            raise InputError(f"the Zarr codec takes max_error, axes and effort, not {name}")
        Options(max_error=max_error, effort=effort)
        # Python's own numbers, since these go into JSON.
        object.__setattr__(self, "max_error", np.asarray(max_error or 0).item())
        object.__setattr__(self, "effort", effort and int(effort))
        object.__setattr__(self, "axes", axes)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        return {"name": "kohodec", "configuration": given}

    def evolve_from_array_spec(self, array_spec: "ArraySpec") -> Self:
        """Refuse an unfit array when it is created. Zarr skips `validate` inside shards."""
        check_dtype(array_spec.dtype.to_native_dtype())
        self._axes_for(len(array_spec.shape))
        return self

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: "ArraySpec") -> int:
        raise NotImplementedError  # Zarr's sign that the size depends on the data.

    def _axes_for(self, dimensions: int) -> str:
        if self.axes is not None:
            return check_axes((1,) * dimensions, self.axes)
        if not 2 <= dimensions <= len(_USUAL_AXES):
            raise InputError(
                f"the Zarr codec takes 2 to 5 dimensions, or more with axes=, not {dimensions}"
            )
        return _USUAL_AXES[-dimensions:]

    # Zarr spreads chunks over threads, so each chunk gets one.

    def _encode_sync(self, chunk: "NDBuffer", spec: "ArraySpec") -> "Buffer":
        data = encode(
            chunk.as_numpy_array(),
            max_error=self.max_error,
            fill_value=np.asarray(spec.fill_value).item() if self.max_error else None,
            effort=self.effort,
            axes=self._axes_for(len(spec.shape)),
            threads=1,
        )
        return spec.prototype.buffer.from_bytes(data)

    def _decode_sync(self, chunk: "Buffer", spec: "ArraySpec") -> "NDBuffer":
        dtype = spec.dtype.to_native_dtype()
        pixels = decode(chunk.to_bytes(), threads=1, max_samples=math.prod(spec.shape))
        if pixels.shape != spec.shape or pixels.dtype != check_dtype(dtype):
            raise FormatError(
                f"a chunk holds {pixels.dtype} of shape {pixels.shape}, but the array's chunks are "
                f"{dtype} of shape {spec.shape}"
            )
        return spec.prototype.nd_buffer.from_numpy_array(pixels.astype(dtype, copy=False))

    async def _encode_single(self, chunk: "NDBuffer", spec: "ArraySpec") -> "Buffer":
        return await asyncio.to_thread(self._encode_sync, chunk, spec)

    async def _decode_single(self, chunk: "Buffer", spec: "ArraySpec") -> "NDBuffer":
        return await asyncio.to_thread(self._decode_sync, chunk, spec)
