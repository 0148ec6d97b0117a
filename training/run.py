"""One training run, from its options to a checkpoint with its record."""

import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, InitProcessGroupKwargs

from gnnrr.law.roles import BUILD_CONVENTION, DEFAULT_CONVENTION, ROLES
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import CONFIG_FILE, RECORD_VERSION, Checkpoint, load_checkpoint, save_checkpoint
from gnnrr.runtime.devices import choose_device, choose_precision
from gnnrr.training.cache import cache_root, check_shared, open_cache
from gnnrr.training.calibration import calibrate
from gnnrr.training.corpora.entities import read_entity_texts
from gnnrr.training.corpora.gathering import Corpus, digest_of, gather
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import download_build, infer_roles
from gnnrr.training.data import prepare_data
from gnnrr.training.findings import fit_heads
from gnnrr.training.loop import Trainer
from gnnrr.training.priming import prime, unlearn
from gnnrr.training.recipe import Recipe, built_in_digest, load_recipe
from gnnrr.training.start import borrowed_entities, from_checkpoint, from_encoder
from gnnrr.training.state import STATE_FILE, TrainingState
from gnnrr.training.tagging import is_held_out, train_tagger
from gnnrr.training.tuning.fitting import tune_encoder

logger = logging.getLogger(__name__)

# One process may wait for as long as another takes to tune the encoder, or to train the tagger.
_LONGEST_WAIT = timedelta(days=7)


@dataclass(frozen=True)
class RunOptions:
    """The arguments of `train_accelerate.py`."""

    output_dir: Path
    recipe: str | None = None
    encoder: str | None = None
    seed: int = 0
    train_file: Path | None = None
    build_file: Path | None = None
    validation_file: Path | None = None
    entity_file: Path | None = None
    init_from: str | None = None
    cache_dir: Path | None = None
    resume: bool = False
    force: bool = False
    leave_out: tuple[int, ...] = ()  # places in the training file, for cross-validation


def recipe_of(options: RunOptions) -> Recipe:
    recipe = load_recipe(options.recipe or ("finetune" if options.init_from else "default"))
    if options.encoder and options.encoder != recipe.encoder.name:
        return replace(recipe, encoder=replace(recipe.encoder, name=options.encoder, revision=None))
    return recipe


def _accelerator(recipe: Recipe, idle_heads: bool) -> Accelerator:
    """It takes the device that labelling would. Left to itself it would take a Mac's GPU, or a card too old."""
    device, precision = choose_device(), "no"
    if recipe.training.mixed_precision and device.type == "cuda":
        precision = "bf16" if choose_precision("auto", device) == "bf16" else "fp16"
    handlers = [
        InitProcessGroupKwargs(timeout=_LONGEST_WAIT),
        DistributedDataParallelKwargs(find_unused_parameters=idle_heads),
    ]
    return Accelerator(mixed_precision=precision, cpu=device.type == "cpu", kwargs_handlers=handlers)


def _is_as_saved(folder: Path) -> bool:
    """Whether the folder's weights are still those that its record names."""
    with suppress(UserError):
        checkpoint = load_checkpoint(folder)
        return checkpoint.record.get("model") == checkpoint.fingerprint()
    return False


def _earlier_state(options: RunOptions) -> TrainingState | None:
    folder = options.output_dir
    path = folder / STATE_FILE
    way_out = "use a new --output-dir, or add --force to replace it"
    if path.exists() and not (options.resume or options.force):
        raise UserError(f"{folder}: it holds an earlier run; add --resume, {way_out}")
    is_taken = any((folder / name).exists() for name in (CONFIG_FILE, "model.safetensors", "tokenizer.json"))
    is_half_saved = path.exists() and not (folder / CONFIG_FILE).exists()
    if is_taken and not (options.force or is_half_saved or (path.exists() and _is_as_saved(folder))):
        raise UserError(f"{folder}: it holds a model, which training would overwrite; {way_out}")
    return TrainingState.load(path) if path.exists() and options.resume else None


def _recipe(options: RunOptions, state: TrainingState | None) -> Recipe:
    """An upgrade may change what a built-in recipe says, and a run must end with the one that it began with."""
    recipe = recipe_of(options)
    if state and state.run.get("built-in recipes") != built_in_digest():
        stored = Recipe.from_dict(state.run["recipe"])
        if stored != recipe:
            logger.warning("another version of gnnrr began this run, so it keeps the recipe in its state")
        return stored
    return recipe


def _check_same_run(saved: dict[str, Any], run: dict[str, Any], path: Path) -> None:
    # Through `Recipe`, so that settings added since the state was written take their defaults.
    saved = saved | {"recipe": asdict(Recipe.from_dict(saved["recipe"])), "built-in recipes": run["built-in recipes"]}
    if changed := [name for name in saved if saved[name] != run[name]]:
        raise UserError(f"{path}: that run had another {changed[0]}; repeat its options, or use a new --output-dir")


def _corpus(options: RunOptions, recipe: Recipe, parent: Checkpoint | None) -> tuple[Corpus, list[str]]:
    """The documents, and their label set."""
    path = options.train_file or download_build("train")
    documents = read_labelled(path)
    roles = recipe.roles or (infer_roles(documents, parent.model.config.roles, path) if parent else list(ROLES))
    sources = {DEFAULT_CONVENTION: (path, [d for index, d in enumerate(documents) if index not in options.leave_out])}
    if options.build_file:
        sources[BUILD_CONVENTION] = options.build_file, read_labelled(options.build_file)
    validation = (options.validation_file, read_labelled(options.validation_file)) if options.validation_file else None
    corpus = gather(sources, validation, roles, recipe.training.held_out)
    if not corpus.held_out:
        logger.warning("no document is held out, so there is no early stop and no score: the last epoch is kept")
    return corpus, roles


def train(options: RunOptions) -> Checkpoint | None:
    """Train and save a checkpoint. Only the main process returns it."""
    folder, state = options.output_dir, _earlier_state(options)
    recipe, parent = _recipe(options, state), load_checkpoint(options.init_from) if options.init_from else None
    corpus, roles = _corpus(options, recipe, parent)
    entity_texts = read_entity_texts(options.entity_file) if options.entity_file else []
    if state and "brief's labels" not in state.run:  # it began without them, and its network has no place for them
        corpus = replace(corpus, train=[replace(document, brief=None) for document in corpus.train])

    accelerator = _accelerator(recipe, idle_heads=len(corpus.files) > 1)
    run = {
        "recipe": asdict(recipe),
        "built-in recipes": built_in_digest(),
        "seed": options.seed,
        "data": corpus.digest(roles),
        "brief's labels": sha256_of(repr([(document.convention, document.brief) for document in corpus.train])),
        "starting checkpoint": parent.fingerprint() if parent else None,
        "entity file": sha256_of(repr(entity_texts)) if entity_texts else None,
        "number of processes": accelerator.num_processes,
    }
    if state:
        _check_same_run(state.run, run, folder / STATE_FILE)
        run = state.run | {"recipe": run["recipe"]}
    if recipe.tuning.layers and not entity_texts:
        entity_texts = borrowed_entities(corpus.train, parent)

    torch.manual_seed(options.seed)
    types = sorted({kind for text in entity_texts for _, _, kind in text.entities}) or None
    start = recipe, roles, corpus, types
    model, processor = from_checkpoint(parent, *start) if parent else from_encoder(*start)
    model.to(accelerator.device)
    folder.mkdir(parents=True, exist_ok=True)
    root = cache_root(options.cache_dir)
    if model.config.freeze_encoder or types or recipe.tuning.layers:
        check_shared(root, accelerator)
    if recipe.tuning.layers:
        taught = [text for text in entity_texts if not is_held_out(text, recipe.tagger.held_out)]
        with accelerator.main_process_first():  # the others find it in the cache
            tune_encoder(model.encoder, processor, corpus.train, taught, recipe.tuning, root)

    def fit_tagger() -> dict[str, Any] | None:
        with accelerator.main_process_first():
            cache = open_cache(root, model, processor, recipe.training)
            return train_tagger(model.tagger, entity_texts, processor, cache, recipe.tagger, recipe.tuning.seed)

    tagger_scores = fit_tagger() if types else None
    cache = open_cache(root, model, processor, recipe.training) if model.config.freeze_encoder else None
    examples = prepare_data(corpus, model, processor, cache, recipe.variety, accelerator)
    sentences = [document.strings for document in corpus.train]
    if parent:
        seen = corpus.seen_by(parent.record) if roles == parent.model.config.roles else set()
        examples = unlearn(model, examples, sentences, [digest_of(document) in seen for document in corpus.train])
    else:
        examples = prime(model, examples, sentences)
    sizes = len(examples.train), len(examples.held_out)
    logger.info("training on %d documents, with %d held out, on %s", *sizes, accelerator.device)
    trainer = Trainer(model, examples, recipe.training, accelerator, run, folder / STATE_FILE)
    if state:
        logger.info("resuming at step %d", state.progress.step)
        trainer.restore(state)
    progress = trainer.fit()
    if types and not cache:  # the layers that it reads have changed
        tagger_scores = fit_tagger()
    if not accelerator.is_main_process:
        return None
    unseen = corpus.unseen(parent.record if parent else {})
    temperatures = calibrate(model, examples, [examples.held_out[index] for index in unseen])
    fitted = fit_heads(model, processor, examples, corpus.train) if model.config.brief_heads else None

    files = {
        convention: file | {"trained_on": sum(document.convention == convention for document in corpus.train)}
        for convention, file in corpus.files.items()
    }
    record = {
        "format_version": RECORD_VERSION,
        "recipe": run["recipe"],
        "seed": options.seed,
        "processes": accelerator.num_processes,
        "init_from": parent and {"model": run["starting checkpoint"], "record": parent.record},
        "data": files.pop(DEFAULT_CONVENTION) | {"digests": " ".join(sorted(map(digest_of, corpus.train)))},
        "held_out": {
            "file": options.validation_file and options.validation_file.name,
            "ids": [document.id for document in corpus.held_out],
            "scores": progress.best_scores,
        },
        "best_epoch": progress.best_epoch,
        "temperature": temperatures[DEFAULT_CONVENTION],
        "conventions": {name: {"data": file, "temperature": temperatures[name]} for name, file in files.items()},
        "brief": fitted,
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
