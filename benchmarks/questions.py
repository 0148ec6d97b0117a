"""How often a question finds the judgment that it was written for: python benchmarks/questions.py STORE GOLD..."""

import argparse
import json
from pathlib import Path

import gnnrr


def report(store: gnnrr.Store, gold: Path) -> None:
    """A judgment is stored under its row's id, or under the name of its file."""
    rows = [row for line in gold.read_text(encoding="utf-8").splitlines() if (row := json.loads(line)).get("question")]
    first = in_five = 0
    for row in rows:
        names = {row["id"], Path(row.get("file") or "").name}
        is_it = [hit["id"] in names for hit in store.search(row["question"], limit=5)]
        first += any(is_it[:1])
        in_five += any(is_it)
    count = max(len(rows), 1)
    print(f"{gold}: of {len(rows)} questions, {first} first ({first / count:.1%}),", end=" ")
    print(f"and {in_five} in the first five ({in_five / count:.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=gnnrr.Store)
    parser.add_argument("gold", type=Path, nargs="+", help="JSONL whose rows have a `question`")
    arguments = parser.parse_args()
    for path in arguments.gold:
        report(arguments.store, path)
