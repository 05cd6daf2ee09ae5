"""What scoring needs to know of a codec."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]


@dataclass(frozen=True)
class Codec:
    """A way from an array to the bytes of a real file and back, with one dial."""

    name: str
    encode: Callable[[Pixels, Any], bytes]
    decode: Callable[[bytes], Pixels]
    qualities: Sequence[Any]  # the settings of the dial that make its curve
    dial: Sequence[Any]  # every setting, from the smallest file to the largest

    def encode_to_size(self, pixels: Pixels, size: int) -> bytes:
        """The smallest file of at least `size` bytes, or else the largest that the dial gives.

        Rounding up means that a peer is never shown with fewer bytes than it could have had.
        """
        encode = cache(partial(self.encode, pixels))
        at = bisect_left(self.dial, size, hi=len(self.dial) - 1, key=lambda q: len(encode(q)))
        return encode(self.dial[at])
