"""A figure as numbers, and the two files made of them: the picture and its CSV."""

import csv
import io
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from prover import budget
from prover.formats.files import write_text, writing

# A panel with more lines than this names only those with a style of their own.
MOST_NAMED = 8


@dataclass(frozen=True)
class Line:
    """`low` and `high` are the range over several runs. `style` is a Matplotlib format, such as "k--"."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    style: str = "-"

    @staticmethod
    def of_runs(label: str, x: Sequence[float], runs: Iterable[Sequence[float]], style: str = "-") -> "Line":
        """The mean of the runs, with their range.

        >>> Line.of_runs("loss", [1], [[2], [4]])
        Line(label='loss', x=[1], y=[3.0], low=[2], high=[4], style='-')
        """
        at = list(zip(*runs, strict=True))
        return Line(label, x, [fmean(a) for a in at], [min(a) for a in at], [max(a) for a in at], style)


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    log_x: bool = False
    log_y: bool = False
    y_limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Sheet:
    title: str
    panels: Sequence[Panel]
    columns: int = 3


def counter(label: str, total: int) -> Callable[[], None]:
    """A function to call after each of `total` pieces of work, which moves the progress bar."""
    done = itertools.count(1)
    return lambda: budget.progress(label, next(done), total)


def _draw(axes: Any, panel: Panel) -> None:
    for line in panel.lines:
        named = len(panel.lines) <= MOST_NAMED or line.style != "-"
        (drawn,) = axes.plot(line.x, line.y, line.style, label=line.label if named else None, fillstyle="none")
        if line.low:
            axes.fill_between(line.x, line.low, line.high, color=drawn.get_color(), alpha=0.15, linewidth=0)
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.log_x:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
    if panel.log_y:
        axes.set_yscale("log")
    if panel.y_limits:
        axes.set_ylim(panel.y_limits)
    axes.grid(alpha=0.3)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False)


def save_picture(sheet: Sheet, path: Path) -> None:
    from matplotlib.figure import Figure

    columns = min(sheet.columns, len(sheet.panels))
    rows = -(-len(sheet.panels) // columns)
    figure = Figure(figsize=(1 + 5.5 * columns, 0.8 + 4.2 * rows), layout="constrained")
    figure.suptitle(sheet.title)
    for place, panel in enumerate(sheet.panels, 1):
        _draw(figure.add_subplot(rows, columns, place), panel)
    with writing(path) as scratch:
        figure.savefig(scratch, dpi=110)


def save_numbers(sheet: Sheet, path: Path) -> None:
    """A row a point."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["panel", "series", "x", "y", "low", "high"])
    for panel in sheet.panels:
        for line in panel.lines:
            for point in itertools.zip_longest(line.x, line.y, line.low, line.high):
                table.writerow([panel.title, line.label, *("" if q is None else f"{q:.9g}" for q in point)])
    write_text(path, text.getvalue())
