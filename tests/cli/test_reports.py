"""The two thin commands. What they run is tested with its own package."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
from file_samples import camera_jpeg, noise, photo, saved

import kohodec.compare
import kohodec.experiments


def test_compare_gets_the_pictures_of_a_folder_by_relative_name(run, data, monkeypatch):
    def write_report(sources, output, **options):
        calls.append(([name for name, _ in sources], output, options["methods"], options["limit"]))
        return SimpleNamespace(summary=lambda: "a\nsummary", skipped=[])

    calls = []
    monkeypatch.setattr(kohodec.compare, "write_report", write_report)
    assert run(f"compare {data.absolute()} -o r.html --method gas --limit 2").out == "a\nsummary\n"
    assert calls == [(["cats/three.png", "cats/two.png", "one.png"], Path("r.html"), ["gas"], 2)]
    run("compare data -o r.html --method mixed", status=2)
    run("compare a.png -o a.png --force", status=1)
    run("compare missing -o r.html", status=1)


def test_experiments_get_upright_plain_pictures(run, monkeypatch):
    def run_experiments(folder, pictures, **options):
        calls.append((pictures, options["quick"]))
        folder.mkdir(exist_ok=True)
        (folder / "index.html").touch()
        return folder / "index.html"

    calls = []
    monkeypatch.setattr(kohodec.experiments, "run_experiments", run_experiments)
    assert "index.html" in run("experiments -o out --quick").out
    assert calls == [({}, True)]
    run("experiments -o out", status=1)

    Path("b.jpg").write_bytes(camera_jpeg(orientation=6))
    run("experiments a.png b.jpg -o out --force")
    assert np.array_equal(calls[1][0]["a.png"], photo())
    assert calls[1][0]["b.jpg"].shape == (64, 48, 3)
    Path("deep.png").write_bytes(saved(noise((8, 8), np.uint16), "PNG"))
    assert "deep.png" in run("experiments deep.png -o other", status=1).err
