"""Other people's machines, each with a stand-in."""

import os
import re
import shutil
import tomllib
from contextlib import nullcontext
from pathlib import PureWindowsPath
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
import torch
from packaging.specifiers import SpecifierSet

import gnnrr
from gnnrr.batch import cluster
from gnnrr.network.layers import BiLSTM
from gnnrr.pipeline_gnnrr import RhetoricalRolesPipeline
from gnnrr.readers import cores
from gnnrr.readers.errors import UserError
from gnnrr.runtime import devices
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.runtime.encoders import load_encoder
from gnnrr.store.database import file_uri
from gnnrr.training import run
from gnnrr.training.recipe import Recipe
from gnnrr.training.state import TrainingState
from support import EXAMPLE, ROOT
from support.tiny import tiny_encoder


@pytest.fixture
def old_card(monkeypatch):
    """It takes tensors, and refuses an LSTM."""
    zeros = torch.zeros

    def refuse(*_):
        raise RuntimeError("cuDNN version 91002 is not compatible with devices with SM < 7.5")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "zeros", lambda *size, device: zeros(*size, device="meta"))
    monkeypatch.setattr(torch.nn.LSTM, "to", refuse)


def test_a_card_too_old_for_cudnn_gives_way_to_the_cpu(old_card, caplog):
    assert devices.choose_device("auto") == torch.device("cpu")
    assert "SM < 7.5); using the CPU" in caplog.text
    with pytest.raises(UserError, match="try --device cpu"):
        devices.choose_device("cuda")


def test_training_does_not_take_a_macs_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    assert run._accelerator(Recipe()).device.type == "cpu"


def test_autocast_is_off_in_the_lstms_on_whatever_device(monkeypatch):
    asked, lstm = [], BiLSTM(4, 4)
    lstm.rightward.register_forward_pre_hook(lambda *_: asked.append(torch.is_autocast_enabled("cpu")))
    with torch.autocast("cpu", torch.bfloat16):
        states = lstm(torch.ones(3, 4, dtype=torch.bfloat16), torch.tensor([3]))
    assert (asked, states.dtype) == ([False], torch.float32)


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="control groups are Linux's")
def test_a_containers_limit_counts(tmp_path, monkeypatch, files, count):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    assert cores.usable_cores() == count


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_an_encoder_with_only_a_bin_file_loads_from_a_folder_and_from_the_cache_and_runs_no_code(
    encoder_dir, tmp_path, monkeypatch
):
    revision, weights = "a" * 40, tiny_encoder().state_dict()
    folder = shutil.copytree(encoder_dir, tmp_path / "models--law--bert" / "snapshots" / revision)
    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, pinned in ((str(folder), None), ("law/bert", revision)):
        torch.testing.assert_close(load_encoder(name, pinned, 0)[0].state_dict(), weights)
    torch.save(weights | {"extra": Payload(tmp_path / "ran")}, folder / "pytorch_model.bin")
    with pytest.raises(UserError, match="plain tensors"):
        load_encoder(str(folder), None, 0)
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_without_its_tokenizer_is_refused_by_name(cli, model_dir, tmp_path):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    gnnrr.load(folder)
    (folder / "tokenizer.json").unlink()
    assert "it has no tokenizer.json" in cli("label", EXAMPLE, "--model", folder).refusal()


def test_the_pipeline_does_not_take_a_macs_gpu(model_dir, monkeypatch):
    checkpoint = load_checkpoint(model_dir)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    monkeypatch.setattr("transformers.pipelines.base.is_torch_mps_available", lambda: True)
    label = RhetoricalRolesPipeline(model=checkpoint.model, processor=checkpoint.processor)
    assert (label.device.type, len(label("The appeal is allowed.")["sentences"])) == ("cpu", 1)


def test_a_store_on_a_windows_share_has_no_authority_in_its_uri():
    share = SimpleNamespace(absolute=lambda: PureWindowsPath(r"\\server\share\my cases.db"))
    assert urlsplit(file_uri(share))[1:3] == ("", "//server/share/my%20cases.db")


def test_a_drive_that_numbers_every_file_0(label_cli, tmp_path, monkeypatch):
    stat = os.stat

    def unnumbered(*arguments, **options):
        status = stat(*arguments, **options)
        return os.stat_result((status[0], 0, *status[2:]), status.__reduce__()[1][1])

    for name in "ab":
        shutil.copy(EXAMPLE, tmp_path / f"{name}.txt")
    (tmp_path / "out.jsonl").touch()
    monkeypatch.setattr(os, "stat", unnumbered)
    for name in "ab":
        assert label_cli(tmp_path / f"{name}.txt", "-o", tmp_path / "out.jsonl", "--resume").status == 0
    assert [result["id"] for result in gnnrr.read_results(tmp_path / "out.jsonl")] == ["a.txt", "b.txt"]
    assert "it is an input" in label_cli(tmp_path / "a.txt", "-o", tmp_path / "a.txt", "--force").err


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="it needs the process's mapped files")
def test_a_loaded_training_state_leaves_its_file_unmapped(tmp_path):
    """Windows cannot replace a file that is mapped."""
    TrainingState({}, tensors={"adapters": {"weights": {"a": torch.ones(10**5)}}}).save(tmp_path / "state")
    state = TrainingState.load(tmp_path / "state")
    assert state.tensors and str(tmp_path / "state") not in [one.path for one in psutil.Process().memory_maps()]


@pytest.mark.parametrize(("gpus", "device"), [(0, "cpu"), (0.5, None)])
def test_a_ray_worker_without_a_share_of_a_gpu_takes_none(tmp_path, monkeypatch, gpus, device):
    asked = []
    monkeypatch.setattr(cluster, "_connected", lambda *_: nullcontext(SimpleNamespace(cluster_resources=dict)))
    monkeypatch.setattr(cluster, "_labelled", lambda *arguments: asked.append(arguments[-1][0]) or [])
    cluster.label_on_ray([EXAMPLE], tmp_path / "out", address="auto", workers=1, gpus=gpus)
    assert asked[0].get("device") == device


def test_an_sqlite_too_old_is_refused_by_name(label_cli, tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 26, 0))
    assert "SQLite 3.27 or later" in label_cli(EXAMPLE, "-o", tmp_path / "a.db").refusal()


def test_pip_refuses_a_python_that_torch_has_no_build_for():
    versions = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    assert [minor for minor in range(9, 17) if f"3.{minor}" in versions] == [11, 12, 13, 14]


def test_pytorchs_index_is_asked_for_torch_alone():
    for file in ("README.md", "docs/install.md"):
        installs = re.findall(r"pip install ([^`&\n]*download.pytorch.org)", (ROOT / file).read_text(encoding="utf-8"))
        assert [words.split()[:3] for words in installs] == [["torch==2.13.0", "--no-deps", "--extra-index-url"]]
