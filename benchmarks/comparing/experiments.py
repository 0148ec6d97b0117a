"""Train recipes over seeds and folds, and keep each run's result in a file, so that a queue can stop and go on."""

import json
import logging
import os
import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import torch

from comparing.bootstrap import Confusion, confusion_of
from gnnrr.law.outcomes import TREATMENTS
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.batch import Batch, Reading
from gnnrr.network.heads.base import Head
from gnnrr.network.heads.cited import UNKNOWN
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError
from gnnrr.results.findings import predicted_roles
from gnnrr.runtime.checkpoints import Checkpoint
from gnnrr.runtime.devices import choose_device
from gnnrr.training.cache import StateCache, cache_root
from gnnrr.training.corpora.labelled import LabelledDocument, read_labelled
from gnnrr.training.corpora.splits import duplicate_groups
from gnnrr.training.data import TrainingData, labels_of
from gnnrr.training.recipe import Recipe
from gnnrr.training.run import RunOptions, recipe_of, train
from gnnrr.training.stages import TAGGING
from gnnrr.training.state import STATE_FILE, TrainingState
from gnnrr.writers.atomic import atomic_file

logger = logging.getLogger(__name__)

RESULT_VERSION = 2
_FAR = 1500  # characters, or about two paragraphs


@dataclass(frozen=True)
class Experiment:
    """One run. It is scored on `gold`, or else on a `fold` (which, of how many) that is kept out of its training."""

    options: RunOptions
    result_path: Path
    gold: Path | None = None
    fold: tuple[int, int] | None = None
    tagger_from: Path | None = None  # the folder of a finished run on the same encoder and documents

    def _documents(self) -> tuple[list[LabelledDocument], list[int]]:
        """Those to score, and their places in the training file."""
        assert self.options.train_file
        documents = read_labelled(self.gold or self.options.train_file)
        if self.fold is None:
            return documents, []
        folds = fold_of([[d.text[s.start : s.end] for s in d.sentences] for d in documents], self.fold[1])
        if len(set(folds)) < self.fold[1]:
            raise UserError(f"{len(set(folds))} different documents are too few for {self.fold[1]} folds")
        places = [index for index, fold in enumerate(folds) if fold == self.fold[0]]
        return [documents[index] for index in places], places

    def _data(self) -> str:
        files = self.options.train_file, self.options.entity_file, self.gold
        return sha256_of(" ".join(sha256_of(file.read_bytes()) if file else "" for file in files))

    def result(self, of: str = "roles") -> list[Confusion] | None:
        """Each scored document's counts of "roles" or "treatments", or None if it has not been run."""
        if not self.result_path.exists():
            return None
        stored = json.loads(self.result_path.read_bytes())
        if stored["format_version"] > RESULT_VERSION:
            raise UserError(f"{self.result_path}: it was written by a newer gnnrr; upgrade gnnrr to read it")
        if stored["format_version"] < RESULT_VERSION:
            from gnnrr.migrations.training import upgrade_recipe

            stored["recipe"] = upgrade_recipe(stored["recipe"])
        if Recipe.from_dict(stored["recipe"]) != recipe_of(self.options) or stored["data"] != self._data():
            raise UserError(f"{self.result_path}: it is of another recipe or data; delete it, or use new --results")
        return [document.get(of, {}) for document in stored["documents"]]

    def _take_tagger(self, folder: Path) -> None:
        """Start this run as one that has already trained that tagger."""
        other = TrainingState.load(folder / STATE_FILE)
        run = other.run | {"recipe": asdict(recipe_of(self.options)), "seed": self.options.seed}
        state = TrainingState(run, {TAGGING: other.progress[TAGGING]}, {TAGGING: other.tensors[TAGGING]})
        self.options.output_dir.mkdir(parents=True, exist_ok=True)
        state.save(self.options.output_dir / STATE_FILE)

    def run(self) -> None:
        documents, places = self._documents()
        if self.tagger_from and not (self.options.output_dir / STATE_FILE).exists():
            self._take_tagger(self.tagger_from)
        checkpoint = train(replace(self.options, leave_out=tuple(places), resume=True))
        assert checkpoint
        result = {
            "format_version": RESULT_VERSION,
            "recipe": asdict(recipe := recipe_of(self.options)),
            "seed": self.options.seed,
            "data": self._data(),
            "model": checkpoint.record["model"],
            "documents": _score(checkpoint, documents, recipe, self.options.cache_dir),
        }
        self.result_path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(self.result_path) as temporary:
            temporary.write_text(json.dumps(result, separators=(",", ":")) + "\n", encoding="utf-8")


@torch.no_grad()
def _score(
    checkpoint: Checkpoint, documents: Sequence[LabelledDocument], recipe: Recipe, cache_dir: Path | None
) -> list[dict[str, Any]]:
    """Through the cache, so that all the runs on one encoder share its pass."""
    model, processor = checkpoint.model.to(choose_device()).eval(), checkpoint.processor
    features = [processor.encode(d.text, [vars(sentence) for sentence in d.sentences]) for d in documents]
    cache = None
    if model.config.freeze_encoder:
        layers = model.encoder.config.num_hidden_layers
        cache = StateCache(cache_root(cache_dir), model, processor, recipe.training.cache_precision, layers)
    if cache:
        cache.fill(features)
    data, roles, rows = TrainingData([], [], processor.collator, cache), model.config.roles, []
    for document, own in zip(documents, features, strict=True):
        (reading,) = model.read(Batch(**data.batch(own, model.device)))
        predicted = [roles[index] for index in predicted_roles(model, reading, DEFAULT_CONVENTION).path]
        gold = document.checked_roles(roles, Path(document.id))
        treatments = _far_treatments(model.heads["treatment"], reading, document) if "treatment" in model.heads else {}
        rows.append({"id": document.id, "roles": confusion_of(predicted, gold), "treatments": treatments})
    return rows


def _far_treatments(head: Head, reading: Reading, document: LabelledDocument) -> Confusion:
    """Count the likeliest treatment of each labelled case whose first and last mentions lie far apart."""
    cases = reading.document.cases or ()
    target = head.target(labels_of(document), reading.document)
    if target is None:
        return {}
    verdicts = head.predict(head(reading), reading.document)
    far = [index for index, case in enumerate(cases) if case.places[-1][0] - case.places[0][0] >= _FAR]
    labels = {index: TREATMENTS[target[index, 0]] for index in far if target[index, 0] != UNKNOWN}
    return confusion_of([verdicts[index].best for index in labels], list(labels.values()))


def run_queue(experiments: Sequence[Experiment], jobs: int) -> None:
    """Run those that have no result yet, in order, `jobs` at a time with a share of the cores each."""
    waiting = [experiment for experiment in experiments if experiment.result() is None]
    if jobs == 1:
        for number, experiment in enumerate(waiting, 1):
            logger.info("run %d of %d: %s", number, len(waiting), experiment.result_path.stem)
            experiment.run()
        return
    threads = max(1, (os.cpu_count() or 1) // jobs)
    with ProcessPoolExecutor(jobs, get_context("spawn"), torch.set_num_threads, (threads,)) as pool:
        for number, (experiment, _) in enumerate(zip(waiting, pool.map(Experiment.run, waiting), strict=True), 1):
            logger.info("finished %d of %d: %s", number, len(waiting), experiment.result_path.stem)


def fold_of(documents: Sequence[Sequence[str]], folds: int) -> list[int]:
    """Each document's fold, duplicates together. With few documents, the last folds stay empty."""
    groups = duplicate_groups(documents)
    random.Random(0).shuffle(groups)
    fold = {index: number % folds for number, group in enumerate(groups) for index in group}
    return [fold[index] for index in range(len(documents))]
