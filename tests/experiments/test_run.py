"""One whole run of the command, far smaller than `--quick`."""

import json
import re

import pytest
from PIL import Image

from kohodec.cli import main
from kohodec.experiments.plan import Effort, make_plan
from kohodec.experiments.studies import codebooks
from kohodec.samples import astronaut

TINY = Effort(96, trials=2, searches=2, evaluations=600, codebooks=100, epochs=5, timing=0.002)
NAME = "<b>suit & tie.png"
PIXELS = astronaut()[::4, ::4][:96, :96]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("run")
    Image.fromarray(PIXELS).save(root / NAME)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kohodec.experiments.plan.QUICK", TINY)
        assert main(["experiments", str(root / NAME), "-o", str(root / "new"), "--quick"]) == 0
    return root / "new"


@pytest.fixture(scope="module")
def results(folder):
    return json.loads((folder / "results.json").read_text("utf-8"))


def test_every_claim_is_judged_once_and_the_clear_ones_rightly(results):
    claims = [claim for study in results["studies"] for claim in study["claims"]]
    assert sorted(claim["number"] for claim in claims) == list(range(1, 18))
    verdicts = {claim["number"]: claim["verdict"] for claim in claims}
    expected = {2: "holds in part", 3: "fails", 4: "fails", 5: "holds", 6: "holds", 17: "no claim"}
    assert {number: verdicts[number] for number in expected} == expected


def test_the_page_shows_every_figure_and_keeps_names_as_text(folder):
    page = (folder / "index.html").read_text("utf-8")
    shown = {folder / source for source in re.findall(r'<img src="([^"]+)"', page)}
    assert shown == set((folder / "figures").iterdir())
    for path in shown:
        with Image.open(path) as figure:
            assert figure.width == 1008
    assert "&lt;b&gt;suit &amp; tie" in page
    assert NAME not in page
    assert str(folder) not in page


def test_a_seed_fixes_the_results(results, monkeypatch):
    monkeypatch.setattr("kohodec.experiments.plan.QUICK", TINY)
    plan = make_plan({NAME: PIXELS}, quick=True, seed=0)
    again = json.loads(json.dumps(codebooks.study(plan).to_json()))
    assert again in results["studies"]
