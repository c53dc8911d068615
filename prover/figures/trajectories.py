"""Figures 3 to 7 of the nonlinear paper: activations, trajectories and Lyapunov values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from prover.analysis.rnn import ACTIVATIONS
from prover.analysis.sketches import Point, lyapunov_value, sketch
from prover.budget import tracked
from prover.figures.sheet import Line, Panel, Sheet


@dataclass(frozen=True)
class Size:
    runs: int = 10
    steps: int = 200


# The paper gives no settings for these figures, so there is one size.
DEFAULT = FULL = Size()

UNTIL = 10
N_PAIR = np.array([[-2, -1], [-1, -2]])
D_PAIR = np.diag([1, 0.5])  # Figure 4
S_PAIR = np.array([[1, 0.6], [0.6, 0.5]])  # Figure 6
WIDTH = 16
ROUNDING = 1e-12


def activations(seed: int, size: Size) -> Sheet:
    zs = [k / 50 for k in range(-150, 151)]
    drive = np.random.default_rng(seed).uniform(1, 3, 2).tolist()
    styles = {"linear": "-", "tanh": "--", "hardtanh": ":"}
    shapes = [Line(name, zs, [float(ACTIVATIONS[name](z)) for z in zs], style=styles[name]) for name in styles]
    speeds = []
    for name in styles:
        points = sketch((D_PAIR @ N_PAIR).tolist(), drive, UNTIL, size.steps, name)
        speeds.append(Line(name, [p.t for p in points], [math.hypot(*p.v) for p in points], style=styles[name]))
    return Sheet(
        "Near 0 the activations agree, so the velocity ends up decaying at one rate",
        [
            Panel("Activations", "z", "sigma(z)", shapes),
            Panel("Velocity with the matrix of Figure 4", "t", "Euclidean norm of v", speeds, log_y=True),
        ],
    )


def _paths(runs: Sequence[list[Point]], letter: str, name: str) -> Panel:
    """Every run in the plane if there are two neurons, else each neuron of the first run over time."""
    paths = [list(zip(*(getattr(p, letter) for p in run), strict=True)) for run in runs]
    if len(paths[0]) == 2:
        lines = [Line(f"run {k}", x, y) for k, (x, y) in enumerate(paths, 1)]
        ends = Line(f"at t = {UNTIL}", [x[-1] for x, _ in paths], [y[-1] for _, y in paths], style="ko")
        return Panel(name, f"{letter}1", f"{letter}2", [*lines, ends])
    times = [p.t for p in runs[0]]
    lines = [Line(f"neuron {i}", times, path) for i, path in enumerate(paths[0], 1)]
    return Panel(f"{name} of each neuron in run 1", "t", letter, lines)


def values_panel(runs: Sequence[list[Point]], D: Sequence[float], printed: bool) -> Panel:
    lines = [
        Line(f"run {k}", [p.t for p in run], [lyapunov_value(D, p.v, printed) for p in run])
        for k, run in enumerate(runs, 1)
    ]
    rising = sum(any(b > a + ROUNDING for a, b in pairwise(line.y)) for line in lines)
    weights = "the printed 1/2^j" if printed else "weights 1/(2j)"
    return Panel(f"V with {weights}: rises in {rising} of {len(runs)} runs", "t", "V(v)", lines, log_y=True)


def _sheet(title: str, S: Any, N: Any, draw: np.random.Generator, size: Size) -> Sheet:
    """Runs of W = SN under random step inputs, with U the identity. V is made of the diagonal of S."""
    drives = draw.uniform(-2, 2, (size.runs, len(S))).tolist()
    runs = [sketch((S @ N).tolist(), drive, UNTIL, size.steps) for drive in tracked("runs", drives)]
    values = [values_panel(runs, np.diag(S).tolist(), printed) for printed in (False, True)]
    return Sheet(title, [_paths(runs, "h", "Hidden state"), _paths(runs, "v", "Velocity"), *values], columns=2)


def _positive_definite(draw: np.random.Generator) -> Any:
    A = draw.normal(size=(WIDTH, WIDTH))
    return A @ A.T / WIDTH + np.eye(WIDTH) / 4


def special_pair(seed: int, size: Size) -> Sheet:
    title = "Special Hurwitz W = diag(1, 0.5) [[-2, -1], [-1, -2]] and its Lyapunov function"
    return _sheet(title, D_PAIR, N_PAIR, np.random.default_rng(seed), size)


def special_random(seed: int, size: Size) -> Sheet:
    draw = np.random.default_rng(seed)
    title = f"A random special Hurwitz W = DN of width {WIDTH} and its Lyapunov function"
    return _sheet(title, np.diag(draw.uniform(0.5, 1.5, WIDTH)), -_positive_definite(draw), draw, size)


def general_pair(seed: int, size: Size) -> Sheet:
    title = "Hurwitz W = [[1, 0.6], [0.6, 0.5]] [[-2, -1], [-1, -2]] and its quasi-Lyapunov function"
    return _sheet(title, S_PAIR, N_PAIR, np.random.default_rng(seed), size)


def general_random(seed: int, size: Size) -> Sheet:
    draw = np.random.default_rng(seed)
    title = f"A random Hurwitz W = SN of width {WIDTH} and its quasi-Lyapunov function"
    return _sheet(title, _positive_definite(draw), -_positive_definite(draw), draw, size)
