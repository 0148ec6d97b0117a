import math

import pytest
import torch

from gnnrr.training.recipe import TrainingSettings
from gnnrr.training.schedules import make_schedule, move_to


@pytest.mark.parametrize("warmup", [0, 0.1, 0.45])
@pytest.mark.parametrize("schedule", ["cosine", "exponential"])
def test_each_steps_rate_is_the_formulas(schedule, warmup):
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.1)
    rates = make_schedule(optimizer, TrainingSettings(epochs=4, schedule=schedule, warmup=warmup), 10)
    warm = int(40 * warmup)
    for step in range(40):
        move_to(rates, step)
        after = (
            0.9 ** (step // 10)
            if schedule == "exponential"
            else math.cos(math.pi * (step - warm) / (80 - 2 * warm)) ** 2
        )
        assert optimizer.param_groups[0]["lr"] == pytest.approx(0.1 * ((step + 1) / warm if step < warm else after))
