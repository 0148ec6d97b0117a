"""The Ray job, with two local workers on loopback."""

import subprocess
import sys
import time

import psutil
import pyarrow
import pyarrow.parquet
import pytest

import gnnrr
from support import JUDGMENT, read_jsonl
from support.files import judgment_pdf

pytest.importorskip("ray")


def busy_worker(job):
    for child in psutil.Process(job.pid).children(recursive=True):
        try:
            if "MapWorker" in (title := " ".join(child.cmdline())) and ".submit" in title:
                return child
        except psutil.NoSuchProcess:
            continue
    return None


def test_its_results_are_the_commands_though_a_worker_is_killed(cli, model_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.pdf").write_bytes(judgment_pdf())
    (tmp_path / "in" / "torn.pdf").write_bytes(b"%PDF-1.4")
    texts = [f"Case {number}. {JUDGMENT * 3}" for number in range(80)]
    pyarrow.parquet.write_table(pyarrow.table({"text": texts, "n": range(80)}), "corpus.parquet")
    arguments = ["in", "corpus.parquet", "missing.txt", "--model", str(model_dir), "--device", "cpu"]
    command = [sys.executable, "-m", "gnnrr", "cluster", *arguments, "-o", "out", "--workers", "2"]
    with open("log", "w") as log, subprocess.Popen(command, stderr=log, stdout=log) as job:  # noqa: PTH123
        while not (worker := busy_worker(job)):
            assert job.poll() is None, (tmp_path / "log").read_text()[-3000:]
            time.sleep(0.02)
        worker.kill()
    assert (job.returncode, "labelled 81 of 83" in (tmp_path / "log").read_text()) == (1, True)
    expected = read_jsonl(cli("label", *arguments, "--format", "jsonl").out)
    assert sorted(gnnrr.read_results("out"), key=lambda r: r["id"]) == sorted(expected, key=lambda r: r["id"])

    (tmp_path / "in" / "torn.pdf").write_text("Mended.")
    (tmp_path / "in" / "torn.pdf").rename(tmp_path / "in" / "b.txt")
    (tmp_path / "in" / "a.pdf").rename(tmp_path / "in" / "renamed.pdf")
    assert subprocess.run([*command[:-1], "1", "--resume"], capture_output=True).returncode == 1
    expected = read_jsonl(cli("label", *arguments, "--format", "jsonl").out)
    assert sorted(gnnrr.read_results("out"), key=lambda r: r["id"]) == sorted(expected, key=lambda r: r["id"])
    assert cli("remove", "out", "b.txt").status == 0
    assert len(list(gnnrr.read_results("out"))) == len(expected) - 1
    assert "--force once" in cli("cluster", "corpus.parquet", "-o", "in").err
