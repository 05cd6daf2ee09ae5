import json
from pathlib import Path
from typing import NamedTuple

import pytest
from file_samples import photo, saved

from kohodec.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def errors(self):
        return [line for line in self.err.splitlines() if line.startswith("error: ")]

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command line in an empty folder that holds `a.png`, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    Path("a.png").write_bytes(saved(photo(), "PNG"))

    def run(line, *more, status=0):
        result = Run(main([*line.split(), *more]), *capfd.readouterr())
        assert result.status == status, result
        assert not list(tmp_path.rglob("*.kohodec-part"))
        return result

    return run


@pytest.fixture
def data(run):
    """A small data set in the folder `data`."""
    root = Path("data")
    (root / "cats").mkdir(parents=True)
    (root / "empty").mkdir()
    for shift, name in enumerate(["one.png", "cats/two.png", "cats/three.png"]):
        (root / name).write_bytes(saved(photo(shift=30 * shift), "PNG"))
    (root / "cats/labels.txt").write_text("two,cat\n")
    return root


@pytest.fixture
def tree():
    def tree(root):
        files = (path for path in Path(root).rglob("*") if path.is_file())
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}

    return tree
