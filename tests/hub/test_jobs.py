"""The job's script, the notebooks and the static Space, on a tiny recipe and a mock Hub."""

import json
import subprocess
import sys
import time
import tomllib

from huggingface_hub import ModelCard

from support import ROOT, run_python, write_corpus, write_recipe
from support.browsing import PHONE, fits, serious_faults
from support.files import judgment_pdf
from support.mock_hub import Repository

SCRIPT = ROOT / "jobs" / "train_job.py"


def code_of(notebook):
    """Its cells, but for those that install."""
    cells = [
        "".join(cell["source"]) for cell in json.loads(notebook.read_text())["cells"] if cell["cell_type"] == "code"
    ]
    return [cell for cell in cells if not cell.startswith("%pip")]


def test_a_job_that_is_killed_resumes_on_another_machine_and_is_scored(hub, encoder_dir, tmp_path):
    header = SCRIPT.read_text().split("# ///")[1].removeprefix(" script")
    assert "torch==2.13.0" in tomllib.loads(header.replace("\n# ", "\n"))["dependencies"]
    files = {
        "a.jsonl": write_corpus(tmp_path / "a.jsonl"),
        "r.toml": write_recipe(tmp_path / "r.toml", epochs=40, patience=40),
    }
    hub.repositories["dataset", "owner/labels"] = Repository(True, None, {n: f.read_bytes() for n, f in files.items()})
    job = [SCRIPT, "--data", "owner/labels", "--recipe", "r.toml", "--train-file", "a.jsonl", "--score", "a.jsonl"]
    job += ["--encoder", encoder_dir, "--push-to-hub", "owner/mine", "--save-minutes", "0.002"]
    with subprocess.Popen(
        [sys.executable, *job], env=hub.environment(), cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as first:
        while not getattr(hub.repositories.get(("model", "owner/mine-state")), "files", None):
            assert first.poll() is None
            time.sleep(0.02)
        first.kill()
    assert ("model", "owner/mine") not in hub.repositories

    second = hub.run(*job)
    assert (second.status, "resuming at step" in second.err, "a.jsonl: micro F1" in second.err) == (0, True, True)
    assert all(hub.repositories["model", name].private for name in ("owner/mine", "owner/mine-state"))
    card = ModelCard(hub.repositories["model", "owner/mine"].files["README.md"].decode())
    assert len({result.dataset_name for result in card.data.eval_results}) == 2


def test_the_training_notebook_fine_tunes_and_never_puts_its_state_in_public(hub, model_dir, tmp_path):
    _, *cells = code_of(ROOT / "jobs" / "train.ipynb")
    (recipe := tmp_path / "r.toml").write_text("[training]\nepochs = 1\n")
    options = ["--init-from", model_dir, "--recipe", recipe, "--train-file", write_corpus(tmp_path / "a.jsonl")]
    code = "\n".join([f"REPOSITORY, OPTIONS = 'owner/mine', {list(map(str, options))}", *cells])
    hub.repositories["model", "owner/mine-state"] = Repository(False, None)
    assert "it is public" in hub.run("-c", code).out
    del hub.repositories["model", "owner/mine-state"]
    assert hub.run("-c", code).status == 0
    assert "model.safetensors" in hub.repositories["model", "owner/mine"].files


def test_a_models_notebook_labels_the_sample_and_a_pdf_without_gnnrr(cli, model_dir, tmp_path):
    assert cli("export", "model", tmp_path / "model", "--model", model_dir).status == 0
    (tmp_path / "a.pdf").write_bytes(judgment_pdf())
    load, read, show = code_of(tmp_path / "model" / "notebook.ipynb")
    printed = run_python("\n".join([load, read, show, read.replace('FILE = ""', 'FILE = "a.pdf"'), show]), tmp_path)
    assert printed.count("Outcome:") == printed.count("\t10. In the result, the appeal is allowed.\n") == 2


def test_the_static_space(cli, opened, model_dir, tmp_path):
    assert cli("export", "space", tmp_path / "space", "--static", "owner/gnnrr", "--model", model_dir).status == 0
    page = opened(tmp_path / "space" / "index.html", viewport=PHONE)
    assert page.get_by_role("link", name="your own judgment").get_attribute("href").endswith("/owner/gnnrr/colab")
    assert fits(page) and serious_faults(page) == []
    page.get_by_role("link", name="The whole judgment").click()
    assert page.locator(".sentence").count() > 20
