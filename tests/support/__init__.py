"""Paths, tiny models and checks that the tests share."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "judgment.txt"
JUDGMENT = EXAMPLE.read_text(encoding="utf-8")
FIXTURES = ROOT / "tests" / "fixtures"
FAULTS = FIXTURES / "faults"  # invented inputs, each of a kind that was once misread

# The right value of a fault that the bundled model still has. It fails once the model is right.
MISSED = pytest.mark.xfail(strict=True, reason="a weakness that docs/accuracy.md lists")

TINY_SIZES = {
    "max_subwords": 24,
    "token_lstm_size": 8,
    "pooling_heads": 2,
    "pooling_size": 8,
    "hidden_size": 16,
    "sentence_lstm_size": 8,
    "graph_heads": 2,
    "graph_ffn_size": 16,
    "shift_lstm_size": 8,
    "contrastive_size": 8,
    "surface_features": True,
}
EXTRA_PARTS = {"sentence_cues": True, "state_shortcut": True, "sentence_residual": True}

CASES = [
    [
        ("IN THE HIGH COURT", "PREAMBLE"),
        ("The appellant was charged under Section 408 IPC.", "FAC"),
        ("P.W. 3 lodged a complaint.", "FAC"),
        ("Counsel submitted that P.W. 3 lied.", "ARG_PETITIONER"),
        ("The charge under Section 408 has failed.", "RATIO"),
        ("The appeal is allowed.", "RPC"),
    ],
    [
        ("The trial court convicted him under Section 408.", "RLC"),
        ("The question is whether the money was entrusted.", "ISSUE"),
        ("We have examined the evidence.", "ANALYSIS"),
        ("The appeal is dismissed.", "RPC"),
    ],
]
SENTENCES = [[sentence for sentence, _ in case] for case in CASES]
LABELS = [[role for _, role in case] for case in CASES]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def refusal(self):
        """The one line of a command that failed."""
        assert (self.status, self.err.count("\n")) == (1, 1), self.err
        return self.err


def write_corpus(path, count=6):
    """Labelled JSONL whose documents all differ."""
    rows = []
    for number in range(count):
        sentences = [f"{sentence} ({number})" for sentence in SENTENCES[number % 2]]
        rows.append({"id": f"case-{number}", "sentences": sentences, "labels": LABELS[number % 2]})
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_recipe(path, model=(), variety=(), **training):
    training = {"epochs": 2, "learning_rate": 0.01, "held_out": 0.2, "cache_precision": "fp32"} | training
    tables = {"model": TINY_SIZES | dict(model), "training": training, "variety": dict(variety)}
    lines = [
        f"[{name}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in table.items()) for name, table in tables.items()
    ]
    path.write_text("".join(lines))
    return path


def read_jsonl(text):
    return [json.loads(line) for line in text.split("\n") if line]


def run_python(code, cwd, *arguments, **environment):
    """Run code in a fresh process that cannot import gnnrr, and return what it prints."""
    environment = os.environ | {"HF_MODULES_CACHE": str(cwd / "modules")} | environment
    command = [sys.executable, "-c", f"import sys; sys.modules['gnnrr'] = None\n{code}", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def python_blocks(markdown):
    return [block.partition("```")[0] for block in markdown.split("```python\n")[1:]]


def check_promises(result):
    """What every result promises, when we split the sentences."""
    text, end = result["text"], 0
    for row in result["sentences"]:
        assert end <= row["start"] < row["end"]
        assert not text[end : row["start"]].strip()
        assert text[row["start"] : row["end"]] == row["text"] == row["text"].strip()
        assert 0 <= row["confidence"] <= 1
        assert isinstance(row["quoted"], bool)
        assert isinstance(row["paragraph"], str | None)
        covering = [s for s in result["segments"] if s["start"] <= row["start"] and row["end"] <= s["end"]]
        assert [segment["role"] for segment in covering] == [row["role"]]
        end = row["end"]
    assert not text[end:].strip()
    for entity in result["entities"]:
        assert text[entity["start"] : entity["end"]] == entity["text"]
    for note in result.get("footnotes", ()):
        assert note["anchor"] is None or 0 <= note["anchor"] <= len(text)
