"""The panels that pictures are stacked from. All but `curves` have the step, from 1, along the bottom."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from prover.report.activity import Activity, Neuron, Table, near
from prover.results import Curves

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
INK, BLUE, RED, GREEN, GREY = "#222222", "#0072b2", "#d55e00", "#009e73", "#8a8a8a"
PALETTE = (BLUE, RED, GREEN, "#cc79a7", "#e69f00", "#56b4e9", INK)
FEW = 12  # this many rows can each have a label
SPARSE = 48  # this many steps can each have a dot


@dataclass(frozen=True)
class Panel:
    """`draw` fills axes that are `height` inches high."""

    height: float
    draw: Callable[[Any], None]


def _height(rows: int) -> float:
    return min(0.25 + 0.17 * rows, 2.2) if rows <= FEW else min(1.2 + 0.02 * rows, 2.6)


def _binary(values: Table) -> bool:
    return bool(np.isin(values, (0, 1)).all())


def _ticks(
    axes: Any, spikes: Table, colour: str, top: float = 0, half: float = 0.36, crowded: bool = False, **more: Any
) -> None:
    steps, rows = np.nonzero(spikes)
    width = float(np.clip(300 / len(spikes), 0.6, 10 if crowded and len(spikes) <= FEW else 4))
    y = rows + top
    if len(spikes) <= SPARSE and not crowded:
        quiet = np.nonzero(spikes == 0)
        axes.plot(quiet[0] + 1, quiet[1] + top, ".", color=colour, ms=3, alpha=0.6)
    axes.vlines(steps + 1, y - half, y + half, colour, lw=width, rasterized=len(steps) > 5000, **more)


def _rows(axes: Any, labels: Sequence[str]) -> None:
    axes.set_ylim(len(labels) - 0.5, -0.5)
    shown = range(0, len(labels), 1 if len(labels) <= FEW else -(-len(labels) // 6))
    axes.set_yticks(shown, [labels[i] for i in shown])


def _legend(axes: Any) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.005, 1), frameon=False, borderaxespad=0)


def _lines(axes: Any, values: Table, label: str, colour: str, style: str = "o-", **more: Any) -> None:
    size = more.pop("ms", 4) if len(values) <= SPARSE else more.pop("ms", 0) * 0
    axes.plot(np.arange(1, len(values) + 1), values, style, color=colour, label=label, ms=size, lw=1.2, **more)


def signal(title: str, letter: str, values: Table, flipped: Table | None = None) -> Panel:
    """Rows of numbers: a raster if they are bits, a line each if they are few, else shades."""
    labels = [f"{letter}{i}" for i in range(values.shape[1])]
    lines = not _binary(values) and len(labels) <= len(PALETTE)

    def draw(axes: Any) -> None:
        axes.set_ylabel(title)
        if lines:
            for label, column, colour in zip(labels, values.T, PALETTE, strict=False):
                _lines(axes, column, label, colour)
            axes.update_datalim([(1, 0)])
            axes.margins(y=0.15)
            _legend(axes)
            return
        if _binary(values):
            _ticks(axes, values, INK, crowded=len(labels) > FEW)
        else:
            extent = (0.5, len(values) + 0.5, len(labels) - 0.5, -0.5)
            shades = axes.imshow(values.T, aspect="auto", extent=extent, interpolation="nearest")
            axes.figure.colorbar(shades, cax=axes.inset_axes((1.01, 0, 0.015, 1)))
        if flipped is not None and flipped.any():
            steps, rows = np.nonzero(flipped)
            axes.plot(steps + 1, rows, "o", color=RED, mfc="none", mew=1.5, ms=10, label="flipped", clip_on=False)
            _legend(axes)
        _rows(axes, labels)

    return Panel(max(1.1, 0.2 * len(labels)) if lines else _height(len(labels)), draw)


def hidden(activity: Activity, layers: Sequence[int]) -> Panel:
    """The spikes of these layers, one below the other. They are numbered as `--layer` counts them."""
    widths = [len(activity.network.layers[k]) for k in layers]
    tops = np.cumsum([0, *widths])

    def draw(axes: Any) -> None:
        for number, k in enumerate(layers):
            if number % 2:
                axes.axhspan(tops[number] - 0.5, tops[number + 1] - 0.5, color="#f0f0f0", lw=0, zorder=0)
            _ticks(axes, activity.outputs[k], BLUE, tops[number], max(0.36, tops[-1] / 250), tops[-1] > FEW)
        if len(layers) == 1 or tops[-1] <= FEW:
            prefix = "layer {}, " * (len(layers) > 1)
            _rows(axes, [f"{prefix.format(number)}n{i}" for number, n in enumerate(widths) for i in range(n)])
        else:
            _rows(axes, [""] * tops[-1])
            middles: dict[float, str] = {}
            for number, n in enumerate(widths):
                if tops[number] + n / 2 - max(middles, default=-np.inf) >= tops[-1] / FEW:
                    middles[tops[number] + n / 2 - 0.5] = f"layer {number}"
            axes.set_yticks(list(middles), list(middles.values()))
        axes.set_ylabel("hidden")

    return Panel(_height(tops[-1]), draw)


def compared(title: str, letter: str, expected: Table, got: Table, words: Sequence[str]) -> list[Panel]:
    """What should have come out against what did. Channels that differ are shown first if not all fit."""
    n = min(len(expected), len(got))
    differs = (expected[:n] != got[:n]).any(axis=0)
    bits = _binary(expected) and _binary(got)
    channels = sorted(np.argsort(~differs, kind="stable")[: FEW if bits else 3])

    def raster(axes: Any) -> None:
        for i in range(1, len(channels)):
            axes.axhline(i - 0.5, color="#e4e4e4", lw=0.6)
        _ticks(axes, expected[:, channels], GREEN, -0.21, 0.19, label=words[0])
        _ticks(axes, got[:, channels], RED, 0.21, 0.19, label=words[1])
        _rows(axes, [f"{letter}{i}" for i in channels])
        axes.set_ylabel(title)
        _legend(axes)

    def one(i: int) -> Panel:
        def draw(axes: Any) -> None:
            _lines(axes, expected[:, i], words[0], GREEN, "o-", mfc="none", ms=8)
            _lines(axes, got[:, i], words[1], RED, "o--")
            axes.set_ylabel(f"{title} {letter}{i}")
            axes.margins(y=0.15)
            _legend(axes)

        return Panel(1.1, draw)

    return [Panel(0.4 + 0.24 * len(channels), raster)] if bits else [one(i) for i in channels]


def potential(activity: Activity, neuron: Neuron, label: str, legend: bool) -> Panel:
    """The value held against the threshold at each step, with the spikes on it."""
    k, i = neuron
    v, fired = activity.potential(neuron), np.flatnonzero(activity.outputs[k][:, i])

    def draw(axes: Any) -> None:
        axes.axhline(near(activity.network.layers[k].at("theta", i)), color=INK, lw=0.9, ls="--", label="threshold")
        _lines(axes, v, "potential", BLUE)
        size = 8 if len(v) <= SPARSE else 3
        axes.plot(fired + 1, v[fired], "^", color=INK, mfc="none", ms=size, mew=0.8, label="spike")
        axes.set_ylabel(label)
        axes.update_datalim([(1, 0)])
        axes.margins(y=0.18)
        axes.yaxis.set_major_locator(MaxNLocator(3))
        if legend:
            _legend(axes)

    return Panel(1.1 if legend else 0.8, draw)


def curves(points: Curves) -> Panel:
    def draw(axes: Any) -> None:
        lines = []
        for number, series in enumerate(points.series.values()):
            x, y = [near(p[0]) for p in series], [near(p[1]) for p in series]
            style = ("o" if len(x) <= 24 else "") + ("-", "--", "-.", ":")[number % 4]
            lines += axes.plot(x, y, style, color=PALETTE[number % len(PALETTE)], lw=1.6, ms=4)
        if points.log_y:
            axes.set_yscale("log")
            # The usual labels of a logarithmic axis are mathtext, which is switched off.
            axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}"))
            axes.yaxis.set_minor_formatter(NullFormatter())
        if all(float(p[0]).is_integer() for series in points.series.values() for p in series):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel=points.x_label, ylabel=points.y_label)
        axes.grid(color="#e8e8e8")
        axes.legend(lines, list(points.series), framealpha=0.85, edgecolor="none")

    return Panel(2.7, draw)
