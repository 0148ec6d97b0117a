"""One training run, from its options to a checkpoint with its record."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import datasets
import torch
from accelerate import Accelerator
from huggingface_hub import cached_assets_path
from tqdm.auto import tqdm

from gnnrr.documents.document import sha256_of
from gnnrr.documents.errors import UserError
from gnnrr.documents.labelled import read_labelled
from gnnrr.entities_gnnrr import find_mentions
from gnnrr.features_gnnrr import DocumentFeatures
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.roles_gnnrr import ROLES
from gnnrr.runtime.checkpoints import CONFIG_FILE, RECORD_VERSION, Checkpoint, load_checkpoint, save_checkpoint
from gnnrr.runtime.devices import choose_precision
from gnnrr.training.cache import StateCache
from gnnrr.training.corpus import build_dataset, describe, download_build, hold_out, infer_roles
from gnnrr.training.loop import Trainer, TrainingData
from gnnrr.training.recipe import Recipe, load_recipe
from gnnrr.training.start import from_checkpoint, from_encoder
from gnnrr.training.state import STATE_FILE, TrainingState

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
    init_from: str | None = None
    cache_dir: Path | None = None
    resume: bool = False


def _recipe(options: RunOptions) -> Recipe:
    recipe = load_recipe(options.recipe or ("finetune" if options.init_from else "default"))
    if options.encoder and options.encoder != recipe.encoder.name:
        return replace(recipe, encoder=replace(recipe.encoder, name=options.encoder, revision=None))
    return recipe


def _accelerator(recipe: Recipe) -> Accelerator:
    precision = "no"
    if recipe.training.mixed_precision and torch.cuda.is_available():
        precision = "bf16" if choose_precision("auto", torch.device("cuda")) == "bf16" else "fp16"
    return Accelerator(mixed_precision=precision)


def _features(rows: datasets.Dataset, processor: GnnrrProcessor) -> list[DocumentFeatures]:
    """Mentions are found here, once, rather than by the model at every step."""
    documents = []
    for row in rows:
        spans = [{"start": start, "end": end} for start, end in zip(row["starts"], row["ends"], strict=True)]
        documents.append(processor.encode(row["text"], spans, find_mentions(row["text"]), row["labels"]))
    return documents


def _cache(
    documents: list[DocumentFeatures], model: GnnrrModel, precision: str, root: Path | None, accelerator: Accelerator
) -> StateCache:
    root = root or cached_assets_path("gnnrr", "training", "encoder-states")
    cache = StateCache(root, model, choose_precision(precision, accelerator.device))
    share = documents[accelerator.process_index :: accelerator.num_processes]
    if missing := [document for document in share if document not in cache]:
        logger.info("encoding %d documents into %s", len(missing), cache.folder)
        cache.fill(tqdm(missing, "encoding", unit="document", disable=None), accelerator.device)
    accelerator.wait_for_everyone()
    return cache


def _check_same_run(saved: dict[str, Any], run: dict[str, Any], path: Path) -> None:
    # Through `Recipe`, so that settings added since the state was written take their defaults.
    saved = saved | {"recipe": asdict(Recipe.from_dict(saved["recipe"]))}
    if changed := [name for name in saved if saved[name] != run[name]]:
        raise UserError(f"{path}: that run had another {changed[0]}; repeat its options, or use a new --output-dir")


def train(options: RunOptions) -> Checkpoint | None:
    """Train and save a checkpoint. Only the main process returns it."""
    folder, recipe = options.output_dir, _recipe(options)
    state_path = folder / STATE_FILE
    if state_path.exists() and not options.resume:
        raise UserError(f"{folder}: it holds an earlier run; add --resume, or use a new --output-dir")
    if (folder / CONFIG_FILE).exists() and not state_path.exists():
        raise UserError(f"{folder}: it holds a model, which training would overwrite; use a new --output-dir")

    files = {"train": options.train_file or download_build("train"), "validation": options.validation_file}
    sources = {split: (path, read_labelled(path)) for split, path in files.items() if path}
    parent = load_checkpoint(options.init_from) if options.init_from else None
    train_path, train_documents = sources["train"]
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
        "number of processes": accelerator.num_processes,
    }
    state = TrainingState.load(state_path) if state_path.exists() else None
    if state:
        _check_same_run(state.run, run, state_path)

    torch.manual_seed(options.seed)
    model, processor = from_checkpoint(parent, recipe, roles) if parent else from_encoder(recipe, roles)
    training, held_out = (_features(corpus[split], processor) for split in ("train", "validation"))
    folder.mkdir(parents=True, exist_ok=True)
    cache = None
    if model.config.freeze_encoder:
        cache = _cache(training + held_out, model, recipe.training.cache_precision, options.cache_dir, accelerator)
    logger.info("training on %d documents, with %d held out, on %s", len(training), len(held_out), accelerator.device)
    trainer = Trainer(
        model,
        TrainingData(training, held_out, processor.collator, cache),
        recipe.training,
        accelerator,
        run,
        state_path,
    )
    if state:
        logger.info("resuming at step %d", state.progress.step)
        trainer.restore(state)
    progress = trainer.fit()
    if not accelerator.is_main_process:
        return None

    record = {
        "format_version": RECORD_VERSION,
        "recipe": run["recipe"],
        "seed": options.seed,
        "processes": accelerator.num_processes,
        "init_from": parent and {"model": run["starting checkpoint"], "record": parent.record},
        "data": data | {"trained_on": len(training)},
        "held_out": {
            "file": options.validation_file and options.validation_file.name,
            "ids": list(corpus["validation"]["id"]),
            "scores": progress.best_scores,
        },
        "best_epoch": progress.best_epoch,
        "history": progress.history,
        "evaluations": [],
    }
    checkpoint = Checkpoint(model.cpu(), processor, record)
    record["model"] = checkpoint.fingerprint()
    save_checkpoint(checkpoint, folder)
    logger.info("saved epoch %d in %s", progress.best_epoch, folder)
    return checkpoint
