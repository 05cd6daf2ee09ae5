"""Small drawn pictures that do not depend on any font."""

import numpy as np

from kohodec.samples import astronaut


def text_page(height, width, seed=0, ink=(20, 30, 120), paper=(250, 248, 240)):
    """Return lines of eight made-up letters with soft edges, at uneven distances."""
    rng = np.random.default_rng(seed)
    strokes = np.kron(rng.random((8, 4, 3)) < 0.5, np.ones((2, 2)))
    letters = np.maximum(strokes, np.roll(strokes, 1, 2) * rng.random(strokes.shape))
    cover = np.zeros((height + 12, width + 12))
    for top in range(3, height, 13):
        left = int(rng.integers(2, 9))
        while left < width:
            cover[top : top + 8, left : left + 6] = letters[rng.integers(8)]
            left += int(rng.choice([9, 10, 16]))
    cover = cover[:height, :width, None]
    return np.rint(cover * ink + (1 - cover) * paper).astype(np.uint8)


def page_with_photo(height, width, place):
    page = text_page(height, width)
    rows, columns = page[place].shape[:2]
    page[place] = np.tile(astronaut()[60:260, 150:350], (4, 4, 1))[:rows, :columns]
    return page
