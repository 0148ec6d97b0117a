"""The one training loop, which runs every stage: steps, held-out scores, early stopping, and saving the state."""

import logging
import math
import random
from collections.abc import Collection, Sequence
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object, send_to_device
from tqdm.auto import tqdm

from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Scores
from gnnrr.network.network import TAGGER
from gnnrr.readers.errors import UserError
from gnnrr.training.data import TrainingData
from gnnrr.training.schedules import make_schedule, move_to
from gnnrr.training.stages import Stage
from gnnrr.training.state import Progress, Tensors, TrainingState

logger = logging.getLogger(__name__)

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def _copy(tensors: Tensors) -> Tensors:
    return {name: tensor.detach().clone() for name, tensor in tensors.items()}


def taught_heads(model: GnnrrModel, heads: Collection[str], document: DocumentFeatures) -> list[str]:
    return [name for name in heads if model.heads[name].target_in(document) is not None]


@torch.no_grad()
def head_examples(
    model: GnnrrModel,
    heads: Collection[str],
    documents: Sequence[DocumentFeatures],
    data: TrainingData,
    accelerator: Accelerator,
) -> dict[str, list[Example]]:
    """Run the heads on the documents that have their labels. Each process takes a share, and gets them all."""
    found = []
    for index in range(accelerator.process_index, len(documents), accelerator.num_processes):
        document = documents[index]
        if taught := [name for name in taught_heads(model, heads, document) if not model.heads[name].target_name]:
            (outputs,) = model.eval()(**data.batch(document, model.device), heads=taught).head_outputs
            found += [(index, name, output.cpu()) for name, output in outputs.items()]
    examples: dict[str, list[Example]] = {}
    for index, name, output in sorted(gather_object(found), key=lambda item: item[0]):
        examples.setdefault(name, []).append(Example(output, documents[index].targets[name], documents[index]))
    return {name: examples[name] for name in heads if name in examples}


def head_scores(model: GnnrrModel, examples: dict[str, list[Example]]) -> dict[str, Scores]:
    return {name: scores for name, each in examples.items() if (scores := model.heads[name].score(each))}


def main_score(scores: Scores) -> tuple[str, float]:
    return next(iter(scores.items()))


class Trainer:
    """Train `model` in place through one stage, from wherever `state` says that the stage stood."""

    def __init__(
        self,
        model: GnnrrModel,
        stage: Stage,
        data: TrainingData,
        accelerator: Accelerator,
        state: TrainingState,
        path: Path,
    ) -> None:
        self.model = model
        self.stage = stage
        self.settings = stage.settings
        self.data = data
        self.accelerator = accelerator
        self.state = state
        self.state_path = path
        self.progress = state.progress.setdefault(stage.name, Progress())
        self.weights: Tensors = {name: weight for name, weight in model.named_parameters() if stage.rate_of(name)}
        self.step_size = self.settings.documents_per_step * accelerator.num_processes
        self.steps_per_epoch = math.ceil(len(data.train) / self.step_size)
        saved = send_to_device(state.tensors.get(stage.name, {}), accelerator.device)
        self._set_weights(saved.get("weights", {}))
        self.average = _copy(self.weights) | saved.get("average", {}) if self.settings.average else {}
        self.best: Tensors = saved.get("best", {})
        self.moments = {moment: saved.get(moment, {}) for moment in _MOMENTS}

    def _training_mode(self) -> None:
        self.model.train()
        if TAGGER in self.stage.heads:
            self.model.heads[TAGGER].train()
        for name, parameter in self.model.named_parameters():
            parameter.requires_grad_(name in self.weights)

    def _prepare(self) -> None:
        self._training_mode()
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, weight in self.weights.items():
            decay = self.settings.weight_decay if weight.ndim > 1 else 0.0
            groups.setdefault((self.stage.rate_of(name), decay), []).append(weight)
        settings = [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]
        optimizer = torch.optim.AdamW(settings, fused=True)
        self.prepared, self.optimizer = self.accelerator.prepare(self.model, optimizer)
        for name in self.moments["step"].keys() & self.weights.keys():
            self.optimizer.state[self.weights[name]] = {moment: self.moments[moment][name] for moment in _MOMENTS}
        if self.accelerator.scaler and self.progress.loss_scaler:
            self.accelerator.scaler.load_state_dict(self.progress.loss_scaler)
        # Not prepared: Accelerate would step it once for each process.
        self.schedule = make_schedule(optimizer, self.settings, self.steps_per_epoch)
        move_to(self.schedule, self.progress.step)

    def _is_over(self) -> bool:
        epochs = len(self.progress.history)
        return epochs >= self.settings.epochs or epochs - self.progress.best_epoch >= self.settings.patience

    def fit(self) -> Progress:
        """Run to the last epoch or an early stop, and leave the best epoch's weights in the model."""
        if not self._is_over():
            if self.progress.step:
                logger.info("%s: resuming at step %d", self.stage.name, self.progress.step)
            self._prepare()
            self._run()
            self.accelerator.unwrap_model(self.prepared, keep_fp32_wrapper=False)
            self.prepared, self.optimizer = self.accelerator.free_memory(self.prepared, self.optimizer)
        self._set_weights(self.best)
        self.model.eval()
        return self.progress

    def _run(self) -> None:
        progress = self.progress
        total = self.settings.epochs * self.steps_per_epoch
        hidden = None if self.accelerator.is_main_process else True
        with tqdm(total=total, initial=progress.step, desc=self.stage.name, unit="step", disable=hidden) as bar:
            while not self._is_over():
                loss = self._step()
                progress.step += 1
                progress.epoch_loss += loss
                bar.set_postfix(epoch=len(progress.history) + 1, loss=f"{loss:.3f}", refresh=False)
                bar.update()
                has_epoch_ended = progress.step % self.steps_per_epoch == 0
                if has_epoch_ended:
                    bar.clear()
                    self._end_epoch()
                if has_epoch_ended or progress.step % self.settings.checkpoint_steps == 0:
                    self._save()

    def _share(self) -> list[tuple[int, int]]:
        """Return a seed and an index for each of this process's documents. An epoch's last step wraps round."""
        epoch, position = divmod(self.progress.step, self.steps_per_epoch)
        count = len(self.data.train)
        seed = f"{self.state.run['seed']}/{self.stage.name}"
        order = random.Random(f"{seed}/{epoch}").sample(range(count), count)
        slots = range(self.accelerator.process_index, self.step_size, self.accelerator.num_processes)
        seeds = (random.Random(f"{seed}/{self.progress.step}/{slot}").getrandbits(32) for slot in slots)
        documents = (order[(position * self.step_size + slot) % count] for slot in slots)
        return list(zip(seeds, documents, strict=True))

    def _step(self) -> float:
        """Each document counts alike and has its own seed, so the number of processes changes only the rounding."""
        accelerator = self.accelerator
        step = self.progress.step
        loss = torch.zeros((), device=accelerator.device)
        for seed, index in self._share():
            torch.manual_seed(seed)
            document = self.data.varied(index, random.Random(seed))
            if not taught_heads(self.model, self.stage.heads, document):  # cutting it lost all of this stage's labels
                document = self.data.train[index]
            heads = taught_heads(self.model, self.stage.heads, document)
            part = self.prepared(**self.data.batch(document, accelerator.device), heads=heads).loss
            accelerator.backward(part / self.settings.documents_per_step)
            loss += part.detach() / self.settings.documents_per_step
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
        for name in tensors.keys() & self.weights.keys():
            self.weights[name].copy_(tensors[name])

    def _score(self, weights: Tensors) -> dict[str, Scores]:
        current = _copy(self.weights)
        self._set_weights(weights)
        examples = head_examples(self.model, self.stage.heads, self.data.held_out, self.data, self.accelerator)
        scores = head_scores(self.model, examples)
        self._set_weights(current)
        self._training_mode()
        return scores

    def _end_epoch(self) -> None:
        """Keep the epoch if it is the best by the main score of the stage's first head."""
        progress = self.progress
        candidate = _copy(self.average or self.weights)
        scores = self._score(candidate)
        figures = {f"{name} {main_score(each)[0]}": main_score(each)[1] for name, each in scores.items()}
        loss = progress.epoch_loss / self.steps_per_epoch
        progress.history.append({"epoch": len(progress.history) + 1, "loss": loss, **figures})
        progress.epoch_loss = 0.0
        score = main_score(scores[self.stage.heads[0]])[1] if self.stage.heads[0] in scores else None
        # A tie goes to the later epoch, so that a small held-out set does not stop a model that is still learning.
        if score is None or progress.best_score is None or score >= progress.best_score:
            self.best = candidate
            progress.best_epoch = len(progress.history)
            progress.best_score = score
        if self.accelerator.is_main_process:
            held_out = "".join(f", held-out {name} {100 * value:.2f}" for name, value in figures.items())
            logger.info("%s, epoch %d: loss %.4f%s", self.stage.name, len(progress.history), loss, held_out)

    def _save(self) -> None:
        tensors = {"best": self.best}
        if not self._is_over():
            moments = self.optimizer.state
            tensors |= {"weights": self.weights, "average": self.average}
            for moment in _MOMENTS:
                tensors[moment] = {
                    name: moments[weight][moment] for name, weight in self.weights.items() if weight in moments
                }
        scaler = self.accelerator.scaler
        self.progress.loss_scaler = scaler.state_dict() if scaler else None
        self.state.tensors[self.stage.name] = tensors
        if self.accelerator.is_main_process:
            self.state.save(self.state_path)
        self.accelerator.wait_for_everyone()
