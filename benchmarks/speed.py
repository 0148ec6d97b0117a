"""Time gnnrr, from file to result, beside the peer: python benchmarks/speed.py BUILD/dev.json [--limits]

Run it on an idle Linux machine. The two take turns, document by document, so that both meet the same noise.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from peer import Peer

import gnnrr
from gnnrr import modeling_gnnrr
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled
from gnnrr.writers.data import to_json

EXAMPLE = Path(__file__).parents[1] / "examples" / "judgment.txt"
# A child starts with its parent's peak memory, so each command is started by a small process that reports on it.
_MEASURED = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 2**20)
sys.exit(bool(status))
"""


def measured(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak GiB of a new Python process."""
    command = [sys.executable, "-c", _MEASURED, sys.executable, *map(str, arguments)]
    seconds, memory = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), float(memory)


def timed(action: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def clock(spent: dict[str, float], stage: str, owner: Any, name: str) -> None:
    """Add the time of every later call of `owner.name` to `spent[stage]`."""
    original = getattr(owner, name)

    def wrapper(*arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        try:
            return original(*arguments, **options)
        finally:
            spent[stage] += time.perf_counter() - start

    setattr(owner, name, wrapper)


def compare(documents: list[LabelledDocument], folder: Path) -> None:
    label, stages = gnnrr.load(device="cpu"), defaultdict[str, float](float)
    peer = Peer(label._processor.tokenizer).eval()
    label(EXAMPLE), peer(["Both warm up."])
    clock(stages, "reading, splitting and tokenising", label, "_read")
    clock(stages, "encoder", label._model, "encode")
    clock(stages, "tagging and linking", label._model, "_tag")
    clock(stages, "tagging and linking", modeling_gnnrr, "find_mentions")
    ours = theirs = 0.0
    for number, document in enumerate(documents):
        (file := folder / f"{number}.txt").write_text(document.text, encoding="utf-8")
        ours += timed(lambda path: to_json(label(path)), file)
        theirs += timed(peer, [document.text[sentence.start : sentence.end] for sentence in document.sentences])
    print(f"{label.name}, {torch.get_num_threads()} threads, {len(documents)} judgments")
    print(f"gnnrr {ours / len(documents):.2f} s a judgment, {60 * len(documents) / ours:.1f} a minute")
    print(f"peer {theirs / len(documents):.2f} s a judgment; ratio {theirs / ours:.1f}")
    stages["graph, LSTMs, CRF and the result"] = ours - sum(stages.values())
    print(*(f"  {seconds / ours:6.1%}  {stage}" for stage, seconds in stages.items()), sep="\n")


def start_up(folder: Path) -> None:
    (short := folder / "short.txt").write_text("Heard counsel. The appeal is dismissed.", encoding="utf-8")
    commands = [("-c", "import torch; from transformers import BertModel"), ("-m", "gnnrr", "label", str(short))]
    runs = [[measured(*command) for command in commands] for _ in range(3)]
    imports, ours = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    print(f"one short file {ours:.1f} s; importing torch and BERT alone {imports:.1f} s")
    largest = max(folder.glob("*.txt"), key=lambda file: file.stat().st_size)
    print(f"peak memory on the longest judgment {measured('-m', 'gnnrr', 'label', largest)[1]:.2f} GiB")


def limits(documents: list[LabelledDocument], folder: Path) -> None:
    """Times here are of whole commands, less the start-up."""
    base, text = measured("-m", "gnnrr", "label", folder / "short.txt")[0], "\n\n".join(d.text for d in documents)
    for repeats in (1, 10):
        (file := folder / "long.txt").write_text(text[:140_000] * repeats, encoding="utf-8")
        seconds, memory = measured("-m", "gnnrr", "label", file, "--format", "jsonl")
        print(f"{140_000 * repeats:,} characters: {seconds - base:.1f} s, {memory:.2f} GiB")
    for count in (50, 500):
        (many := folder / str(count)).mkdir()
        for number in range(count):
            (many / f"{number}.txt").write_text(text[700 * number :][: 300 + number % 50 * 12], encoding="utf-8")
        print(f"{count} short files: {measured('-m', 'gnnrr', 'label', many, '-o', folder / 'out.jsonl')[1]:.2f} GiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="BUILD's dev.json")
    parser.add_argument("--limits", action="store_true", help="also try a very long judgment, and 500 files")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        judgments = read_labelled(arguments.gold)
        compare(judgments, Path(temporary))
        start_up(Path(temporary))
        if arguments.limits:
            limits(judgments, Path(temporary))
