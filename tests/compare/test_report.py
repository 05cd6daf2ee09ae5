import json
import os
import shutil

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import kohodec
from kohodec.compare import subjects, write_report
from kohodec.samples import astronaut
from kohodec.scoring.metrics import band_psnr

FACE = astronaut()[40:200, 120:340]
ODD_NAME = """</script><img src=x onerror="document.title='run'"> & $data <!--.png"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A report on one picture of each kind."""
    folder = tmp_path_factory.mktemp("private")
    Image.fromarray(FACE).save(folder / "face.png")
    Image.fromarray(FACE[:64, :64, 1]).save(folder / "grey.png")
    Image.fromarray(np.dstack([FACE, FACE[:, :, 0]])[:64, :64]).save(folder / "clear.png")
    Image.new("RGB", (40, 40), "white").save(folder / "blank.png")
    tifffile.imwrite(folder / "deep.tif", FACE[:64, :64, 0].astype(np.int16) * 9 - 1000)
    (folder / "cut.png").write_bytes((folder / "face.png").read_bytes()[:200])
    (folder / "labels.txt").write_text("no picture")
    sources = [(str(path), path) for path in [*folder.iterdir(), folder / "gone.png"]]
    sources = [(ODD_NAME if "grey" in path.name else name, path) for name, path in sources]
    report = write_report(sources, folder / "report.html")
    assert [name for name, _ in report.skipped] == ["cut.png", "gone.png"]
    assert "at equal PSNR against AVIF: size" in report.summary()
    return folder


@pytest.fixture(scope="module")
def figures(folder):
    return json.loads((folder / "report.json").read_text())


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if path is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    page = browser.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert not problems


def test_the_figures_are_those_of_real_files(figures):
    face = next(picture for picture in figures["pictures"] if picture["name"] == "face.png")
    assert list(face["curves"]) == ["kohodec", "AVIF", "WebP", "JPEG 2000", "JPEG"]
    point = face["curves"]["kohodec"][2]
    data = kohodec.encode(FACE, quality=point["setting"], tune="psnr")
    bands = band_psnr(FACE, kohodec.decode(data))
    assert point["size"] == len(data)
    assert point["compression_ratio"] == pytest.approx(FACE.size / len(data))
    assert [*point["psnr_rgb"], point["psnr_rgb_mean"]] == pytest.approx([*bands, np.mean(bands)])
    assert face["lossless"]["kohodec"]["size"] == len(kohodec.encode(FACE, lossless=True))


def test_a_picture_without_a_curve_is_counted_out(figures):
    assert len(figures["pictures"]) == 5
    assert figures["gains"]["JPEG"]["pictures"] == 3
    assert figures["gains"]["JPEG"]["size"] < 0.7
    noted = [note["name"] for note in figures["notes"]]
    assert noted == ["clear.png", "cut.png", "deep.tif", "gone.png"]


@pytest.mark.parametrize("name", ["report.html", "report.json"])
def test_no_absolute_path_is_written(folder, name):
    assert folder.name not in (folder / name).read_text("utf-8")


def test_the_page_shows_the_figures_and_keeps_names_as_text(folder, figures, visit):
    page = visit(folder / "report.html")
    expect(page.get_by_text("This page holds crops of the pictures")).to_be_visible()
    saving = 100 - 100 * figures["gains"]["JPEG"]["size"]
    expect(page.locator("#gains tr").last).to_contain_text(f"{saving:.1f}% smaller")
    expect(page.locator("#chart circle")).to_have_count(25)
    assert ODD_NAME in page.locator("#subject option").all_text_contents()
    assert page.title() == "kohodec on your pictures"
    page.select_option("#subject", "blank.png")
    expect(page.locator("#legend")).to_contain_text("kohodec (exact)")


def test_the_slider_and_zoom_work_on_crops_of_equal_size(folder, visit):
    page = visit(folder / "report.html")
    page.select_option("#scene", "face.png, quality 55")
    ours, theirs = (
        int("".join(filter(str.isdigit, page.inner_text(f"#{side}-caption"))))
        for side in ("left", "right")
    )
    assert ours <= theirs < 1.1 * ours

    def seen(split):
        page.fill("#split", str(split))
        return page.locator("#viewer").screenshot()

    before = seen(0), seen(100)
    page.select_option("#left", "JPEG")
    assert seen(0) == before[0]
    assert seen(100) != before[1]
    page.select_option("#zoom", "8×")  # noqa: RUF001
    box = page.locator("#left-crop").bounding_box()
    assert box["width"] == 8 * FACE.shape[1]
    page.drag_and_drop("#viewer", "#viewer", target_position={"x": 300, "y": 200})
    assert page.locator("#left-crop").bounding_box()["x"] < box["x"]


def test_deep_pictures_alone_get_the_lossless_table(folder, tmp_path, visit):
    write_report([("deep.tif", folder / "deep.tif")], tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    expect(page.locator("#lossless")).to_contain_text("JPEG XL")
    expect(page.locator("#lossy")).to_be_hidden()


def test_a_limited_sample_with_a_classic_method(folder, tmp_path):
    sources = [(f"{number}.png", folder / "grey.png") for number in range(50)]
    report = write_report(sources, tmp_path / "r.html", methods=["kohonen"], limit=1)
    assert len(report.figures["pictures"]) == 1
    assert [point["setting"] for point in report.figures["curves"]["kohonen"]][-1] == 256


def test_a_large_picture_is_cut_to_its_middle(folder, monkeypatch):
    monkeypatch.setattr(subjects, "LONGEST_SIDE", 128)
    subject = subjects.load_subject("face.png", folder / "face.png")
    np.testing.assert_array_equal(subject.photo, FACE[16:144, 32:160])
    assert subject.changes == ["its middle 128x128 pixels are used"]


def test_an_animation_gives_its_first_frame(tmp_path):
    first, *others = Image.fromarray(FACE).split()
    first.save(tmp_path / "a.png", save_all=True, append_images=others)
    subject = subjects.load_subject("a.png", tmp_path / "a.png")
    np.testing.assert_array_equal(subject.photo, first)
    assert subject.changes == ["its first frame is used"]


def test_refusals_come_before_anything_is_written(folder, tmp_path):
    (tmp_path / "taken.json").write_text("labels")
    face, labels = ([(name, folder / name)] for name in ("face.png", "labels.txt"))
    for sources, name, cause in [
        (face, "taken.html", "--force"),
        (face, "report.png", r"\.html"),
        (labels, "report.html", "no picture"),
    ]:
        with pytest.raises(kohodec.InputError, match=cause):
            write_report(sources, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["labels"]
