"""Damaged and oversized input gets one clear line or a result, and loses no file.

`python tests/test_bad_input.py 5000` tries that many mutations of each sample.
"""

import io
import random
import re
import resource
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest

import prover
from prover import InputError
from prover.formats import trains
from prover.formats.files import write_text, writing
from prover.report.terminal import as_text, spike_rows
from prover.results import Counterexample

ROOT = Path(__file__).resolve().parents[1]
DETECTOR = ROOT / "examples/detector.json"
TOKEN = re.compile(rb'"[^"\n]*"|[\w.]+|\s+|.', re.DOTALL)
ODD = [
    *b'0 1 2 -1 - * 0.5 1/0 1/3 1e400 1e9999 1e99999 999999999 NaN null true [] {} [[]] "" "x" "-1" " , ; #'.split(),
    *b".i .r t x0 y0 x9 prev0 prev( count( ( ) [ ] { } -> -- = < / \\ not lambda subgraph".split(),
    *b"__start0 __import__('os') '\\d' 1if 0x1f 1_0".split(),
    *(b"", b"\n", b"\r", b"\t", b"\0", b"\xff", b"9" * 5000, b"\x1b[2J", b'"a\nb"'),
    *(text.encode() for text in ("\u00b2", "\u0661", "\u2028")),
]


def mutated(data, draw):
    tokens = TOKEN.findall(data)
    for _ in range(draw.choice([1, 1, 1, 2, 4])):
        i, j = draw.randrange(len(tokens)), draw.randrange(len(tokens))
        words = [k for k, token in enumerate(tokens) if re.match(rb'["\w]', token)] or [i]
        match draw.randrange(8):
            case 0:
                tokens.insert(i, draw.choice(ODD))
            case 1:
                tokens[i:j] = tokens[i:j] * draw.choice([0, 2]) or [b""]
            case 2:
                tokens[i] = draw.choice(ODD)
            case 3 | 4:
                tokens[draw.choice(words)] = tokens[draw.choice(words)]
            case _:
                tokens[draw.choice(words)] = draw.choice(ODD)
    return b"".join(tokens)


def spec(path):
    loaded = prover.load(path)
    machine = getattr(loaded, "machine", loaded)
    silent = prover.Network(machine.inputs, [prover.Layer([{}] * machine.outputs)])
    return as_text(prover.equiv(silent, loaded, steps=1, timeout=1))


def network(path):
    loaded = prover.load(path)
    prover.save(loaded, copy := path.with_name("copy.json"))
    assert prover.load(copy) == loaded


def train(path):
    rows = trains.rows(trains.load(path, 2))
    assert {len(row) for row in rows} == {2}


def holds(path):
    return as_text(prover.holds(prover.load(DETECTOR), path.read_text(errors="replace"), steps=2, timeout=1))


def parameters(path):
    T, _, t0 = path.read_text(errors="replace").partition(" ")
    return as_text(prover.check("extraction", T=T, t0=t0, timeout=0.5))


def recheck(path):
    return as_text(prover.recheck(path, timeout=1))


def npy():
    np.save(file := io.BytesIO(), np.eye(2))
    return file.getvalue()


DOT = b'digraph g {\n__start0 -> a;\na -> b [label="go/1"];\nsubgraph { b -> "a" [label="go / 0"]; }\n}\n'
SAMPLES = {
    "train.csv": (train, b"Run 1\nt,x1,x0\n1,0,1\n2,0.5,1/3\n3,1,0\n"),
    "bare.csv": (train, b"0;1\n0,5;1\n1;0\n"),
    "train.npy": (train, npy()),
    "table.csv": (spec, b"t,x0,prev0,y0\n1,-,0,1\n2,0,1,0\n-,1,1,1\n"),
    "lock.kiss2": (spec, (ROOT / "examples/lock.kiss2").read_bytes()),
    "machine.dot": (spec, DOT),
    "network.json": (network, (ROOT / "tests/format1/network.json").read_bytes()),
    "property": (holds, b"not (y0 and prev(y1)) or 2 * count(x0) <= t - 1"),
    "parameters": (parameters, b"4 2"),
    **{path.name: (recheck, path.read_bytes()) for path in sorted(ROOT.glob("tests/format1/proof-*.json"))},
}


def attempt(name, seed, folder):
    """Whether the mutation was refused."""
    use, data = SAMPLES[name]
    (path := folder / name).write_bytes(mutated(data, random.Random(f"{name} {seed}")))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            use(path)
    except InputError as error:
        message = str(error)
        assert message.isprintable() and len(message) < 600, (seed, message[:600])
        assert name in message or not path.suffix, (seed, message)
        return True
    return False


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_sample_gives_one_line_that_names_it_or_a_result(name, tmp_path):
    assert sum(attempt(name, seed, tmp_path) for seed in range(60)) >= 10


def capped(limit, size):
    return lambda: resource.setrlimit(limit, (size, size))


@pytest.mark.parametrize(
    ("name", "head", "piece", "times", "tail", "cause"),
    [
        ("a.json", '{"inputs":1,"layers":[{"W":[', "{},", 5_000_000, "{}]}]}", "5,000,001 neurons"),
        ("a.json", '{"inputs":1,"layers":[{"W":[', "[1e9999],", 30_000, "{}]}]}", "exponents written out"),
        ("a.csv", "t,x0,y0\n", "-,-,0\n", 6, "1000000,-,0", "6,000,000 rows"),
        ("x.csv", "Title\nx0,x1\n", "1,0\n", 1_000_001, "", "1,000,001 or more steps"),
        ("x.csv", "", "\n", 5_000_001, "1,0", "5,000,001 lines"),
        ("x.csv", "", "1,", 5_000_000, "1", "5,000,001 columns"),
    ],
)
def test_input_past_a_limit_is_refused_before_it_is_unpacked(cli, tmp_path, name, head, piece, times, tail, cause):
    (tmp_path / name).write_text(head + piece * times + tail)
    done = cli("run" if name == "x.csv" else "equiv", DETECTOR, name, preexec_fn=capped(resource.RLIMIT_AS, 300 << 20))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr and "past the limit" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("holds no.json y0 --plot a.doc", "must end in .png, .svg or .pdf"),
        ("floats no.json --dtype float32 -o a.json", "must end in .csv"),
        ("convert no.json -o nowhere/a.json", "no folder"),
        ("equiv no.json no.csv --certificate .", "not a regular file"),
    ],
)
def test_an_output_is_refused_before_any_input_is_read(cli, words, cause):
    done = cli(*words.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


@pytest.mark.parametrize("name", ["old.json", "old.nir", "old.pdf"])
def test_a_full_disk_leaves_the_old_file(cli, tmp_path, name):
    (tmp_path / name).write_text("old")
    words = ("holds", DETECTOR, "y0", "--plot") if name == "old.pdf" else ("convert", DETECTOR, "-o")
    done = cli(*words, name, preexec_fn=capped(resource.RLIMIT_FSIZE, 100))
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, f"error: cannot write {name}: File too large")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_leaves_the_old_file(tmp_path):
    write_text(path := tmp_path / "old.csv", "old")
    with pytest.raises(KeyboardInterrupt), writing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("width", [60, 80, 100])
def test_spike_rows_fit_the_screen_and_mark_the_wrong_step(width):
    zeros = ((0,),) * 150
    *lines, mark, _ = spike_rows(Counterexample(zeros, 150, zeros, (*zeros[1:], (1,))), width)
    assert width - 4 < max(map(len, [*lines, mark])) <= width
    assert lines[0].endswith("150") and lines[-1][mark.index("^")] == "1"
    assert spike_rows(Counterexample(zeros, got=zeros), width)[0].endswith("150")
    assert spike_rows(Counterexample(zeros, got=zeros, values={"flips": [(0, 0)]})) == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for sample in SAMPLES:
            print(sample, sum(attempt(sample, seed, Path(scratch)) for seed in range(int(sys.argv[1]))), "refused")
