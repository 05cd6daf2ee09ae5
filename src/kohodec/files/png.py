"""PNG. Pillow cuts 16-bit colour to 8 bits, so those pixels go through libpng instead."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from kohodec.files import pillow_formats
from kohodec.files.reading import Reading
from kohodec.metadata import exif, sections
from kohodec.metadata.pil import from_pil, pil_mode, to_pil
from kohodec.metadata.pil_info import read_info
from kohodec.picture import Metadata, Picture

_SIGNATURE_BYTES, _HEADER_END = 8, 33
_GREY, _PALETTE = 0, 3
_METRES_PER_INCH = 0.0254
#: On photos, zlib's usual level 6 takes over twice as long, and saves a tenth at best.
_LEVEL = 3


def read(reading: Reading) -> Picture:
    header = _leading_chunks(reading.file)
    image = pillow_formats.open_frame(reading, "PNG")
    depth, colour_type = header[b"IHDR"][8:10]
    deep_colour = depth == 16 and colour_type != _GREY
    # Pillow scales 2-bit and 4-bit greys to 8 bits, but not the key that marks one transparent.
    unscaled_key = depth in (2, 4) and colour_type != _PALETTE and "transparency" in image.info
    if deep_colour or unscaled_key:
        import imagecodecs

        image.load()  # for the metadata that follows the pixels
        metadata, animated = read_info(image), image.is_animated
        del image
        content = reading.content()
        if animated:
            pixels = imagecodecs.apng_decode(content, reading.frame)
        else:
            pixels = imagecodecs.png_decode(content)
        picture = Picture.of(pixels, alpha=pixels.shape[2] != 3, metadata=metadata)
    else:
        picture = from_pil(image, "all")
    if b"cICP" in header:
        picture.metadata["cICP"] = header[b"cICP"]
    return picture


def _leading_chunks(file: BinaryIO) -> dict[bytes, bytes]:
    """Return the first bytes of each chunk before the pixels: Pillow does not tell them all."""
    chunks: dict[bytes, bytes] = {}
    position, kind = _SIGNATURE_BYTES, b""
    while kind not in (b"IDAT", b"IEND") and kind.isalpha() == bool(kind):
        file.seek(position)
        length, kind = struct.unpack(">I4s", file.read(8))
        chunks[kind] = file.read(min(length, 16))
        position += length + 12
    file.seek(0)
    return chunks


def write(picture: Picture, file: BinaryIO) -> None:
    (series,) = picture.series
    if pil_mode(series):
        buffer = io.BytesIO()
        to_pil(Picture([series])).save(buffer, "PNG", compress_level=_LEVEL)
        encoded = buffer.getbuffer()
    else:
        import imagecodecs

        pixels = np.ascontiguousarray(series.read_page(0), series.dtype)
        encoded = memoryview(imagecodecs.png_encode(pixels, _LEVEL))
    file.write(encoded[:_HEADER_END])
    for kind, body in _metadata_chunks(picture.metadata):
        file.write(struct.pack(">I", len(body)) + kind + body)
        file.write(struct.pack(">I", zlib.crc32(kind + body)))
    file.write(encoded[_HEADER_END:])


def _metadata_chunks(metadata: Metadata) -> Iterator[tuple[bytes, bytes]]:
    for name in sections.COLOUR_CHUNKS:
        if name in metadata and not (name == "sRGB" and sections.ICC in metadata):
            yield name.encode(), metadata[name]
    if sections.ICC in metadata:
        yield b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata[sections.ICC])
    if dpi := sections.unpack(metadata, sections.DPI):
        yield b"pHYs", struct.pack(">IIB", *(round(dots / _METRES_PER_INCH) for dots in dpi), 1)
    elif aspect := sections.unpack(metadata, sections.ASPECT):
        yield b"pHYs", struct.pack(">IIB", *aspect, 0)
    if block := exif.block_to_write(metadata):
        yield b"eXIf", block.removeprefix(exif.PREFIX)
    if sections.XMP in metadata:
        yield b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + metadata[sections.XMP]
    if sections.COMMENT in metadata:
        yield b"tEXt", b"Comment\0" + metadata[sections.COMMENT].replace(b"\0", b"")
    for keyword, text in sections.unpack(metadata, sections.TEXT, {}).items():
        yield b"iTXt", keyword.encode("latin-1") + bytes(5) + text.encode()
    for name, profile in ((sections.IPTC, "iptc"), (sections.PHOTOSHOP, "8bim")):
        if content := metadata.get(name):  # as ImageMagick, ExifTool and GIMP store them
            text = f"\n{profile}\n{len(content):8}\n{content.hex()}\n"
            yield b"zTXt", f"Raw profile type {profile}\0\0".encode() + zlib.compress(text.encode())
