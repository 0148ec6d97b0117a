import io
import os
import shutil
import sys

import pytest
import torch
from hypothesis import settings

import gnnrr
from gnnrr import train_accelerate
from gnnrr.cli.main import main
from gnnrr.runtime.checkpoints import Checkpoint, save_checkpoint
from support import ROOT, Outcome
from support.library import write_store
from support.mock_hub import MockHub
from support.tiny import role_output, tiny_encoder, tiny_model, tiny_tokenizer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.pop("FORCE_COLOR", None)
# The two workers share the cores, and torch's threads would spin while they wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The tiny models must not push the user's out of the cache."""
    folder = str(tmp_path_factory.mktemp("assets"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", folder)
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", folder)
        yield


@pytest.fixture(scope="session")
def data():
    """The public corpora and court files, which are not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the BUILD corpus and the court files are not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def encoder_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    tiny_encoder().save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def model_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model, processor = tiny_model()
    role_output(model).role_classifier.weight.data *= 30  # so that an untrained model gives many different roles
    save_checkpoint(Checkpoint(model, processor, {}), folder)
    return folder


@pytest.fixture(scope="session")
def label(model_dir):
    return gnnrr.load(model_dir, device="cpu", precision="fp32")


@pytest.fixture(scope="session")
def bundled():
    return gnnrr.load()


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return write_store(tmp_path_factory.mktemp("library") / "cases.db")


@pytest.fixture
def run_main(capfd, monkeypatch):
    def run(entry, arguments, stdin=b""):
        capfd.readouterr()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = entry(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def cli(run_main):
    return lambda *arguments, stdin=b"": run_main(main, arguments, stdin)


@pytest.fixture
def label_cli(cli, model_dir):
    """`gnnrr label` with the tiny model."""
    return lambda *arguments, stdin=b"": cli(
        "label", "--model", model_dir, "--precision", "fp32", *arguments, stdin=stdin
    )


@pytest.fixture
def train(run_main, tmp_path):
    return lambda *arguments: run_main(train_accelerate.main, ["--cache-dir", tmp_path / "cache", *arguments])


@pytest.fixture
def tesseract():
    if not shutil.which("tesseract"):
        pytest.skip("no Tesseract on the PATH")


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a file. It may ask for nothing else, and may give no error, such as a script that its policy refuses."""
    problems = []

    def open_file(file, **options):
        page = browser.new_page(**options)
        page.on("request", lambda sent: sent.is_navigation_request() or problems.append(sent.url))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.goto(file.as_uri())
        return page

    yield open_file
    assert problems == []


@pytest.fixture
def hub(tmp_path):
    (tmp_path / "home").mkdir()
    with MockHub(tmp_path / "home") as server:
        yield server
        server.shutdown()
