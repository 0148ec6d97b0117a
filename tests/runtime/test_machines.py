"""Other people's machines, each with a stand-in."""

import os
import shutil

import pytest
import torch

import gnnrr
from gnnrr.network.layers import BiLSTM
from gnnrr.readers import cores
from gnnrr.readers.errors import UserError
from gnnrr.runtime import devices
from gnnrr.runtime.encoders import load_encoder
from gnnrr.training import run
from gnnrr.training.recipe import Recipe
from support import EXAMPLE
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
