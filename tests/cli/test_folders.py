import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from file_samples import noise, photo, saved
from PIL import Image

import kohodec
import kohodec.api
from kohodec.jobs import decompress, drafts, stamps


def inodes(root):
    return {path: path.stat().st_ino for path in Path(root).rglob("*")}


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_data_set_comes_back_whole_with_its_dates(run, data, tree, jobs):
    np.save(data / "classes.npy", np.arange(3))
    for path in data.rglob("*.*"):
        os.utime(path, ns=(0, 1_000_000_123_456_789))
    summary = run(f"compress data -o packed --lossless -j {jobs} --json").json["summary"]
    assert (summary["written"], summary["copied"], summary["failed"]) == (3, 2, 0)
    assert "cats/two.png.koh" in tree("packed")
    assert "5 files: 3 written, 2 copied" in run(f"decompress packed -o back -j {jobs}").out
    assert tree("back").keys() == tree("data").keys()
    assert Path("back/empty").is_dir()
    for name, content in tree("data").items():
        restored = Path("back", name)
        assert restored.stat().st_mtime_ns == (data / name).stat().st_mtime_ns
        if name.endswith(".png"):
            assert np.array_equal(Image.open(restored), Image.open(data / name))
        else:
            assert restored.read_bytes() == content


@pytest.mark.parametrize("output", ["", "-o data", "-o data/packed"])
def test_outputs_are_never_taken_for_inputs(run, data, tree, output):
    run(f"compress data --lossless {output}")
    first = tree("data")
    run(f"compress data --lossless {output}")
    assert tree("data") == first
    assert sum(name.endswith(".koh") for name in first) == 3
    run(f"verify {output[3:] or 'data'} --against data")


def test_several_folders_keep_their_names(run, data, tree):
    run("compress data/cats data/empty a.png a.png -o out --lossless")
    assert set(tree("out")) == {
        *("cats/two.png.koh", "cats/three.png.koh", "cats/labels.txt", "a.png.koh")
    }


def test_bad_files_do_not_stop_the_rest(run, data, tree):
    (data / "broken.png").write_bytes(saved(photo(), "PNG")[:200])
    (data / "dangling.png").symlink_to("nowhere")
    (data / "loop").symlink_to(".")
    os.mkfifo(data / "pipe")
    (data / os.fsdecode(b"caf\xe9.png")).write_bytes(saved(photo(), "PNG"))
    assert len(run("compress data -o out --lossless -j 2", status=1).errors) == 3
    assert len(tree("out")) == 5


@pytest.mark.parametrize("force", ["", "--force"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_two_inputs_never_end_in_one_output(run, data, force, jobs):
    shutil.copy(data / "cats/two.png", data / "a.png")
    for _ in range(2):
        line = f"compress a.png data/a.png -o out --lossless -j {jobs} {force}"
        assert len(run(line, status=1).errors) == 1
        assert np.array_equal(kohodec.decode("out/a.png.koh"), photo())

    Path("out/a.koh").write_bytes(kohodec.encode(photo(shift=9), lossless=True))
    for _ in range(2):
        assert len(run(f"decompress out -o back -j {jobs} {force}", status=1).errors) == 1
        assert np.array_equal(Image.open("back/a.png"), photo(shift=9))


def test_a_link_in_the_output_tree_does_not_lead_over_an_input(run, data, tree):
    before = tree("data")
    (data / "other").mkdir()
    (data / "other/labels.txt").write_text("other")
    Path("out").mkdir()
    Path("out/other").symlink_to("../data/cats")
    assert "also an input" in run("compress data -o out --lossless --force", status=1).err
    assert before.items() <= tree("data").items()


@pytest.mark.parametrize("force", ["", "--force"])
def test_a_second_run_does_only_what_is_missing(run, data, monkeypatch, force):
    run("compress data -o out --lossless")
    Path("out/one.png.koh").unlink()
    before, calls, write_picture = inodes("out"), [], kohodec.api.write_picture
    monkeypatch.setattr(
        kohodec.api, "write_picture", lambda *a, **k: calls.append(1) or write_picture(*a, **k)
    )
    assert "1 written, 3 already done" in run(f"compress data -o out --lossless {force}").out
    assert len(calls) == 1
    assert before.items() <= inodes("out").items()


@pytest.mark.parametrize("has_attributes", [True, False])
def test_decompress_resumes_too(run, data, monkeypatch, has_attributes):
    if not has_attributes:
        monkeypatch.delattr(os, "setxattr", raising=False)
    run("compress data -o out --lossless")
    run("decompress out -o back")
    before = inodes("back")
    stamp = stamps.stamp_of(Path("out/one.png.koh"), repr((".png", None, None)))
    with monkeypatch.context() as patch:
        if stamps.has_receipt(Path("back/one.png"), stamp):
            patch.setattr(decompress, "write_file", None)
        assert "4 already done" in run("decompress out -o back").out
    assert inodes("back") == before
    assert len(run("decompress out -o back --region 0,0,5,5", status=1).errors) == 3
    Path("back/one.png").write_bytes(b"edited")
    assert len(run("decompress out -o back", status=1).errors) == 1


def test_an_output_of_other_settings_or_sources_is_not_done(run, data):
    (data / "one.png").write_bytes(saved(photo(), "BMP"))
    run("compress data -o out --max-error 1")
    assert len(run("compress data -o out --max-error 2", status=1).errors) == 3
    assert len(run("compress data -o out --max-error 1 --metadata all", status=1).errors) == 3

    dates = (data / "one.png").stat()  # The same size and date must not fool it.
    (data / "one.png").write_bytes(saved(photo(shift=1), "BMP"))
    os.utime(data / "one.png", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    damaged = Path("out/cats/two.png.koh")
    damaged.write_bytes(damaged.read_bytes()[:-9] + bytes(9))
    assert len(run("compress data -o out --max-error 1", status=1).errors) == 2
    assert "2 written, 2 already done" in run("compress data -o out --max-error 1 --force").out
    run("verify out --against data")


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("stop", "status"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "full"), 1)]
)
def test_a_stopped_job_leaves_only_whole_files(run, data, tree, monkeypatch, jobs, stop, status):
    def stopping(picture, file, *arguments, **options):
        if np.array_equal(picture.series[0].to_array(), photo(shift=30)):
            file.write(b"half")
            raise stop
        return write_picture(picture, file, *arguments, **options)

    write_picture = kohodec.api.write_picture
    with monkeypatch.context() as patch:
        patch.setattr(kohodec.api, "write_picture", stopping)
        result = run(f"compress data -o out --lossless -j {jobs} --json", status=status)
    assert "same command again" in result.errors[0]
    assert result.json["summary"]["written"] == 1
    assert set(tree("out")) == {"cats/labels.txt", "cats/three.png.koh"}
    assert "2 written, 2 already done" in run("compress data -o out --lossless").out


def test_a_killed_job_is_finished_by_the_same_command(run, data, tree):
    for number in range(150):
        (data / f"{number}.bmp").write_bytes(saved(noise((128, 128, 3), seed=number), "BMP"))
    line = "compress data -o out --lossless -j 2"
    run("compress a.png --lossless")  # so that the child need not compile
    command = [sys.executable, "-u", "-m", "kohodec", *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.kill()
    run_again = run(line)
    assert "already done" in run_again.out
    assert len(tree("out")) == len(tree("data"))
    run("verify out --against data")


def test_a_source_that_changes_meanwhile_is_not_passed_off(run, monkeypatch):
    def meddling(*arguments, **options):
        os.utime("a.png", (0, time.time() + 5))
        return write_picture(*arguments, **options)

    write_picture = kohodec.api.write_picture
    monkeypatch.setattr(kohodec.api, "write_picture", meddling)
    assert "changed" in run("compress a.png --lossless", status=1).err


def test_a_draft_that_another_command_took_over_is_not_published(tmp_path):
    path = tmp_path / "draft"
    path.write_bytes(b"half")
    with pytest.raises(kohodec.InputError, match="another command"):
        drafts.publish(drafts.Draft(path, (0, 0, 0)), tmp_path / "final", force=False)
    assert not (tmp_path / "final").exists()


def test_growth_is_reported_and_can_be_skipped(run, data, tree):
    (data / "small.jpg").write_bytes(saved(photo(), "JPEG", quality=5))
    assert "1 larger than the source" in run("compress data -o grown --lossless").out
    run("compress data -o out --lossless --skip-if-larger")
    assert tree("out")["small.jpg"] == tree("data")["small.jpg"]
    assert "small.jpg.koh" not in tree("out")
    assert "5 already done" in run("compress data -o out --lossless --skip-if-larger").out
    run("verify out --against data")
    run("compress data/small.jpg --lossless --skip-if-larger")
    assert "small.jpg.koh" not in tree("data")
