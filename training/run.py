"""One training run, from its options to a checkpoint with its record."""

import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import cast

import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, InitProcessGroupKwargs

from gnnrr.law.roles import BUILD_CONVENTION, DEFAULT_CONVENTION, ROLES
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.heads.base import Scores
from gnnrr.network.heads.role import RoleHead
from gnnrr.network.network import TAGGER
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import CONFIG_FILE, RECORD_VERSION, Checkpoint, Record, load_checkpoint, save_checkpoint
from gnnrr.runtime.devices import choose_device, choose_precision
from gnnrr.training.cache import StateCache, cache_root, check_shared
from gnnrr.training.corpora.entities import EntityText, as_documents, is_held_out, read_entity_texts
from gnnrr.training.corpora.gathering import Corpus, digest_of, gather
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import download_build, infer_roles
from gnnrr.training.data import Documents, TrainingData
from gnnrr.training.distilling import distilled
from gnnrr.training.loop import Trainer, head_examples, head_scores
from gnnrr.training.recipe import Recipe, built_in_digest, load_recipe
from gnnrr.training.stages import NETWORK, adapted, stages_of
from gnnrr.training.start import from_checkpoint, from_encoder, standardise
from gnnrr.training.state import STATE_FILE, TrainingState
from gnnrr.training.teaching import TAUGHT_FIELDS, with_teachers_labels

logger = logging.getLogger(__name__)

# One process may wait for as long as another takes to fill the cache.
_LONGEST_WAIT = timedelta(days=7)
_STANDARDISING_DOCUMENTS = 100


@dataclass(frozen=True)
class RunOptions:
    """The arguments of `train_accelerate.py`."""

    output_dir: Path
    recipe: str | None = None
    encoder: str | None = None
    seed: int = 0
    train_file: Path | None = None
    more_files: tuple[Path, ...] = ()  # the rest of `--train-file`, if it is repeated
    build_file: Path | None = None
    originals: Path | None = None
    validation_file: Path | None = None
    entity_file: Path | None = None
    unlabelled_file: Path | None = None
    encoding: str | None = None
    init_from: str | None = None
    cache_dir: Path | None = None
    resume: bool = False
    force: bool = False
    leave_out: tuple[int, ...] = ()  # places in the training file, for cross-validation
    layers: int | None = None  # of the encoder, in place of the recipe's, for comparisons


def recipe_of(options: RunOptions) -> Recipe:
    recipe = load_recipe(options.recipe or ("finetune" if options.init_from else "default"))
    encoder = recipe.encoder
    if options.encoder and options.encoder != encoder.name:
        encoder = replace(encoder, name=options.encoder, revision=None)
    if options.layers:
        encoder = replace(encoder, layers=options.layers)
    return replace(recipe, encoder=encoder)


def _accelerator(recipe: Recipe) -> Accelerator:
    """It takes the device that labelling would. Left to itself it would take a Mac's GPU, or a card too old."""
    device, precision = choose_device(), "no"
    if recipe.training.mixed_precision and device.type == "cuda":
        precision = "bf16" if choose_precision("auto", device) == "bf16" else "fp16"
    handlers = [
        InitProcessGroupKwargs(timeout=_LONGEST_WAIT),
        DistributedDataParallelKwargs(find_unused_parameters=True),  # a document teaches only some of the heads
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


def _check_same_run(saved: Record, run: Record, path: Path) -> None:
    # Through `Recipe`, so that settings added since the state was written take their defaults.
    saved = saved | {"recipe": asdict(Recipe.from_dict(saved["recipe"])), "built-in recipes": run["built-in recipes"]}
    if changed := [name for name in saved if saved[name] != run[name]]:
        raise UserError(f"{path}: that run had another {changed[0]}; repeat its options, or use a new --output-dir")


def _corpus(options: RunOptions, recipe: Recipe, parent: Checkpoint | None) -> tuple[Corpus, list[str]]:
    """The documents, and their label set."""
    path = options.train_file or download_build("train")
    read = partial(read_labelled, encoding=options.encoding)
    documents = read(path)
    roles = recipe.roles or (infer_roles(documents, parent.model.config.roles, path) if parent else list(ROLES))
    sources = {DEFAULT_CONVENTION: (path, [d for index, d in enumerate(documents) if index not in options.leave_out])}
    if options.build_file:
        sources[BUILD_CONVENTION] = options.build_file, read(options.build_file)
    validation = (options.validation_file, read(options.validation_file)) if options.validation_file else None
    more = [(file, read(file, needs_roles=False)) for file in options.more_files]
    corpus = gather(sources, validation, roles, recipe.training.held_out, more, options.originals)
    if not corpus.held_out:
        logger.warning("no document is held out, so there is no early stop and no score: the last epoch is kept")
    return corpus, roles


def _with_entity_texts(corpus: Corpus, texts: list[EntityText], teachers: list[EntityText], recipe: Recipe) -> Corpus:
    """The `teachers` texts are model-labelled, so none is held out."""
    settings = recipe.tagger
    held_out = [text for text in texts if is_held_out(text, settings.held_out)]
    taught = [text for text in texts if not is_held_out(text, settings.held_out)] or texts
    train = corpus.train + as_documents(taught + teachers, settings.words_per_step)
    return replace(corpus, train=train, held_out=corpus.held_out + as_documents(held_out, settings.words_per_step))


def _borrowed_fields(recipe: Recipe, parent: Checkpoint | None, roles: list[str]) -> list[str]:
    """Return the kinds of label to ask a teacher for. A tagger must learn again if the encoder is to change."""
    needs_tagger = True
    if parent:
        is_kept = recipe.model.get("freeze_encoder", parent.model.config.freeze_encoder) and not recipe.tuning.layers
        needs_tagger = bool(parent.model.config.entity_types) and not is_kept
    return [*(TAUGHT_FIELDS if tuple(roles) == ROLES else ()), *([TAGGER] if needs_tagger else ())]


def _calibrate(
    model: GnnrrModel, data: TrainingData, unseen: set[str], bonus: float, accelerator: Accelerator
) -> tuple[dict[str, Scores], dict[str, Scores]]:
    """Fit each head's temperature or threshold on the `unseen` texts. Return those, and the held-out scores."""
    cast(RoleHead, model.heads[RoleHead.name]).favour_rare_roles(data.train, bonus)
    examples = head_examples(model, list(model.heads), data.held_out, data, accelerator)
    fitted = {
        name: head.calibrate([example for example in examples.get(name, ()) if example.document.text in unseen])
        for name, head in model.heads.items()
    }
    return fitted, head_scores(model, examples)


def train(options: RunOptions) -> Checkpoint | None:
    """Train and save a checkpoint. Only the main process returns it."""
    folder = options.output_dir
    state = _earlier_state(options)
    recipe = _recipe(options, state)
    parent = load_checkpoint(options.init_from) if options.init_from else None
    judgments, roles = _corpus(options, recipe, parent)
    entity_texts = read_entity_texts(options.entity_file, options.encoding) if options.entity_file else []
    accelerator = _accelerator(recipe)
    root = cache_root(options.cache_dir)
    teacher = options.init_from or recipe.teacher
    teachers_texts: list[EntityText] = []
    if options.unlabelled_file:
        if not teacher or tuple(roles) != ROLES:
            raise UserError("--unlabelled-file needs our 13 roles, and a `teacher` in the recipe or --init-from")
        with accelerator.main_process_first():
            judgments, teachers_texts = distilled(judgments, options.unlabelled_file, teacher, root, options.encoding)
    run = {
        "recipe": asdict(recipe),
        "built-in recipes": built_in_digest(),
        "seed": options.seed,
        "data": judgments.digest(roles),
        "set of labels": sha256_of(repr([(document.convention, document.fields) for document in judgments.train])),
        "starting checkpoint": parent.fingerprint() if parent else None,
        "entity file": sha256_of(repr(entity_texts)) if entity_texts else None,
        "number of processes": accelerator.num_processes,
    }
    if state:
        _check_same_run(state.run, run, folder / STATE_FILE)
        state.run["recipe"] = run["recipe"]
    state = state or TrainingState(run)
    corpus = _with_entity_texts(judgments, entity_texts, teachers_texts, recipe)
    borrowed: list[str] = []
    if teacher:
        corpus, borrowed = with_teachers_labels(corpus, teacher, _borrowed_fields(recipe, parent, roles))

    torch.manual_seed(options.seed)
    model, processor = from_checkpoint(parent, recipe, roles, corpus) if parent else from_encoder(recipe, roles, corpus)
    model.to(accelerator.device)
    folder.mkdir(parents=True, exist_ok=True)
    documents = Documents(corpus, processor, recipe.variety, accelerator)
    sizes = len(judgments.train), len(judgments.held_out)
    logger.info("training on %d documents, with %d held out, on %s", *sizes, accelerator.device)
    if not model.config.entity_types:
        logger.info("there is no entity tagger, so only provisions and cases are found; --entity-file trains one")

    def cache_for(layers: int) -> StateCache | None:
        if not layers:
            return None
        check_shared(root, accelerator)
        return StateCache(root, model, processor, recipe.training.cache_precision, layers)

    stages = stages_of(recipe, model, [name for name, head in model.heads.items() if head.field in corpus.fields])
    last = next(stage for stage in reversed(stages) if RoleHead.name in stage.heads)
    if not parent:
        network = next(stage for stage in stages if stage.name == NETWORK)
        standardise(model, documents.sample(_STANDARDISING_DOCUMENTS, cache_for(network.cached_layers)))
    for stage in stages:
        data = documents.for_heads(model, stage.heads, cache_for(stage.cached_layers), stage.passages)
        torch.manual_seed(options.seed)
        with adapted(model.encoder, stage.adapters, stage.settings.mixed_precision):
            Trainer(model, stage, data, accelerator, state, folder / STATE_FILE).fit()

    unseen = judgments.unseen(parent.record if parent else {})
    data = documents.for_heads(model, list(model.heads), cache_for(stages[-1].cached_layers))
    fitted, scores = _calibrate(model, data, unseen, recipe.training.rare_role_bonus, accelerator)
    accelerator.end_training()  # a process that exits with its group's threads still running may abort
    if not accelerator.is_main_process:
        return None

    files = {
        convention: file
        | {"trained_on": sum(document.convention == convention and any(document.roles) for document in judgments.train)}
        for convention, file in corpus.files.items()
    }
    progress = state.progress[last.name]
    temperatures = fitted.pop(RoleHead.name)
    tagger = {"file": options.entity_file and options.entity_file.name, "texts": len(entity_texts)}
    record = {
        "format_version": RECORD_VERSION,
        "recipe": run["recipe"],
        "seed": options.seed,
        "processes": accelerator.num_processes,
        "init_from": parent and {"model": run["starting checkpoint"], "record": parent.record},
        "data": files.pop(DEFAULT_CONVENTION) | {"digests": " ".join(sorted(map(digest_of, judgments.train)))},
        "more_data": list(corpus.more_files),
        "model_labelled": borrowed,
        "held_out": {
            "file": options.validation_file and options.validation_file.name,
            "ids": [document.id for document in judgments.held_out],
            "scores": scores.get(RoleHead.name),
        },
        "best_epoch": progress.best_epoch,
        "temperature": temperatures[DEFAULT_CONVENTION],
        "conventions": {name: {"data": file, "temperature": temperatures[name]} for name, file in files.items()},
        "history": progress.history,
        "other_stages": {name: each.history for name, each in state.progress.items() if name != last.name},
        "tagger": tagger | {"held_out": scores.get(TAGGER)} if TAGGER in corpus.fields else None,
        "heads": {name: {"held_out": scores.get(name), **fitted[name]} for name in model.config.heads or ()},
        "evaluations": [],
    }
    checkpoint = Checkpoint(model.cpu(), processor, record)
    record["model"] = checkpoint.fingerprint()
    save_checkpoint(checkpoint, folder)
    logger.info("saved epoch %d in %s", progress.best_epoch, folder)
    return checkpoint
