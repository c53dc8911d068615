"""What every benchmark shares: how a call or a command is measured, and the row that reports it."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import psutil

PROVER = (sys.executable, "-m", "prover")


@dataclass(frozen=True)
class Timing:
    """Wall time, peak resident memory, and what the work returned. `mark` flags a figure that was not run out."""

    seconds: float
    megabytes: float
    value: Any = None
    mark: str = ""  # "extrapolated" or "timed out"


@dataclass(frozen=True)
class Row:
    work: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    target: str = ""

    def __str__(self) -> str:
        peer = ratio = ""
        if self.peer:
            peer = f"{self.peer_name}: {_shown(self.peer)}"
            ratio = f"{'over ' * (self.peer.mark == 'timed out')}{_round(self.peer.seconds / self.ours.seconds)}"
        return f"| {self.work} | {_shown(self.ours)} | {peer} | {ratio} | {self.target} |"


HEADER = "| Work | Ours | Peer | Peer / ours | Target |\n|---|---|---|---|---|"


def _round(x: float) -> str:
    return f"{x:,.0f}" if x >= 100 else f"{x:.3g}"


def _shown(timing: Timing) -> str:
    seconds = f"{_round(1000 * timing.seconds)} ms" if timing.seconds < 1 else f"{_round(timing.seconds)} s"
    return f"{seconds}, {timing.megabytes:,.0f} MB" + f" ({timing.mark})" * bool(timing.mark)


def call(work: Callable[[], Any], repeats: int = 1) -> Timing:
    """The best of `repeats` calls. Memory is the growth of this process at its highest sample."""
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.02):
            samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=sample, daemon=True)
    watcher.start()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
    done.set()
    watcher.join()
    return Timing(min(times), (max(*samples, process.memory_info().rss) - samples[0]) / 2**20, value)


def command(*words: object, codes: tuple[int, ...] = (0,), timeout: float = 300, cwd: Any = None) -> Timing:
    """One run of a program, start-up included. Its value is the standard output."""
    with tempfile.TemporaryFile("w+") as out, tempfile.NamedTemporaryFile("r") as usage:
        # GNU time measures from a fresh process; a child's own figure would start at this one's size.
        timed = ["time", "-q", "-f", "%M", "-o", usage.name, "timeout", str(timeout), *map(str, words)]
        start = time.perf_counter()
        done = subprocess.run(timed, stdout=out, stderr=subprocess.PIPE, text=True, cwd=cwd)
        seconds, megabytes = time.perf_counter() - start, int(usage.read()) / 1024
        if done.returncode == 124:
            return Timing(timeout, megabytes, mark="timed out")
        if done.returncode not in codes:
            raise RuntimeError(f"{words} exited with {done.returncode}: {done.stderr}")
        out.seek(0)
        return Timing(seconds, megabytes, out.read())


def agree(holds: bool, work: str) -> None:
    if not holds:
        raise RuntimeError(f"the answers differ: {work}")
