"""Pictures of runs and of counterexamples. They illustrate; no verdict rests on them."""

import io
import random
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from prover.formats import trains
from prover.formats.files import PICTURES, check_output, writing
from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.network import Network
from prover.model.specs import Rows
from prover.report import panels
from prover.report.activity import Activity, Neuron, record, table
from prover.report.panels import Panel
from prover.report.terminal import value_text
from prover.results import Counterexample, Result

MOST_POTENTIALS = 4
SAMPLE_STEPS = 24
STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's words is a dollar sign
    "text.usetex": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "prover",
}


def plot_run(network: Network, rows: Any, path: str | PathLike[str]) -> None:
    """Draw the exact run on `rows`: the input, every spike, and the potentials of the busiest outputs."""
    with _page(path) as figure:
        x = trains.rows(rows, network.inputs)
        stack = _run(Counterexample(x, network=network), {})
        _stack(figure, f"Exact run of the {network.shape} network", stack, len(x), None)


def plot_result(result: Result, network: Network | None, path: str | PathLike[str], rows: Any = None) -> None:
    """Draw the counterexample, with its first difference marked. `rows` is the input that was asked about.

    A result without a counterexample gets the run on `rows`, or on an arbitrary input, and says so.
    """
    title, found = "\n".join([f"{result.verdict}: {result.statement}", *result.notes[:1]]), result.counterexample
    if rows is None:
        rows = result.details.get("input") or None
    x = None if rows is None or network is None else trains.rows(rows, network.inputs)
    if found is not None and (found.input or found.curves or network is None):
        plot_counterexample(found, path, title, network, x)
        return
    with _page(path) as figure:
        if network is None:
            _stack(figure, f"{title}\nThere is no counterexample to draw.", [], 0, None)
            return
        if x is None:
            draw = random.Random(0)
            x = tuple(tuple(draw.randrange(2) for _ in range(network.inputs)) for _ in range(SAMPLE_STEPS))
            title += "\nThere is no counterexample to draw. This is the run on an arbitrary input."
        step = result.details.get("step")
        mark = (step, "closest call") if type(step) is int and 1 <= step <= len(x) else None
        _stack(figure, title, _run(Counterexample(x, network=network), result.details), len(x), mark)


def plot_counterexample(
    found: Counterexample,
    path: str | PathLike[str],
    title: str = "",
    network: Network | None = None,
    original: Rows | None = None,
) -> None:
    """Draw a witness: its spike rows if it has any, else its curves, else its values as text."""
    with _page(path) as figure:
        if found.input:
            found, words = replace(found, network=found.network or network), ("expected", "got")
            if "dtype" in found.values:
                words = ("exact", found.values["dtype"])
            elif found.step and "neuron" in found.values:
                words = ("recorded", "nearest reading")
                title += "\nHidden spikes and the potential are drawn unshifted." * ("shift" in found.values)
            elif original and found.network and found.got and not found.expected:
                found, words = _against(found, found.network, original), ("unflipped", "flipped")
            mark = (found.step, "first difference") if found.step else None
            _stack(figure, title, _run(found, found.values, original, words), len(found.input), mark)
        elif found.curves:
            _stack(figure, title, [panels.curves(found.curves)], 0, None)
        else:
            _stack(figure, f"{title}\n{value_text(found.values)}", [], 0, None)


def _against(found: Counterexample, network: Network, original: Rows) -> Counterexample:
    """A run on a changed input, set against the run on the original one."""
    before = tuple(outputs(Circuit(network), original))
    step = next((t for t, (a, b) in enumerate(zip(before, found.got, strict=False), 1) if a != b), None)
    return found if step is None else replace(found, expected=before, step=step)


@contextmanager
def _page(path: str | PathLike[str]) -> Iterator[Figure]:
    check_output(Path(path), PICTURES)
    with rc_context(STYLE):
        figure = Figure(layout="constrained")
        yield figure
        ending = Path(path).suffix.lower()[1:]
        image = io.BytesIO()  # the PDF writer would hide a full disk behind an error of its own
        figure.savefig(image, format=ending, dpi=130, metadata={"Date": None} if ending == "svg" else None)
    with writing(Path(path)) as scratch:
        scratch.write_bytes(image.getvalue())


def _run(
    found: Counterexample, named: Mapping[str, Any], original: Rows | None = None, words: Sequence[str] = ()
) -> list[Panel]:
    """The panels of spike rows. `named` may single out a `neuron` of a spiking `layer`; `words` label the outputs."""
    x, network = table(found.input), found.network
    flipped = None if original is None or len(original) < len(x) else table(original)[: len(x)] != x
    stack = [panels.signal("input", "x", x, flipped)]
    activity = record(network, found.input) if network and network.inputs == x.shape[1] else None
    spiking = [k for k, layer in enumerate(network.layers) if layer.fires] if network and activity else []
    if activity and (inner := [k for k in spiking if k < len(activity.outputs) - 1]):
        stack.append(panels.hidden(activity, inner))
    expected, got = table(found.expected) if found.expected else None, table(found.got) if found.got else None
    wrong: list[int] = []
    if expected is not None and got is not None and expected.shape[1] == got.shape[1]:
        what = ("output", "y") if named.get("compared", "outputs") == "outputs" else ("spikes", "n")
        stack += panels.compared(*what, expected, got, words)
        if found.step and found.step <= min(len(expected), len(got)):
            wrong = list(np.flatnonzero(expected[found.step - 1] != got[found.step - 1]))
    elif activity or got is not None:
        stack.append(panels.signal("output", "y", activity.outputs[-1] if activity else table(found.got)))
    if activity and spiking:
        chosen = _telling(activity, spiking, named, wrong)
        for number, (k, i) in enumerate(chosen):
            label = f"v of y{i}" if k == len(activity.outputs) - 1 else f"v of n{i},\nlayer {spiking.index(k)}"
            stack.append(panels.potential(activity, (k, i), label, legend=number == 0))
    return stack


def _telling(activity: Activity, spiking: list[int], named: Mapping[str, Any], wrong: list[int]) -> list[Neuron]:
    """The neurons whose potentials say most: the one named, those that went wrong, or the busiest."""
    layer, neuron, last = named.get("layer", -1), named.get("neuron", -1), spiking[-1]
    if layer in range(len(spiking)) and neuron in range(activity.outputs[spiking[layer]].shape[1]):
        return [(spiking[layer], neuron)]
    counts = activity.outputs[last].sum(axis=0)
    if wrong and last == len(activity.outputs) - 1 and max(wrong) < len(counts):
        return [(last, i) for i in wrong[:MOST_POTENTIALS]]
    return [(last, i) for i in sorted(np.argsort(-counts, kind="stable")[: 1 if wrong else MOST_POTENTIALS])]


def _stack(figure: Figure, title: str, stack: Sequence[Panel], steps: int, mark: tuple[int, str] | None) -> None:
    width = 9.5 if steps > panels.SPARSE else 5.4 if 0 < steps <= 6 else 7
    lines = [
        line
        for part in title.splitlines()
        for line in textwrap.wrap(part, int(11.5 * width), max_lines=4, placeholder=" ...")
    ]
    figure.set_size_inches(width, 0.7 + 0.18 * len(lines) + sum(panel.height + 0.12 for panel in stack))
    if lines:
        figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=10)
    if not stack:
        return
    heights = [panel.height for panel in stack]
    column = figure.subplots(len(stack), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for panel, axes in zip(stack, column, strict=True):
        panel.draw(axes)
        if mark:
            half = max(min(0.3, steps / 20), steps / 300)
            axes.axvspan(mark[0] - half, mark[0] + half, color="#f0c419", alpha=0.35, lw=0, zorder=0.5)
    if steps:
        column[-1].set(xlabel="step", xlim=(0.5 - steps / 200, steps + 0.5 + steps / 200))
        column[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        column[-1].ticklabel_format(axis="x", style="plain")
        figure.align_ylabels(column)
    if mark:
        along = (mark[0] - 0.5) / steps
        side = "right" if along > 0.7 else "left" if along < 0.3 else "center"
        place = column[0].get_xaxis_transform()
        column[0].text(
            mark[0], 1.04, f"{mark[1]}: step {mark[0]}", transform=place, ha=side, va="bottom", weight="bold"
        )
