"""Tune the encoder's top layers. The result joins the cache, and a run that was stopped goes on from its state."""

import json
import logging
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm.auto import tqdm
from transformers import PreTrainedModel, get_linear_schedule_with_warmup

from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import digest_tensors
from gnnrr.training.corpora.entities import EntityText
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.recipe import TuningSettings
from gnnrr.training.schedules import move_to
from gnnrr.training.tuning.packing import packed_states
from gnnrr.training.tuning.tasks import Passage, TuningHead, entity_passage, judgment_passage, plan_steps
from gnnrr.writers.atomic import atomic_file

logger = logging.getLogger(__name__)

_SAVE_STEPS = 200


def top_layers(encoder: PreTrainedModel, count: int) -> dict[str, nn.Parameter]:
    """The parameters of its last `count` layers, by their names in it."""
    depth = encoder.config.num_hidden_layers
    stacks = [name for name, part in encoder.named_modules() if isinstance(part, nn.ModuleList) and len(part) == depth]
    if not stacks:
        raise UserError("the recipe's [tuning]: this encoder has no stack of layers to tune; set layers = 0")
    prefixes = tuple(f"{stacks[0]}.{layer}." for layer in range(max(depth - count, 0), depth))
    return {name: parameter for name, parameter in encoder.named_parameters() if name.startswith(prefixes)}


def _worker(encoder: PreTrainedModel, tuned: Sequence[str]) -> PreTrainedModel:
    """The copy that computes the gradients: in bf16 where that is fast, and without dropout, which is slow."""
    worker = deepcopy(encoder).eval().requires_grad_(False)
    if encoder.device.type == "cpu":
        worker.set_attn_implementation("eager")  # the CPU's fused attention has a slow backward pass
        fast = torch.cpu.get_capabilities().get("avx512_bf16")
    else:
        fast = encoder.device.type == "cuda" and torch.cuda.is_bf16_supported()
    worker = worker.bfloat16() if fast else worker
    for name in tuned:
        worker.get_parameter(name).requires_grad_(True)
    return worker


class _Tuner:
    def __init__(self, encoder: PreTrainedModel, head: TuningHead, settings: TuningSettings, mask: int | None) -> None:
        self.settings, self.head, self.mask = settings, head.to(encoder.device), mask
        self.tuned = top_layers(encoder, settings.layers)
        self.worker = _worker(encoder, list(self.tuned))
        self.weights = self.tuned | {f"head.{name}": parameter for name, parameter in head.named_parameters()}
        groups: list[dict[str, Any]] = [
            {"params": list(self.tuned.values()), "lr": settings.learning_rate},
            {"params": list(head.parameters()), "lr": settings.head_learning_rate},
        ]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)

    def step(self, runs: Sequence[Passage], texts: Sequence[Passage]) -> float:
        with torch.no_grad():
            for name, weight in self.tuned.items():
                self.worker.get_parameter(name).copy_(weight)
        ids, windows, words = (
            torch.cat([getattr(passage, name) for passage in (*runs, *texts)])
            for name in ("input_ids", "tokens_per_window", "word_of_token")
        )
        if self.mask is not None:
            ids = ids.masked_fill((torch.rand(len(ids)) < self.settings.masked) & (words >= 0), self.mask)
        states, edge = packed_states(self.worker, ids, windows).float(), sum(len(run.input_ids) for run in runs)
        loss = self.head.judgment_loss(states[:edge], runs)
        if texts:
            loss = loss + self.head.entity_loss(states[edge:], texts)
        loss = loss / (self.settings.sentences * self.settings.runs_per_step)
        if not loss.isfinite():
            raise UserError(f"the loss of tuning is {float(loss)}; lower the learning_rate of the recipe's [tuning]")
        loss.backward()
        for name, weight in self.tuned.items():
            working = self.worker.get_parameter(name)
            weight.grad, working.grad = None if working.grad is None else working.grad.float(), None
        nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(loss.detach())

    def save(self, path: Path, steps_done: int) -> None:
        tensors = {"steps": torch.tensor(steps_done)}
        for name, weight in self.weights.items():
            tensors |= {f"{part}/{name}": t for part, t in (self.optimizer.state[weight] | {"weight": weight}).items()}
        _write(tensors, path)

    @torch.no_grad()
    def restore(self, path: Path) -> int:
        """Returns how many steps were done."""
        tensors = load_file(path)
        done = int(tensors.pop("steps"))
        for key, tensor in tensors.items():
            part, name = key.split("/")
            if part == "weight":
                self.weights[name].copy_(tensor)
            else:
                self.optimizer.state[self.weights[name]][part] = tensor.to(self.weights[name].device)
        return done


def _write(tensors: dict[str, Tensor], path: Path) -> None:
    with atomic_file(path) as temporary:
        save_file({name: tensor.detach().cpu() for name, tensor in tensors.items()}, temporary)


def _fit(tuner: _Tuner, judgments: Sequence[Passage], texts: Sequence[Passage], state_path: Path) -> None:
    settings = tuner.settings
    steps, losses = plan_steps(judgments, texts, settings), []
    schedule = get_linear_schedule_with_warmup(tuner.optimizer, int(settings.warmup * len(steps)), len(steps))
    done = tuner.restore(state_path) if state_path.exists() else 0
    move_to(schedule, done)
    for number in tqdm(range(done, len(steps)), "tuning the encoder", unit="step", disable=None):
        torch.manual_seed(settings.seed * 1_000_003 + number)
        runs, chosen = steps[number]
        losses.append(tuner.step([judgments[index].run(*span) for index, *span in runs], [texts[i] for i in chosen]))
        schedule.step()
        if (number + 1) % _SAVE_STEPS == 0:
            tuner.save(state_path, number + 1)
            logger.info("tuning step %d of %d: loss %.3f", number + 1, len(steps), sum(losses) / len(losses))
            losses.clear()


def tune_encoder(
    encoder: PreTrainedModel,
    processor: GnnrrProcessor,
    documents: Sequence[LabelledDocument],
    entity_texts: Sequence[EntityText],
    settings: TuningSettings,
    folder: Path,
) -> None:
    """Change `encoder` in place. Its tuned weights are rounded to fp16, in which a slim checkpoint stores them."""
    conventions = sorted({document.convention for document in documents})
    types = sorted({kind for source in entity_texts for _, _, kind in source.entities})
    judgments = [judgment_passage(document, processor, conventions) for document in documents]
    texts = [entity_passage(source, processor, types) for source in entity_texts if source.text.strip()]
    taught = {
        f"{number}.{name}": tensor
        for number, passage in enumerate([*judgments, *texts])
        for name, tensor in vars(passage).items()
        if tensor is not None
    }
    start = {name: tensor for name, tensor in encoder.state_dict().items() if not name.startswith("pooler.")}
    path = folder / f"tuned-{digest_tensors(start | taught, json.dumps(asdict(settings)))[:32]}.safetensors"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(settings.seed)
        head = TuningHead(encoder.config.hidden_size, len(conventions), len(processor.roles), len(types))
        tuner, state_path = (
            _Tuner(encoder, head, settings, processor.tokenizer.mask_token_id),
            path.with_suffix(".state"),
        )
        _fit(tuner, judgments, texts, state_path)
        _write({name: weight.half() for name, weight in tuner.tuned.items()}, path)
        state_path.unlink(missing_ok=True)
    encoder.load_state_dict(load_file(path), strict=False)
