"""The training loop: steps, scoring on held-out documents, early stopping, and saving the state."""

import logging
import math
import random
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object, send_to_device
from tqdm.auto import tqdm

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.readers.errors import UserError
from gnnrr.training.data import TrainingData
from gnnrr.training.evaluation.scoring import score
from gnnrr.training.recipe import TrainingSettings
from gnnrr.training.schedules import make_schedule, move_to
from gnnrr.training.state import Progress, Tensors, TrainingState

logger = logging.getLogger(__name__)

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def _copy(tensors: Tensors) -> Tensors:
    return {name: tensor.detach().clone() for name, tensor in tensors.items()}


class Trainer:
    """Train `model` in place. `run` describes the run, and is stored with its state at `state_path`."""

    def __init__(
        self,
        model: GnnrrModel,
        data: TrainingData,
        settings: TrainingSettings,
        accelerator: Accelerator,
        run: dict[str, Any],
        state_path: Path,
    ) -> None:
        self.model, self.data, self.settings, self.accelerator = model, data, settings, accelerator
        self.run, self.state_path = run, state_path
        model.to(accelerator.device).train()
        self.weights: Tensors = {name: p for name, p in model.named_parameters() if p.requires_grad}
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self.weights.values() if p.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [p for p in self.weights.values() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        optimizer = torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
        self.prepared, self.optimizer = accelerator.prepare(model, optimizer)
        self.average = _copy(self.weights) if settings.average else {}
        self.best: Tensors = {}
        self.progress = Progress()
        self.step_size = settings.documents_per_step * accelerator.num_processes
        self.steps_per_epoch = math.ceil(len(data.train) / self.step_size)
        # Not prepared: Accelerate would step it once for each process.
        self.schedule = make_schedule(optimizer, settings, self.steps_per_epoch)

    def restore(self, state: TrainingState) -> None:
        device = self.accelerator.device
        tensors = {group: send_to_device(members, device) for group, members in state.tensors.items()}
        self._set_weights(tensors["weights"])
        self.average, self.best, self.progress = tensors.get("average", {}), tensors.get("best", {}), state.progress
        move_to(self.schedule, state.progress.step)
        for name in tensors.get("step", {}):
            self.optimizer.state[self.weights[name]] = {moment: tensors[moment][name] for moment in _MOMENTS}
        if self.accelerator.scaler and state.progress.loss_scaler:
            self.accelerator.scaler.load_state_dict(state.progress.loss_scaler)

    def fit(self) -> Progress:
        """Run to the last epoch or an early stop, and leave the best epoch's weights in the model."""
        settings, progress = self.settings, self.progress
        total, quiet = settings.epochs * self.steps_per_epoch, not self.accelerator.is_main_process
        with tqdm(total=total, initial=progress.step, desc="training", unit="step", disable=quiet or None) as bar:
            while progress.step < total and len(progress.history) - progress.best_epoch < settings.patience:
                loss = self._step()
                progress.step += 1
                progress.epoch_loss += loss
                bar.set_postfix(epoch=len(progress.history) + 1, loss=f"{loss:.3f}", refresh=False)
                bar.update()
                epoch_ended = progress.step % self.steps_per_epoch == 0
                if epoch_ended:
                    bar.clear()
                    self._end_epoch()
                if epoch_ended or progress.step % settings.checkpoint_steps == 0:
                    self._save()
        self._set_weights(self.best)
        self.accelerator.unwrap_model(self.prepared, keep_fp32_wrapper=False).eval()
        return progress

    def _share(self) -> list[tuple[int, int]]:
        """A seed and an index for each of this process's documents. An epoch's last step wraps round, to stay full."""
        epoch, position = divmod(self.progress.step, self.steps_per_epoch)
        count, seed = len(self.data.train), self.run["seed"]
        order = random.Random(f"{seed}/{epoch}").sample(range(count), count)
        slots = range(self.accelerator.process_index, self.step_size, self.accelerator.num_processes)
        seeds = (random.Random(f"{seed}/{self.progress.step}/{slot}").getrandbits(32) for slot in slots)
        documents = (order[(position * self.step_size + slot) % count] for slot in slots)
        return list(zip(seeds, documents, strict=True))

    def _step(self) -> float:
        """Each document counts alike and has its own seed, so the number of processes changes only the rounding."""
        accelerator, step = self.accelerator, self.progress.step
        loss = torch.zeros((), device=accelerator.device)
        for seed, index in self._share():
            torch.manual_seed(seed)
            batch = self.data.batch([self.data.varied(index, random.Random(seed))], accelerator.device)
            part = self.prepared(**batch).loss / self.settings.documents_per_step
            accelerator.backward(part)
            loss += part.detach()
        accelerator.clip_grad_norm_(self.weights.values(), self.settings.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        move_to(self.schedule, step + 1)
        # The span grows with the run, so that the starting weights soon leave the average.
        span = max(1.0, min(self.settings.average * self.steps_per_epoch, step / 4))
        for name, average in self.average.items():
            average.lerp_(self.weights[name].detach(), 1 / span)
        mean = accelerator.reduce(loss, "mean").item()
        if not math.isfinite(mean):
            raise UserError(f"the loss is {mean} at step {step + 1}; lower the recipe's learning_rate")
        return mean

    @torch.no_grad()
    def _set_weights(self, tensors: Tensors) -> None:
        for name, weight in self.weights.items():
            weight.copy_(tensors[name])

    @torch.no_grad()
    def _score(self, weights: Tensors) -> dict[str, Any]:
        accelerator, current = self.accelerator, _copy(self.weights)
        self._set_weights(weights)
        self.model.eval()
        pairs: list[tuple[int, int]] = []
        for document in self.data.held_out[accelerator.process_index :: accelerator.num_processes]:
            batch = self.data.batch([document], accelerator.device)
            gold = batch.pop("labels").tolist()
            pairs += zip(self.model(**batch).predictions[0], gold, strict=True)
        self._set_weights(current)
        self.model.train()
        roles, pairs = self.model.config.roles, gather_object(pairs)
        return score([roles[predicted] for predicted, _ in pairs], [roles[gold] for _, gold in pairs])

    def _candidate(self) -> Tensors:
        """The weights as they would be kept."""
        weights, settings = _copy(self.average or self.weights), self.settings
        others = {name: f"conventions.{name}." for name in self.model.conventions}
        for name in weights if others else ():
            if name.startswith(("role_classifier.", "role_crf.")):
                weights[name].lerp_(
                    torch.stack([weights[head + name] for head in others.values()]).mean(0), settings.blend
                )
        for convention, head in (others | {DEFAULT_CONVENTION: ""}).items():
            bias = weights[f"{head}role_classifier.bias"]
            bias += settings.rare_role_bonus * self.data.rarities(len(bias), convention).to(bias.device)
        return weights

    def _end_epoch(self) -> None:
        progress, candidate = self.progress, self._candidate()
        entry = {"epoch": len(progress.history) + 1, "loss": progress.epoch_loss / self.steps_per_epoch}
        scores = self._score(candidate) if self.data.held_out else None
        if scores:
            entry |= {name: scores[name] for name in ("micro_f1", "weighted_f1", "macro_f1")}
        progress.history.append(entry)
        progress.epoch_loss = 0.0
        # A tie goes to the later epoch, so that a small held-out set does not stop a model that is still learning.
        if not scores or not progress.best_scores or scores["weighted_f1"] >= progress.best_scores["weighted_f1"]:
            self.best, progress.best_epoch, progress.best_scores = candidate, len(progress.history), scores
        if self.accelerator.is_main_process:
            figures = (f"held-out {k[:-3]} F1 {100 * v:.2f}" for k, v in entry.items() if k.endswith("_f1"))
            logger.info("epoch %d: %s", entry["epoch"], ", ".join([f"loss {entry['loss']:.4f}", *figures]))

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            scaler, moments = self.accelerator.scaler, self.optimizer.state
            self.progress.loss_scaler = scaler.state_dict() if scaler else None
            tensors = {"weights": self.weights, "average": self.average, "best": self.best}
            for moment in _MOMENTS:
                tensors[moment] = {name: moments[p][moment] for name, p in self.weights.items() if p in moments}
            TrainingState(self.run, self.progress, tensors).save(self.state_path)
        self.accelerator.wait_for_everyone()
