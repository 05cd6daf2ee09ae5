"""The lossless peers, for uint8 and uint16 pictures of up to four bands, each on one thread."""

import imagecodecs

from kohodec.scoring.codec import Codec, Pixels


def _png(pixels: Pixels, level: int) -> bytes:
    return bytes(imagecodecs.png_encode(pixels, level=level))


def _jpeg2000(pixels: Pixels, _: None) -> bytes:
    return bytes(imagecodecs.jpeg2k_encode(pixels, reversible=True, planar=False, numthreads=1))


def _jpeg_xl(pixels: Pixels, effort: int) -> bytes:
    return bytes(
        imagecodecs.jpegxl_encode(pixels, lossless=True, effort=effort, planar=False, numthreads=1)
    )


# Each at its own default setting. The decoders use one thread unless told otherwise.
LOSSLESS_PEERS = {
    codec.name: codec
    for codec in (
        Codec("JPEG XL", _jpeg_xl, imagecodecs.jpegxl_decode, [7], [7]),
        Codec("JPEG 2000", _jpeg2000, imagecodecs.jpeg2k_decode, [None], [None]),
        Codec("PNG", _png, imagecodecs.png_decode, [6], [6]),
    )
}
