"""The checkpoint that ships, and the package as users install it. These download its encoder, once."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from types import ModuleType

import pytest

import gnnrr
from gnnrr.network.cues import ENTITY_TYPES
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.runtime.folders import folder_of
from support import EXAMPLE, JUDGMENT, ROOT, check_promises, python_blocks


@pytest.mark.parametrize("model", ["base", "small"])
def test_it_is_slim_and_its_record_is_of_these_weights(model):
    checkpoint = load_checkpoint(model)
    assert sum(file.stat().st_size for file in folder_of(model).iterdir()) < 6 * 2**20
    assert checkpoint.record["model"] == checkpoint.fingerprint()
    assert checkpoint.record["data"]["corpus"] == "recent train"
    assert checkpoint.record["conventions"]["build"]["data"]["corpus"] == "BUILD train"


def test_its_name_yields_to_a_folder_of_the_users(model_dir, label, bundled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert gnnrr.load("base").name == bundled.name != gnnrr.load("small").name
    shutil.copytree(model_dir, "base")
    assert gnnrr.load("base", precision="fp32").name == label.name != bundled.name


def test_it_reads_the_example(bundled):
    result = bundled(JUDGMENT)
    check_promises(result)
    assert {entity["type"] for entity in result["entities"]} <= set(ENTITY_TYPES)
    roles = {row["text"].partition(". ")[0]: row["role"] for row in result["sentences"]}
    assert [roles[number] for number in ("1", "3", "5", "10")] == ["FAC", "ARG_PETITIONER", "ISSUE", "RPC"]
    assert result["case"]["title"] == "Kishan Lal Verma v. State of Dakshina Pradesh"


def test_its_tagger_and_the_links_work_together(bundled):
    text = (
        "Shri Ram Kishan was convicted under Section 302 IPC. The charge under s. 302 of the Indian Penal Code stood. "
        "Counsel relied on State of Haryana v. Bhajan Lal, AIR 1992 SC 604. Ram Kishan was tried u/s 302, I.P.C. "
        "We have read Bhajan Lal (supra)."
    )
    keys = [key for entity in bundled(text)["entities"] for key in entity["keys"]]
    wanted = ("Section 302, Indian Penal Code", "State of Haryana v. Bhajan Lal", "name:ramkishan")
    assert [keys.count(key) for key in wanted] == [3, 2, 2]


@pytest.mark.parametrize(
    ("model", "number", "file", "floor"),
    [
        ("bundled", 0, "recent/dev.jsonl", 0.865),
        ("bundled", 1, "build/dev.json", 0.83),
        ("small", 1, "build/dev.json", 0.825),
    ],
)
def test_its_recorded_scores_are_what_evaluate_gives(cli, data, model, number, file, floor):
    recorded = load_checkpoint(model).record["evaluations"][number]
    options = ["--model", model, "--convention", recorded["convention"], "--json"]
    scores = json.loads(cli("evaluate", data / file, *options).out)
    assert scores["micro_f1"] >= floor
    assert scores["micro_f1"] == pytest.approx(recorded["scores"]["micro_f1"], abs=0.007)
    assert scores["calibration_error"] <= 0.05


def test_the_readme_shows_real_output_and_its_code_runs(cli, bundled, tmp_path, monkeypatch, capfd):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (command, *shown) = re.search(r"```console\n\$ (.*?)\n```", readme, re.DOTALL)[1].splitlines()
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    printed = cli(*command.split()[1:]).out.splitlines()
    # A confidence's last digit depends on the processor, and the README cuts long lines short.
    for ours, theirs in zip(printed, shown, strict=True):
        assert re.sub(r"\d\.\d\d", "", ours).startswith(re.sub(r"\d\.\d\d", "", theirs).removesuffix(" …"))

    stored, asked, *answer = re.findall(r"```console\n(.*?)\n```", readme, re.DOTALL)[1].splitlines()
    assert cli(*shlex.split(stored)[2:]).status == 0
    for ours, theirs in zip(cli(*shlex.split(asked)[2:]).out.strip().splitlines(), answer, strict=True):
        assert ours.startswith(theirs.removesuffix(" …"))

    monkeypatch.setattr(gnnrr, "load", lambda: bundled, raising=False)
    assert cli("export", "model", "gnnrr-model").status == 0
    for block in python_blocks(readme):
        exec(block, {})
        assert "RPC" in capfd.readouterr().out


def test_the_docs_map_over_a_data_set(bundled, monkeypatch):
    import datasets

    monkeypatch.setattr(gnnrr, "load", lambda: bundled, raising=False)
    monkeypatch.setattr(
        datasets, "load_dataset", lambda *_, **__: datasets.Dataset.from_dict({"text": [JUDGMENT, " "]})
    )
    monkeypatch.setitem(sys.modules, "script", script := ModuleType("script"))
    exec(python_blocks((ROOT / "docs" / "speed.md").read_text(encoding="utf-8"))[0], vars(script))
    assert ["the appeal is allowed" in row["decision"] for row in script.corpus] == [True, False]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_labels_a_judgment_from_outside_the_checkout(source, tmp_path):
    def run(*command, cwd=tmp_path):
        return subprocess.run(map(str, command), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout

    clutter = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build", "dist", "runs")
    copy, pip = shutil.copytree(ROOT, tmp_path / "checkout", ignore=clutter), [sys.executable, "-m", "pip", "-q"]
    if source == "git":
        for step in ("init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm test"):
            run("git", *step.split(), cwd=copy)
        package = f"git+{copy.as_uri()}"
    else:
        run(*pip, "wheel", "--no-deps", copy)
        (package,) = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--target", "site", package)
    shutil.rmtree(copy)
    start = "import sys, gnnrr.cli.main as cli; assert '/site/' in cli.__file__; sys.exit(cli.main())"
    for model in ("base", "small"):
        label = ["label", EXAMPLE, "--model", model, "--format", "html"]
        assert "<h2>Decision</h2>" in run(sys.executable, "-c", start, *label, cwd=tmp_path / "site")
    for needed in (
        "training/recipes/paper.toml",
        "hub/cards/model.md",
        "hub/assets/upload.js",
        "web/templates/search.html",
        "law/authorities/criminal-codes.csv",
        "examples/judgment.txt",
    ):
        assert (tmp_path / "site" / "gnnrr" / needed).exists()
    assert not (tmp_path / "site" / "gnnrr" / "tests").exists()
