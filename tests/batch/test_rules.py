"""Random sequences of commands on each kind of output, against a simple model of the two rules.

The model knows only which text each judgment has in the output, and whether the user has edited the output.
"""

import json
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gnnrr
from gnnrr.results.types import empty_result
from gnnrr.writers.stamp import software_stamp


class EchoLabeller:
    """Stands in for the model, so that hundreds of runs are quick. It is killed after `stop_after` judgments."""

    name, roles, stop_after = "echo", ["FAC"], None

    def label_all(self, items, scores=False):
        for item in items:
            if isinstance(item, dict):
                yield item
                continue
            if self.stop_after == 0:
                raise KeyboardInterrupt
            self.stop_after = self.stop_after and self.stop_after - 1
            text = item.read().text
            row = {"start": 0, "end": len(text), "text": text, "role": "FAC", "confidence": 1.0}
            about = {"format_version": 1, "id": item.id, "source": item.source, "sha256": item.sha256}
            about |= {"model": self.name, "software": software_stamp(), "meta": {}, "footnotes": []}
            yield about | empty_result(text) | {"sentences": [row | {"page": None, "paragraph": None, "quoted": False}]}


def versions_in(output):
    """Each judgment's number, and the versions of its text that the output holds."""
    path = Path(output)
    if not path.exists():
        return {}
    if path.suffix in (".db", ".parquet", ".jsonl"):
        text = " ".join(result["text"] for result in gnnrr.read_results(path))
    else:
        text = " ".join(file.read_text() for file in (path.glob("*.txt") if path.is_dir() else [path]))
    found = re.findall(r"Case (\d+) version (\d+)", text)
    assert len(dict(found)) == len(found), "a judgment is there twice"
    return {int(case): int(version) for case, version in found}


def edit(output, case):
    """Make a correction that leaves the output readable, and return the test of whether it is still there."""
    path = Path(output)
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as store, store:
            store.execute("UPDATE sentences SET role = 'MINE' WHERE text LIKE ?", (f"Case {case} %",))
        return lambda: bool(sqlite3.connect(path).execute("SELECT 1 FROM sentences WHERE role = 'MINE'").fetchall())
    if path.is_dir():
        path = next(file for file in path.glob("*.txt") if f"Case {case} " in file.read_text())
    if path.suffix == ".parquet":
        path.write_bytes(path.read_bytes().replace(b"parquet-cpp", b"MINEuet-cpp"))
    elif path.suffix == ".jsonl":
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line.replace('"FAC"', '"MINE"') if f"Case {case} " in line else line for line in lines))
    else:
        path.write_bytes(path.read_bytes().replace(b"FAC", b"MINE"))
    return lambda: path.exists() and b"MINE" in path.read_bytes()


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet", "out.db", "out/"])
@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_lost_without_force(cli, tmp_path, monkeypatch, output, seed):
    monkeypatch.chdir(tmp_path)
    labeller, generator = EchoLabeller(), random.Random(seed)
    monkeypatch.setattr("gnnrr.cli.label.load_labeller", lambda _: labeller)
    files, versions = {}, dict.fromkeys(range(5), 0)
    for case in versions:
        Path(f"d{case}").mkdir()
        (files.setdefault(case, Path(f"d{case}", "same.txt"))).write_text(f"Case {case} version 0.")
    is_collection = output in ("out.db", "out/")
    held, edited, is_still_edited = {}, None, None
    renamed = set()  # since it was last labelled; a file that is also changed then is a new judgment

    for step in range(40):
        action = generator.choice(["label", "resume", "resume", "render", "kill", "change", "rename", "edit", "remove"])
        case = generator.randrange(5)
        if action == "change" and case not in renamed:
            versions[case] += 1
            files[case].write_text(f"Case {case} version {versions[case]}.")
        elif action == "rename" and held.get(case, versions[case]) == versions[case]:
            files[case] = files[case].rename(files[case].with_name(f"n{step}.txt"))
            renamed.add(case)
        elif action == "edit" and case in held and edited is None:
            edited, is_still_edited = case, edit(output, case)
        elif action == "remove" and is_collection and case in held and case != edited:
            stored = json.loads(cli("label", files[case], "--format", "jsonl").out)
            if cli("remove", output, f"{stored['id']}@{stored['sha256']}").status == 0:
                del held[case]
        elif action in ("label", "resume", "render", "kill"):
            chosen = generator.sample(range(5), generator.randint(1, 5))
            inputs = [generator.choice([files[one], files[one].absolute(), files[one].parent]) for one in chosen]
            adds = is_collection or action in ("resume", "kill")
            command = ["label", *inputs, "-o", output, *(["--resume"] if action in ("resume", "kill") else [])]
            if action == "render":
                cli("label", *inputs, "-o", "stored.jsonl", "--force")
                command = ["render", "stored.jsonl", "-o", output]
            labeller.stop_after = generator.randrange(len(chosen)) if action == "kill" else None
            outcome = cli(*command)
            labeller.stop_after = None
            if outcome.status == 130:
                now = versions_in(output)
                assert all(now[one] in (version, versions[one]) for one, version in held.items())
                outcome = cli(*command)
            drops = not adds and len(held) > 1 and not set(held) <= set(chosen)
            if outcome.status == 0:
                assert not drops
                held = (held if adds else {}) | {one: versions[one] for one in chosen}
                renamed -= set(chosen)
                assert cli(*command).status == 0, "the same command must work twice"
            else:
                assert "--force" in outcome.refusal()
                assert drops or (edited is not None and (edited in chosen or not is_collection))
                if edited is not None and generator.random() < 0.5:
                    assert is_still_edited()
                    everything = [*files.values(), "-o", output, "--force"]
                    assert cli("label", *everything).status == 0
                    held, edited = dict(versions), None
                    renamed.clear()
        assert versions_in(output) == held, (step, action)
        assert edited is None or is_still_edited(), (step, action)
