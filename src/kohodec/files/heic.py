"""HEIC, through the `heif` extra."""

import numpy as np
from PIL import Image

from kohodec.extras import require
from kohodec.files.avif import colour_space, widen
from kohodec.files.reading import Reading
from kohodec.metadata import sections
from kohodec.metadata.pil_info import read_info
from kohodec.picture import Picture


def read(reading: Reading) -> Picture:
    pillow_heif = require("pillow_heif", extra="heif")
    images = pillow_heif.open_heif(reading.file, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    image = images[reading.pick_frame(len(images), "holds {} pictures")]
    width, height = image.size
    reading.check_size(width, height, 3 + image.has_alpha)
    info = dict(image.info)
    # HEIC's rotation is part of the coded picture, and libheif applies it. The tag only repeats it.
    pillow_heif.set_orientation(info)
    holder = Image.Image()
    holder.info = info
    metadata = read_info(holder)
    if codes := info.get("nclx_profile"):
        metadata |= colour_space(codes["color_primaries"], codes["transfer_characteristics"])
    for block in info["metadata"]:
        if block["type"] == "iptc":
            metadata[sections.IPTC] = block["data"]
    if info.get("depth_images") or info.get("aux"):
        reading.notes.append("only its main picture is kept, not the depth map or gain map")
    pixels = np.asarray(image)[:, :width]
    if pixels.dtype == np.uint16:
        pixels = widen(pixels, info["bit_depth"])
    return Picture.of(pixels, alpha=image.has_alpha, metadata=metadata)
