"""Figures 1 and 2 of the nonlinear paper: RNNs trained with PyTorch, beside what is certified."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from prover.analysis.approximation import at_width
from prover.analysis.enclosures import ball, below
from prover.analysis.functionals import parity_floor
from prover.analysis.kernels import KERNELS
from prover.figures.sheet import Line, Panel, Sheet, counter

# The paper gives the length and the amplitude, but no time step.
LENGTH, DT, AMPLITUDE = 64, 0.1, 0.1
TEST_INPUTS = 512
WIDEST_CERTIFIED = 64
SIGMA = {"linear": lambda z: z, "tanh": torch.tanh, "hardtanh": torch.nn.functional.hardtanh}
STYLES = {"linear": "o-", "tanh": "s--", "hardtanh": "^:"}
RELATIVE = "mean error, relative to output 0"


@dataclass(frozen=True)
class Size:
    widths: tuple[int, ...]
    updates: int
    runs: int
    batch: int
    rate: float
    annealed: bool


DEFAULT = Size((2, 4, 8, 16, 32, 64), updates=500, runs=3, batch=32, rate=0.03, annealed=True)
FULL = Size((2, 4, 8, 16, 32, 64, 128), updates=40_000, runs=10, batch=128, rate=0.01, annealed=False)


def convolution(name: str) -> Any:
    """The matrix that takes an input, constant on each step, to the integral (8) at the end of each step."""
    cells = torch.tensor([DT * float(KERNELS[name].at(ball(2 * k + 1) * DT / 2)) for k in range(LENGTH)])
    steps = torch.arange(LENGTH)
    return cells[steps[None, :] - steps[:, None]].triu()


def outputs(c: Any, W: Any, U: Any, activation: str, x: Any) -> Any:
    """Euler steps of (5) for a stack of networks. x and the result are indexed by network, sample and step."""
    h, states = torch.zeros(*x.shape[:2], W.shape[-1]), []
    for drive in (x[..., None] * U[:, None, None, :]).unbind(2):
        h = h.add(SIGMA[activation](drive.baddbmm(h, W.mT)), alpha=DT)
        states.append(h)
    return torch.einsum("nstm,nm->nst", torch.stack(states, dim=2), c)


def _inputs(networks: int, samples: int) -> Any:
    return AMPLITUDE * (2 * torch.rand(networks, samples, LENGTH) - 1)


def _orthogonal(networks: int, rows: int, columns: int) -> Any:
    return torch.stack([torch.nn.init.orthogonal_(torch.empty(rows, columns)) for _ in range(networks)])


def trained_errors(
    kernels: Any, power: int, activation: str, m: int, size: Size, seed: int, after_update: Callable[[], None]
) -> list[float]:
    """Train a network for each of a stack of convolutions of x^power, independently but in one pass.

    Gives the paper's estimate (17) of each error, divided by that of the network whose output is 0.
    """
    torch.manual_seed(seed)
    n = len(kernels)
    # Shifted so that training starts from a stable network.
    c, W, U = torch.zeros(n, m), _orthogonal(n, m, m) - 1.2 * torch.eye(m), _orthogonal(n, 1, m)[:, 0]
    weights = [w.requires_grad_() for w in (c, W, U)]
    optimizer = torch.optim.Adam(weights, lr=size.rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, size.updates)
    for _ in range(size.updates):
        x = _inputs(n, size.batch)
        y = x**power @ kernels
        optimizer.zero_grad()
        ((outputs(c, W, U, activation, x) - y).square().sum((1, 2)) / y.square().sum((1, 2))).sum().backward()
        norms = torch.cat([w.grad.flatten(1) for w in weights], dim=1).norm(dim=1)
        for w in weights:
            w.grad.view(n, -1).div_(norms.clamp(min=1)[:, None])
        optimizer.step()
        if size.annealed:
            schedule.step()
        after_update()
    with torch.no_grad():
        # With each input comes its negative, so that the parity floor binds this sample too.
        x = _inputs(n, TEST_INPUTS // 2)
        x = torch.cat([x, -x], dim=1)
        y = x**power @ kernels
        error = (outputs(c, W, U, activation, x) - y).abs().mean(1).amax(1)
        errors: list[float] = (error / y.abs().mean(1).amax(1)).tolist()
    return errors


def _trained(power: int, seed: int, size: Size) -> dict[str, list[Line]]:
    """For each kernel, a line an activation."""
    advance = counter("training", len(SIGMA) * len(size.widths) * size.updates)
    kernels = torch.stack([convolution(name) for name in KERNELS]).repeat_interleave(size.runs, dim=0)
    lines: dict[str, list[Line]] = {name: [] for name in KERNELS}
    for activation, style in STYLES.items():
        by_width = [trained_errors(kernels, power, activation, m, size, seed, advance) for m in size.widths]
        by_network = list(zip(*by_width, strict=True))
        for k, name in enumerate(KERNELS):
            runs = by_network[k * size.runs : (k + 1) * size.runs]
            lines[name].append(Line.of_runs(f"trained, {activation}", size.widths, runs, style))
    return lines


def linear_targets(seed: int, size: Size) -> Sheet:
    widths = [m for m in size.widths if m <= WIDEST_CERTIFIED]
    trained, certified = [], []
    for name, lines in _trained(1, seed, size).items():
        title = f"{name.capitalize()} kernel"
        trained.append(Panel(f"{title}, trained", "width m", RELATIVE, lines, log_x=True, log_y=True))
        bounds = [float(at_width(KERNELS[name], m).error) for m in widths]
        line = Line("constructed, tanh: certified", widths, bounds, style="kD-")
        y_label = "worst error on inputs within 1, at most"
        certified.append(Panel(f"{title}, constructed", "width m", y_label, [line], log_x=True, log_y=True))
    return Sheet(f"Linear targets\nmean and range of {size.runs} runs", [*trained, *certified], columns=2)


def squared_targets(seed: int, size: Size) -> Sheet:
    panels = []
    for name, lines in _trained(2, seed, size).items():
        # An odd network's errors at x and -x add up to at least those of the output 0, whatever the inputs.
        label = f"parity floor; worst case at least {below(parity_floor(KERNELS[name]))}"
        lines.append(Line(label, size.widths, [1] * len(size.widths), style="k-."))
        panels.append(Panel(f"{name.capitalize()} kernel", "width m", RELATIVE, lines, log_x=True, y_limits=(0, 1.5)))
    return Sheet(f"Targets of the squared input\nmean and range of {size.runs} runs", panels)
