import numpy as np
import pytest

from kohodec.classic.codec import Classic, decode_page, encode_page
from kohodec.classic.drawing import draw_text_codebook
from kohodec.classic.text import decode_text, describe_text, encode_text, is_text
from kohodec.errors import FormatError, InputError, KohodecError
from kohodec.samples import astronaut

PHOTO = astronaut()[100:130, 200:243]
BY_HAND = """\
# width=4 height=2 channels=1 block=2
3
10 20 30 40
0 0 0 0
1.5e2 300 -4 7.4
2
0
"""
BY_HAND_PIXELS = [[150, 255, 10, 20], [0, 7, 30, 40]]
VARIANTS = [
    Classic("kohonen", 9),
    Classic("gas", 9, spread=True),
    Classic("counterprop", 3, block=1, spread=True),
    Classic("unit", 9, block=3, spread=True),
    Classic("unit", 40, as_published=True),
    Classic("unit", 40, as_published=True, spread=True, seed=4_000_000_001),
]


def test_a_file_written_by_hand():
    assert decode_text(BY_HAND.encode())[..., 0].tolist() == BY_HAND_PIXELS
    facts = describe_text(BY_HAND.encode())
    assert (facts["shape"], facts["neurons"], facts["dead_neurons"]) == ((2, 4, 1), 2, 1)
    assert draw_text_codebook(BY_HAND.encode()).shape[2] == 3


@pytest.mark.parametrize("classic", VARIANTS, ids=str)
@pytest.mark.parametrize("planes", [1, 3])
def test_text_decodes_as_the_binary_form_does(classic, planes):
    pixels = PHOTO[..., :planes]
    text = encode_text(pixels, classic)
    expected = decode_page(encode_page(pixels, classic), pixels.shape)
    np.testing.assert_array_equal(decode_text(text), expected)
    bare = text.partition(b"\n")[2]
    assert is_text(text) and is_text(bare)
    assert int(bare.split()[0]) == classic.neurons
    found = decode_text(bare, (43, 30))
    if classic.as_published:  # The scale went with the first line.
        assert found.mean() == pytest.approx(128, abs=10)
    else:
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "saved",
    [
        BY_HAND.replace("\n", "\r\n").encode("utf-8-sig"),
        BY_HAND.replace("\n", "\r\n").encode("utf-16"),
        BY_HAND.replace("\n", "\r").encode(),
        ("\n" + BY_HAND.replace("\n", " \n\n\t").replace(" ", "\t")).encode(),
        ("# Zdjęcie\n" + BY_HAND + "# the end").encode("cp1250"),
        BY_HAND.replace("\n2\n0\n", "\n2.0\n+0").encode(),
    ],
)
def test_files_as_editors_save_them(saved):
    assert is_text(saved)
    assert decode_text(saved)[..., 0].tolist() == BY_HAND_PIXELS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7.4", "7,4", "line 5: '7,4' is not a number"),
        ("7.4", "nan", "line 5: 'nan' is not a number"),
        ("7.4", "1e999", "line 5: a weight must be"),
        ("0 0 0 0", "\n0 0 0", "line 5: expected 4 weights"),
        ("\n2\n", "\n3\n", "line 6: a winner must be a whole number from 0 to 2"),
        ("\n2\n", "\n0.5\n", "line 6: a winner"),
        ("\n2\n0\n", "\n2\n", "ends after line 6"),
        ("\n2\n0\n", "\n2\n0\n1\n", "line 8: there are more winners"),
        ("\n2\n0\n", "\n2\n0\n1 1 1 1\n", "ends after line 8: expected 2 lines of 4 spreads"),
        ("block=2", "block=2 seed=1", "spreads"),
        ("\n3\n", "\n99999999999\n", "line 2: the number of neurons"),
        ("width=4", "width=-4", "line 1: width"),
        ("width=4", "width=2000000000", "ends after line 7"),
        ("width=4", "", "--shape"),
    ],
)
def test_a_wrong_line_is_named(old, new, message):
    with pytest.raises(FormatError, match=message):
        decode_text(BY_HAND.replace(old, new).encode())


def test_limits_and_contradictions():
    with pytest.raises(InputError, match="says 4x2, not 2x4"):
        decode_text(BY_HAND.encode(), (2, 4))
    with pytest.raises(FormatError, match="max_samples"):
        decode_text(BY_HAND.encode(), max_samples=7)
    with pytest.raises(InputError, match="table method"):
        encode_text(PHOTO, Classic("rbf"))


@pytest.mark.parametrize(
    "start", [b"", b"\x89PNG\r\n", b"P5\n4 4\n", b"# Notes\nhello", b"#" * 4096]
)
def test_other_files_are_not_taken_for_text(start):
    assert not is_text(start)


@pytest.mark.filterwarnings("error")
def test_damage_gives_an_error_or_a_picture():
    text = encode_text(PHOTO[:4, :5], Classic("unit", 3, block=2, spread=True))
    rng, refused = np.random.default_rng(0), 0
    pieces = [b"", b" ", b"\n", b"#", b"-", b"9", b"e99", b".", b"\0", b"\xff", b"=", b"\x0c"]
    for _ in range(1500):
        at = rng.integers(len(text))
        damaged = text[:at] + pieces[rng.integers(len(pieces))] + text[at + rng.integers(3) :]
        try:
            assert decode_text(damaged, (5, 4)).shape[:2] == (4, 5)
        except KohodecError:
            refused += 1
    assert 0 < refused < 1500
