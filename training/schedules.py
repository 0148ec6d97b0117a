"""Learning-rate schedules, from the libraries."""

import warnings

from torch.optim.lr_scheduler import LRScheduler


def move_to(schedule: LRScheduler, step: int) -> None:
    """Bring a new schedule to where it stood after `step` steps, so that no state need store it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Detected call of `lr_scheduler.step")
        for _ in range(step):
            schedule.step()
