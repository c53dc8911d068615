"""Whole commands, start-up included, on inputs from fresh seeds; the better of two runs."""

import random
import tempfile
from fractions import Fraction
from pathlib import Path

import prover
from benchmarks.harness import PROVER, Row, call, command
from prover.formats import trains

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def _inputs(folder: Path, size: str, width: int, steps: int, states: int) -> None:
    """A leaky recurrent network with a train and its recording, and a state machine."""

    def weights(height, columns):
        return [[Fraction(random.randint(-90, 127), 256) for _ in range(columns)] for _ in range(height)]

    hidden = prover.Layer(weights(width, 4), Fraction(8, width) * prover.matrix(weights(width, width)), beta="7/8")
    network = prover.Network(4, [hidden, prover.Layer(weights(3, width), beta="1/2")])
    x = [[int(random.random() < 0.3) for _ in range(4)] for _ in range(steps)]
    prover.save(network, folder / f"{size}.json")
    trains.save(x, folder / f"{size}.csv")
    trains.save(prover.exact_outputs(network, x), folder / f"{size}-recording.csv")
    lines = [
        f"{a:03b} q{q} q{random.randrange(states)} {random.getrandbits(2):02b}" for q in range(states) for a in range(8)
    ]
    (folder / f"{size}.kiss2").write_text("\n".join([".i 3", ".o 2", *lines]))


def rows():
    seed = random.randrange(10**6)
    fixed = [
        ("--help", "0.3 s"),
        ("run detector.json input.csv", "0.3 s"),
        ("check extraction T=64 t0=49", ""),
        (f"check binary-causal n=3 m=3 T=32 seed={seed}", "3 s, 500 MB"),
        ("check binary-causal n=3 m=3 T=32", "10 s"),
        (f"check binary-causal n=3 m=3 T=32 seed={seed} --certificate proof.json", ""),
        ("recheck proof.json", ""),
        ("build binary-causal n=3 m=3 T=32 -o built.json", ""),
        ("check linear-universality kernel=airy eps=1e-6", "3 s"),
        ("fuzz --examples 100", ""),
        ("fuzz --examples 1000", ""),
    ]
    sized = [
        "run SIZE.json SIZE.csv",
        "convert SIZE.json -o SIZE.nir --round",
        "explain SIZE.json SIZE.csv SIZE-recording.csv",
        "floats SIZE.json SIZE.csv --dtype float32",
        "robust SIZE.json SIZE.csv --flips 1",
        "holds SIZE.json count(y0)<=4 --steps 5",
        "compile SIZE.kiss2 -o SIZE-compiled.json",
        "equiv SIZE-compiled.json SIZE.kiss2",
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for example in ("detector.json", "input.csv"):
            (folder / example).write_bytes((EXAMPLES / example).read_bytes())
        _inputs(folder, "small", 16, 50, 20)
        _inputs(folder, "large", 160, 500, 200)
        lines = fixed + [(line.replace("SIZE", size), "") for line in sized for size in ("small", "large")]
        for line, target in lines:
            runs = [command(*PROVER, *line.split(), codes=(0, 1, 3), cwd=folder) for _ in range(2)]
            shown = line.replace(str(seed), "S") + " (undecided)" * runs[1].value.startswith("undecided")
            yield Row(f"`{shown}`", min(runs, key=lambda run: run.seconds), target=target)
        for size in ("small", "large"):
            network, x = prover.load(folder / f"{size}.json"), trains.load(folder / f"{size}.csv")
            calls = {
                "load": lambda size=size: prover.load(folder / f"{size}.json"),
                "save": lambda network=network: prover.save(network, folder / "saved.json"),
                "run": lambda network=network, x=x: prover.run(network, x),
                "floats": lambda network=network, x=x: prover.floats(network, x, dtype="float32"),
                "robust": lambda network=network, x=x: prover.robust(network, x, flips=1),
                "compile": lambda size=size: prover.compile(prover.load(folder / f"{size}.kiss2")),
            }
            for verb, work in calls.items():
                yield Row(f"`prover.{verb}`, {size}, warm", call(work, 2))
        yield Row("`check --all`", command(*PROVER, "check", "--all"), target="30 s")
        yield Row("`report -o report`", command(*PROVER, "report", "-o", "report", cwd=folder), target="45 s")
