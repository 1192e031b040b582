"""The optimiser that both networks are trained with."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor, nn

_REPORTS = 20
_WARM_UP = 0.03


def fit(hidden: list[nn.Parameter], rest: list[nn.Parameter], loss: Callable[[float], Tensor], steps: int) -> None:
    """Minimise loss, which is told the progress from 0 to 1: by Muon for the hidden matrices, and AdamW for the rest."""
    optimisers = [
        torch.optim.Muon(hidden, lr=3e-3, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, lr=3e-3, weight_decay=0.01, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / steps / _WARM_UP, 1 - step / steps)) for optimiser in optimisers
    ]
    total, every = 0.0, max(steps // _REPORTS, 1)
    for step in range(steps):
        value = loss(step / steps)
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_(hidden + rest, 3)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        total += value.item()
        if (step + 1) % every == 0:
            logging.info("step %d of %d: loss %.4f", step + 1, steps, total / every)
            total = 0.0
