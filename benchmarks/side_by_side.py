"""Draw the README's picture: the shipped photo as JPEG, AVIF and kohodec files of one size.

python benchmarks/side_by_side.py docs/figures/side_by_side.png
"""

import argparse
import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import kohodec
from kohodec.samples import astronaut

CROP = (130, 50, 330, 250)
CAPTION_HEIGHT = 22


def saved(photo: Image.Image, kind: str, quality: int) -> bytes:
    file = io.BytesIO()
    photo.save(file, kind, quality=quality, optimize=True)
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--size", type=int, default=7000, help="bytes for each file")
    options = parser.parse_args()
    photo = Image.fromarray(astronaut())
    panels = {"Original (detail)": photo}
    for kind in ("JPEG", "AVIF"):
        # The peers get the benefit of the doubt: their smallest file that is no smaller than ours.
        files = (saved(photo, kind, quality) for quality in range(1, 101))
        data = next(data for data in files if len(data) >= options.size)
        panels[f"{kind}, {len(data):,} bytes"] = Image.open(io.BytesIO(data))
    data = kohodec.encode(photo, size=options.size)
    panels[f"kohodec, {len(data):,} bytes"] = Image.fromarray(kohodec.decode(data))

    width, height = CROP[2] - CROP[0] + 2, CROP[3] - CROP[1]
    sheet = Image.new("RGB", (len(panels) * width - 2, height + CAPTION_HEIGHT), "white")
    for place, (caption, panel) in enumerate(panels.items()):
        sheet.paste(panel.crop(CROP), (place * width, 0))
        centre = ((place + 0.5) * width, height + CAPTION_HEIGHT / 2)
        ImageDraw.Draw(sheet).text(centre, caption, "black", ImageFont.load_default(14), "mm")
    sheet.save(options.output, optimize=True)


if __name__ == "__main__":
    main()
