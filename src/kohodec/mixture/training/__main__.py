"""`python -m kohodec.mixture.training FOLDER FILE` trains a network from nothing, on photos."""

from pathlib import Path

import numpy as np
import typer
from PIL import Image
from tqdm import tqdm

from kohodec.mixture.training.scratch import train_from_scratch


def main(folder: Path, output: Path, seed: int = 0) -> None:
    """Train a network like the built-in one on the PNG photos in FOLDER, and write it to OUTPUT."""
    photos = [np.asarray(Image.open(path).convert("RGB")) for path in sorted(folder.glob("*.png"))]
    if not photos:
        raise typer.BadParameter(f"{folder} holds no PNG files")
    network = train_from_scratch(photos, seed, lambda rounds: tqdm(rounds, unit="round"))
    network.save(output)
    print(f"{output}: network {network.hash}")


if __name__ == "__main__":
    typer.run(main)
