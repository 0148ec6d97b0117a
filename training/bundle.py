"""Make a trained checkpoint the bundled one: python -m gnnrr.training.bundle CHECKPOINT [--score GOLD]..."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import gnnrr
from gnnrr.law.roles import BUILD_CONVENTION, DEFAULT_CONVENTION
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import CONFIG_FILE, SLIM_WEIGHTS, Record, load_checkpoint, save_slim, write_record
from gnnrr.runtime.folders import BUNDLED
from gnnrr.training.corpora.entities import is_entity_file, read_entity_texts
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import is_of, known_corpus
from gnnrr.training.evaluation.gold import score_model, score_tagging, usual_source


def _evaluation(folder: Path, file: Path) -> Record:
    gold = read_labelled(file, needs_roles=False)
    corpus = known_corpus([document.text for document in gold])
    convention = BUILD_CONVENTION if is_of(corpus, "BUILD") else DEFAULT_CONVENTION
    labeller = gnnrr.load(folder, device="cpu", convention=convention)
    scores = score_model(gold, file, labeller, usual_source(gold, file))
    return {"file": file.name, "corpus": corpus, "convention": labeller.convention, "scores": scores}


def record_scores(folder: Path, gold_files: Sequence[Path]) -> dict[str, Record]:
    """Put a checkpoint's scores into its record, as a CPU runs it by default. Return those of the roles, by file."""
    saved = load_checkpoint(folder)
    saved.record |= {"model": saved.fingerprint(), "evaluations": []}
    for file in gold_files:
        if not is_entity_file(file):
            saved.record["evaluations"].append(_evaluation(folder, file))
        elif tagger := saved.record["tagger"]:
            scores = score_tagging(read_entity_texts(file), file, gnnrr.load(folder, device="cpu"))
            tagger["evaluation"] = {"file": file.name, "scores": scores}
    write_record(saved.record, folder)
    return {one["file"]: one["scores"] for one in saved.record["evaluations"] if "micro_f1" in one["scores"]}


def bundle(source: str, folder: Path, gold_files: Sequence[Path] = ()) -> None:
    """The scores in the record are those of the weights as shipped."""
    if (folder / CONFIG_FILE).exists() and not (folder / SLIM_WEIGHTS).exists():
        raise UserError(f"{folder}: it holds a whole model, which this would overwrite; use a new --output-dir")
    save_slim(load_checkpoint(source), folder)
    record_scores(folder, gold_files)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("--score", type=Path, action="append", metavar="GOLD", help="record its scores, for the card")
    parser.add_argument("--output-dir", type=Path, default=BUNDLED / "base")
    arguments = parser.parse_args()
    bundle(arguments.checkpoint, arguments.output_dir, arguments.score or ())
