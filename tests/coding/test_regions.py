import io

import numpy as np
import pytest
from pictures import field, photo, same_bits

import kohodec
from kohodec.coding.grid import cut, parts_of


def test_tiles_are_near_equal_multiples_of_64():
    assert [parts_of(side, 512) for side in (1, 767, 768, 1279, 1280)] == [1, 1, 2, 2, 3]
    assert cut(100, 1300, 1, 3) == ((0, 0, 100, 448), (0, 448, 100, 448), (0, 896, 100, 404))


@pytest.mark.parametrize("kind", ["lossy", "float", "bound"])
def test_a_region_is_that_slice_of_the_whole(kind):
    array = photo(770, 780)[..., 1]  # Seams at 384, both ways.
    if kind == "float":
        array = np.where(array == 77, np.nan, array / 7).astype("f4")
    data = kohodec.encode(
        array, effort=1, **{"max_error": 3} if kind == "bound" else {"quality": 10}
    )
    whole = kohodec.decode(data, threads=1)
    assert same_bits(kohodec.decode(data, threads=3), whole)
    regions = [(0, 0, 780, 770), (779, 769, 780, 770), (380, 0, 390, 770)]
    for gap in 0, 3, 4, 8:
        regions += [(300, 300, 384 - gap, 384 - gap), (384 + gap, 384, 450, 450)]
    for left, top, right, bottom in regions:
        crop = kohodec.decode(data, region=(left, top, right, bottom))
        assert same_bits(crop, whole[top:bottom, left:right])


def test_a_region_of_a_stack_cuts_every_page():
    array = field((30, 3, 40), "u2", 0, 999)
    data = kohodec.encode(array, axes="YZX")
    assert same_bits(kohodec.decode(data, region=(5, 2, 9, 20)), array[2:20, :, 5:9])
    assert same_bits(kohodec.decode(data, region=(5, 2, 9, 20), page=1), array[2:20, 1, 5:9])


def test_a_region_reads_only_its_tiles():
    class Counted(io.BytesIO):
        count = 0

        def read(self, size):
            self.count += size
            return super().read(size)

    file = Counted(kohodec.encode(photo(32, 4096), lossless=True))
    kohodec.decode(file, region=(600, 0, 700, 32), max_samples=100 * 32 * 3)
    assert file.count < len(file.getvalue()) / 6


@pytest.mark.parametrize(
    "region",
    [(0, 0, 0, 5), (-1, 0, 5, 5), (0, 0, 129, 5), (0, 0, 5, 97), (0, 0, 5.0, 5), (1, 2), 7],
)
def test_a_wrong_region_is_refused(region):
    with pytest.raises(kohodec.InputError, match="region"):
        kohodec.decode(kohodec.encode(photo(), lossless=True), region=region)
