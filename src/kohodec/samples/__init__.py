"""A photo to try things on.

`astronaut.png` is NASA's portrait of Eileen Collins, in the public domain, as scikit-image
distributes it (https://flic.kr/p/r9qvLn).
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ASTRONAUT = Path(__file__).with_name("astronaut.png")


def astronaut() -> NDArray[np.uint8]:
    """The photo's RGB pixels, as a new array of shape (512, 512, 3)."""
    with Image.open(ASTRONAUT) as image:
        return np.array(image)
