"""Learning-rate schedules, which are torch's."""

import warnings

from torch.optim import Optimizer
from torch.optim.lr_scheduler import CosineAnnealingLR, LinearLR, LRScheduler, MultiStepLR, SequentialLR

from gnnrr.training.recipe import TrainingSettings


def make_schedule(optimizer: Optimizer, settings: TrainingSettings, steps_per_epoch: int) -> LRScheduler:
    """A linear warm-up, and then a cosine or a decay at the end of each epoch. It moves on at every step."""
    total = settings.epochs * steps_per_epoch
    warmup = int(settings.warmup * total)
    main: LRScheduler
    if settings.schedule == "cosine":
        main = CosineAnnealingLR(optimizer, total - warmup)
    else:
        ends = range(steps_per_epoch, total, steps_per_epoch)
        main = MultiStepLR(optimizer, [max(end - warmup, 0) for end in ends], settings.decay)
    if not warmup:
        return main
    return SequentialLR(optimizer, [LinearLR(optimizer, 1 / warmup, total_iters=max(warmup - 1, 1)), main], [warmup])


def move_to(schedule: LRScheduler, step: int) -> None:
    """Bring a schedule on to where it stands after `step` steps, so that no stored state need hold it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Detected call of `lr_scheduler.step")
        while schedule.last_epoch < step:
            schedule.step()
