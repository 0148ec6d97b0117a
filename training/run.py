"""One training run, from its options to a checkpoint with its record."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import datasets
import torch
from accelerate import Accelerator

from gnnrr.law.roles import ROLES
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import CONFIG_FILE, RECORD_VERSION, Checkpoint, load_checkpoint, save_checkpoint
from gnnrr.runtime.devices import choose_precision
from gnnrr.training.cache import open_cache
from gnnrr.training.calibration import calibrate
from gnnrr.training.corpora.entities import read_entity_texts
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import build_dataset, describe, download_build, hold_out, infer_roles
from gnnrr.training.data import prepare_data
from gnnrr.training.loop import Trainer
from gnnrr.training.priming import prime
from gnnrr.training.recipe import Recipe, load_recipe
from gnnrr.training.start import from_checkpoint, from_encoder
from gnnrr.training.state import STATE_FILE, TrainingState
from gnnrr.training.tagging import train_tagger

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    """The arguments of `train_accelerate.py`."""

    output_dir: Path
    recipe: str | None = None
    encoder: str | None = None
    seed: int = 0
    train_file: Path | None = None
    validation_file: Path | None = None
    entity_file: Path | None = None
    init_from: str | None = None
    cache_dir: Path | None = None
    resume: bool = False
    leave_out: tuple[int, ...] = ()  # places in the training file, for cross-validation


def recipe_of(options: RunOptions) -> Recipe:
    recipe = load_recipe(options.recipe or ("finetune" if options.init_from else "default"))
    if options.encoder and options.encoder != recipe.encoder.name:
        return replace(recipe, encoder=replace(recipe.encoder, name=options.encoder, revision=None))
    return recipe


def _accelerator(recipe: Recipe) -> Accelerator:
    precision = "no"
    if recipe.training.mixed_precision and torch.cuda.is_available():
        precision = "bf16" if choose_precision("auto", torch.device("cuda")) == "bf16" else "fp16"
    return Accelerator(mixed_precision=precision)


def _check_same_run(saved: dict[str, Any], run: dict[str, Any], path: Path) -> None:
    # Through `Recipe`, so that settings added since the state was written take their defaults.
    saved = saved | {"recipe": asdict(Recipe.from_dict(saved["recipe"]))}
    if changed := [name for name in saved if saved[name] != run[name]]:
        raise UserError(f"{path}: that run had another {changed[0]}; repeat its options, or use a new --output-dir")


def train(options: RunOptions) -> Checkpoint | None:
    """Train and save a checkpoint. Only the main process returns it."""
    folder, recipe = options.output_dir, recipe_of(options)
    state_path = folder / STATE_FILE
    if state_path.exists() and not options.resume:
        raise UserError(f"{folder}: it holds an earlier run; add --resume, or use a new --output-dir")
    if (folder / CONFIG_FILE).exists() and not state_path.exists():
        raise UserError(f"{folder}: it holds a model, which training would overwrite; use a new --output-dir")

    files = {"train": options.train_file or download_build("train"), "validation": options.validation_file}
    sources = {split: (path, read_labelled(path)) for split, path in files.items() if path}
    entity_texts = read_entity_texts(options.entity_file) if options.entity_file else []
    parent = load_checkpoint(options.init_from) if options.init_from else None
    train_path, train_documents = sources["train"]
    sources["train"] = train_path, [d for index, d in enumerate(train_documents) if index not in options.leave_out]
    roles = recipe.roles or (infer_roles(train_documents, parent.model.config.roles, train_path) if parent else ROLES)
    corpus = build_dataset(sources, roles)
    data = describe(train_path, corpus["train"])
    if "validation" not in corpus:
        held = hold_out(corpus["train"]["sentences"], recipe.training.held_out)
        kept = sorted(set(range(len(corpus["train"]))) - set(held))
        corpus = datasets.DatasetDict(train=corpus["train"].select(kept), validation=corpus["train"].select(held))
    if not len(corpus["validation"]):
        logger.warning("no document is held out, so there is no early stop and no score: the last epoch is kept")

    accelerator = _accelerator(recipe)
    run = {
        "recipe": asdict(recipe),
        "seed": options.seed,
        "data": sha256_of(
            json.dumps([list(corpus[split][name]) for split in corpus for name in ("sentences", "labels")])
        ),
        "starting checkpoint": parent.fingerprint() if parent else None,
        "entity file": sha256_of(repr(entity_texts)) if entity_texts else None,
        "number of processes": accelerator.num_processes,
    }
    state = TrainingState.load(state_path) if state_path.exists() else None
    if state:
        _check_same_run(state.run, run, state_path)

    torch.manual_seed(options.seed)
    types = sorted({kind for text in entity_texts for _, _, kind in text.entities}) or None
    model, processor = from_checkpoint(parent, recipe, roles, types) if parent else from_encoder(recipe, roles, types)
    model.to(accelerator.device)
    folder.mkdir(parents=True, exist_ok=True)

    def fit_tagger() -> dict[str, Any] | None:
        with accelerator.main_process_first():  # the others find it in the cache
            cache = open_cache(options.cache_dir, model, processor, recipe.training)
            return train_tagger(model.tagger, entity_texts, processor, cache, recipe.tagger, options.seed)

    tagger_scores = fit_tagger() if types else None
    cache = open_cache(options.cache_dir, model, processor, recipe.training) if model.config.freeze_encoder else None
    examples = prepare_data(corpus, model, processor, cache, recipe.variety, accelerator)
    if not parent:
        examples = prime(model, examples, corpus["train"]["sentences"])
    sizes = len(examples.train), len(examples.held_out)
    logger.info("training on %d documents, with %d held out, on %s", *sizes, accelerator.device)
    trainer = Trainer(model, examples, recipe.training, accelerator, run, state_path)
    if state:
        logger.info("resuming at step %d", state.progress.step)
        trainer.restore(state)
    progress = trainer.fit()
    if types and not cache:  # the layers that it reads have changed
        tagger_scores = fit_tagger()
    if not accelerator.is_main_process:
        return None
    temperature = calibrate(model, examples)

    record = {
        "format_version": RECORD_VERSION,
        "recipe": run["recipe"],
        "seed": options.seed,
        "processes": accelerator.num_processes,
        "init_from": parent and {"model": run["starting checkpoint"], "record": parent.record},
        "data": data | {"trained_on": len(examples.train)},
        "held_out": {
            "file": options.validation_file and options.validation_file.name,
            "ids": list(corpus["validation"]["id"]),
            "scores": progress.best_scores,
        },
        "best_epoch": progress.best_epoch,
        "temperature": temperature,
        "history": progress.history,
        "tagger": types
        and {
            "file": options.entity_file and options.entity_file.name,
            "texts": len(entity_texts),
            "held_out": tagger_scores,
        },
        "evaluations": [],
    }
    checkpoint = Checkpoint(model.cpu(), processor, record)
    record["model"] = checkpoint.fingerprint()
    save_checkpoint(checkpoint, folder)
    logger.info("saved epoch %d in %s", progress.best_epoch, folder)
    return checkpoint
