"""Figures 1 and 2 of the spiking paper: plain against recurrent networks, trained with SpikingJelly."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from spikingjelly.activation_based import functional, layer, neuron

from prover.figures.sheet import Line, Panel, Sheet, counter

LEARNING_RATE = 0.01


@dataclass(frozen=True)
class Size:
    epochs: int
    runs: int
    samples: int = 2048
    batch: int = 256  # the paper names none


DEFAULT = Size(epochs=200, runs=2)
FULL = Size(epochs=200, runs=5)


@dataclass(frozen=True)
class Shape:
    """`depth` hidden layers of one width. The paper gives parameter counts, which these shapes have."""

    recurrent: bool
    width: int
    depth: int


def _four(depth: int, plain: tuple[int, int], recurrent: tuple[int, int]) -> tuple[Shape, ...]:
    return (*(Shape(False, n, depth) for n in plain), *(Shape(True, n, depth) for n in recurrent))


# By the number of steps T, in the order that gives each curve the colour it has in the paper.
FIGURE_1 = {4: _four(3, (20, 10), (10, 5)), 8: _four(3, (30, 20), (20, 10))}
FIGURE_2 = dict.fromkeys((8, 16), _four(2, (50, 20), (20, 10)))


def model(shape: Shape) -> Any:
    """Two inputs, layers of SpikingJelly's default LIF neuron, and a linear readout; steps come first."""
    n, modules = shape.width, []
    for before, after in pairwise([2] + [n] * shape.depth):
        spiking = neuron.LIFNode()
        if shape.recurrent:
            spiking = layer.LinearRecurrentContainer(spiking, n, n, bias=False)
        modules += [torch.nn.Linear(before, after), layer.MultiStepContainer(spiking)]
    return torch.nn.Sequential(*modules, torch.nn.Linear(n, 1))


def parameter_count(shape: Shape) -> int:
    return sum(weights.numel() for weights in model(shape).parameters())


def alternate(x: Any) -> Any:
    """The target of Appendix E.4: the first input at odd steps and the second at even ones."""
    return torch.stack([row[:, t % 2, None] for t, row in enumerate(x)])


def running_sum(x: Any) -> Any:
    """The target of Section 4, as its words have it."""
    return alternate(x).cumsum(dim=0)


def learning_curve(
    shape: Shape, T: int, target: Callable[[Any], Any], size: Size, seed: int, after_epoch: Callable[[], None]
) -> list[float]:
    """The mean squared training error of each epoch. One seed gives every shape the same data."""
    torch.manual_seed(seed)
    x = 2 * torch.rand(T, size.samples, 2) - 1
    y, network, losses = target(x), model(shape), []
    optimizer = torch.optim.Adam(network.parameters(), lr=LEARNING_RATE, foreach=True)
    for _ in range(size.epochs):
        total = 0.0
        for chosen in torch.randperm(size.samples).split(size.batch):
            functional.reset_net(network)
            loss = torch.nn.functional.mse_loss(network(x[:, chosen]), y[:, chosen])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() * len(chosen)
        losses.append(total / size.samples)
        after_epoch()
    return losses


def _sheet(
    title: str, shapes: dict[int, tuple[Shape, ...]], target: Callable[[Any], Any], size: Size, seed: int
) -> Sheet:
    advance = counter("training", sum(map(len, shapes.values())) * size.runs * size.epochs)
    seeds = range(seed * size.runs, (seed + 1) * size.runs)

    def line(shape: Shape, T: int) -> Line:
        runs = [learning_curve(shape, T, target, size, s, advance) for s in seeds]
        kind = "recurrent" if shape.recurrent else "plain"
        label = f"{kind}, width {shape.width}: {parameter_count(shape)} parameters"
        return Line.of_runs(label, range(1, size.epochs + 1), runs)

    panels = [
        Panel(f"T = {T}", "epoch", "training loss (MSE)", [line(shape, T) for shape in shapes[T]]) for T in shapes
    ]
    return Sheet(f"{title}\nmean and range of {size.runs} runs", panels)


def running_sums(seed: int, size: Size) -> Sheet:
    return _sheet("Learning a running sum of alternate inputs", FIGURE_1, running_sum, size, seed)


def alternating_inputs(seed: int, size: Size) -> Sheet:
    return _sheet("Learning to pass on alternate inputs", FIGURE_2, alternate, size, seed)
