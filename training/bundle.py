"""Make a trained checkpoint the bundled one: python -m gnnrr.training.bundle CHECKPOINT [--score GOLD]"""

import argparse
from pathlib import Path

import torch

from gnnrr.runtime.checkpoints import BUNDLED, load_checkpoint, save_slim
from gnnrr.runtime.labeller import Labeller
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import known_corpus
from gnnrr.training.evaluation.gold import score_model


def bundle(source: str, folder: Path, gold_file: Path | None) -> None:
    """The scores in the record are those of the weights as shipped, rounded to fp16."""
    save_slim(load_checkpoint(source), folder)
    shipped = load_checkpoint(folder)
    shipped.record["model"] = shipped.fingerprint()
    if gold_file:
        gold = read_labelled(gold_file)
        scores = score_model(gold, gold_file, Labeller(shipped, torch.device("cpu"), "fp32"), from_text=False)
        corpus = known_corpus([document.text for document in gold])
        shipped.record["evaluations"] = [{"file": gold_file.name, "corpus": corpus, "scores": scores}]
    save_slim(shipped, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("--score", type=Path, metavar="GOLD", help="record the scores on this file, for the card")
    parser.add_argument("--output-dir", type=Path, default=BUNDLED)
    arguments = parser.parse_args()
    bundle(arguments.checkpoint, arguments.output_dir, arguments.score)
