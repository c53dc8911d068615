"""`run` and `robust` as users meet them."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import compiled_cases as cases
import numpy as np
import oracle
import pytest

import prover
from prover import InputError, Layer, Network, budget, readout
from prover.model.properties import Property
from prover.model.specs import Question
from prover.search import enumeration

HALVES = Network(1, [Layer([["1/2"]], beta=1)])
WIRES = Network(2, [Layer([[1, 0], [0, 1]])])
BRAILLE = "data/braille/braille_noDelay_bias_zero.nir"


@pytest.fixture
def braille(shared):
    with pytest.warns(UserWarning):
        return prover.load(shared / BRAILLE, dt="1e-4"), np.load(shared / "data/braille/sample.npy")


def test_a_run_agrees_with_the_oracle():
    r = random.Random(0)
    for _ in range(100):
        network, x = oracle.random_network(r, inputs=2, outputs=2), cases.spikes(r, 8, 2)
        assert list(map(list, prover.run(network, x).rows)) == list(map(list, oracle.simulate(network, x)))


def test_arrays_hold_the_outputs_exactly():
    def array(weight):
        return np.asarray(prover.run(Network(1, [readout([[weight]])]), [[1], [0]]))

    assert (array(3).dtype, array("1/4").dtype) == (np.int64, np.float64)
    assert array("1/3").tolist() == [[Fraction(1, 3)], [0]] and array(2**70 + 1)[0, 0] == 2**70 + 1


@pytest.mark.parametrize("samples", [3, 700])
@pytest.mark.parametrize("dtype", [bool, np.int16, np.float16, np.float32, object, list])
def test_a_batch_has_steps_first(samples, dtype):
    x = np.random.default_rng(0).integers(0, 2, (5, samples, 2))
    found = prover.run(WIRES, x.tolist() if dtype is list else x.astype(dtype))
    assert np.array_equal(found, x) and found.samples[1] == tuple(map(tuple, x[:, 1]))


def test_tensors_mean_their_binary_values(torch):
    # bfloat16 rounds 1/10 up, and float32 rounds 7/10 down.
    tenth, seven = (Network(1, [Layer([[1]], theta=theta, fires=">")]) for theta in ("1/10", "7/10"))
    assert prover.run(tenth, torch.tensor([[0.1]], dtype=torch.bfloat16, requires_grad=True)).rows == ((1,),)
    assert prover.run(seven, torch.tensor([[0.7]])).rows == ((0,),)


def test_layers_count_those_that_spike_and_shift_pads_with_zeros():
    network = Network(1, [readout([[2]]), Layer([["1/4"]], beta=1), readout([[7]])])
    assert prover.run(network, [1] * 3, layer=0).rows == ((0,), (1,), (0,))
    assert prover.run(network, [1] * 3, shift=1).rows == ((0,), (0,), (7,))
    assert prover.run(network, [1] * 3, shift=-1).rows == ((7,), (0,), (0,))
    with pytest.raises(InputError, match="no spiking layer 1"):
        prover.run(network, [1], layer=1)


@pytest.mark.parametrize("steps", [5, 500_000])
def test_bad_arrays_are_named(steps):
    x = np.zeros((steps, 2))
    with pytest.raises(InputError, match="transposed"):
        prover.run(WIRES, x.T)
    x[3, 1] = np.nan
    with pytest.raises(InputError, match="step 4, channel 1 is NaN"):
        prover.run(WIRES, x)


def test_the_command_reports_ties_and_loads_no_numpy(cli, tmp_path):
    prover.save(HALVES, tmp_path / "net.json")
    (tmp_path / "x.csv").write_text("1\n" * 6)
    done = cli("run", "net.json", "x.csv", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout.split() == list("010101")
    assert "3 exact ties with a threshold, the first at step 2, layer 0, neuron 0" in done.stderr
    assert "ties aside: 0.5 at step 1" in done.stderr
    assert "prover.model.rule" in done.stderr and "numpy" not in done.stderr
    assert cli("run", "net.json", "x.csv", "--fires", ">").stdout.split() == list("001001")


def test_the_command_writes_a_batch_as_npy(cli, tmp_path):
    prover.save(WIRES, tmp_path / "net.json")
    np.save(tmp_path / "x.npy", x := np.random.default_rng(0).integers(0, 2, (4, 3, 2)))
    refused = cli("run", "net.json", "x.npy")
    assert refused.returncode == 2 and "-o FILE.npy" in refused.stderr
    assert cli("run", "net.json", "x.npy", "-o", "y.npy").returncode == 0
    assert np.array_equal(np.load(tmp_path / "y.npy"), x)


def test_braille_matches_the_recording(braille, shared):
    network, x = braille
    recorded = np.load(shared / "data/braille/snntorch_activity_noDelay_bias_zero.npy")
    assert np.array_equal(np.asarray(prover.run(network, np.stack([x] * 4, 1), layer=0))[:, 3], recorded)
    assert np.asarray(prover.run(network, x)).sum(0).tolist() == [10, 160, 112, 113, 103, 68, 121]


def test_braille_under_flips(braille):
    network, x = braille
    assert prover.robust(network, x, flips=1).details == {"winner": 1, "lead": 21, "flips": [(44, 8)]}
    assert prover.robust(network, x[:128], flips=1).details == {"winner": 1, "lead": 48 - 61, "flips": [(44, 8)]}
    assert prover.robust(network, x[:176], flips=1).verdict == "proved"
    lost = prover.robust(network, x[:176], flips=2).counterexample
    assert lost.values["flips"] == [(0, 0), (44, 8)]
    assert lost.values["counts"][1] == 86 and max(lost.values["counts"]) == 91
    assert (np.array(lost.input) != x[:176]).sum() == 2


def test_robust_needs_the_fewest_flips_and_a_strict_lead():
    x = [[1, 0]] * 3
    assert prover.robust(WIRES, x, flips=2).verdict == "proved"
    lost = prover.robust(WIRES, x, flips=1000)
    assert (lost.verdict, lost.details["lead"], len(lost.details["flips"])) == ("refuted", 0, 3)
    tie = prover.robust(WIRES, [[1, 1]], flips=0)
    assert (tie.verdict, tie.details["flips"]) == ("refuted", [])


@pytest.mark.parametrize(
    ("network", "x", "flips", "cause"),
    [
        (HALVES, [[1]], 1, "two or more outputs"),
        (Network(1, [readout([[1], [1]])]), [[1]], 1, "do not fire"),
        (WIRES, [[1, 0], [0, "1/2"]], 1, "step 2, channel 1 is neither 0 nor 1"),
        (WIRES, [[1, 0]], -1, "whole number from 0"),
        (WIRES, np.zeros((2, 2, 2)), 1, "batch"),
    ],
)
def test_robust_refuses(network, x, flips, cause):
    with pytest.raises(InputError, match=cause):
        prover.robust(network, x, flips=flips)


def test_the_command_saves_an_input_that_loses(cli, tmp_path):
    prover.save(WIRES, tmp_path / "net.json")
    (tmp_path / "x.csv").write_text("1,0\n0,0\n")
    done = cli("robust", "net.json", "x.csv", "--flips", 1, "--json", "-o", "lost.csv")
    assert done.returncode == 1 and json.loads(done.stdout)["counterexample"]["counts"] == [0, 0]
    assert (tmp_path / "lost.csv").read_text() == "0,0\n0,0\n"


def test_running_out_of_time_is_no_verdict():
    prover.robust(WIRES, [[1, 0]] * 500, flips=1)
    result = prover.robust(WIRES, [[1, 0]] * 500, flips=9, timeout=0.3)
    assert result.verdict == "undecided" and "the lead is at least" in result.scope
    question = Question(WIRES, Property("y0 == x0"), 40)
    assert enumeration.first_violation(Question(WIRES, question.spec, 4)) is None
    with pytest.raises(enumeration.Unfinished, match="out of time") as caught, budget.limit(0.3):
        enumeration.first_violation(question)
    assert caught.value.clear < 40 and caught.value.rows is None


ENDLESS = """
import prover
from prover import budget
network = prover.Network(2, [prover.Layer([[1, 0], [0, 1]])])
budget.watcher.set(lambda label, done, total: total > 16 and print("searching", flush=True))
prover.robust(network, [[1, 0]] * 1500, flips=9, timeout=1000)
"""


def test_ctrl_c_stops_a_compiled_loop():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", heed + ENDLESS], **pipes) as process:
        try:
            assert process.stdout.readline() == "searching\n"
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]
        finally:
            process.kill()


def test_compiled_code_is_cached_when_the_package_cannot_be_written(tmp_path):
    package = tmp_path / "loops"
    package.mkdir()
    (package / "__pycache__").write_text("")  # a file in its place stops even root
    (package / "loop.py").write_text("from prover.search.compiled.machine import entry\n@entry\ndef f(x): return x")
    code = "from loop import f; f(1); print(sum(f.stats.cache_hits.values()))"

    def hits(cache: Path):
        env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | {"XDG_CACHE_HOME": str(cache)}
        return subprocess.check_output([sys.executable, "-c", code], cwd=package, env=env, text=True).strip()

    assert [hits(tmp_path / "cache"), hits(tmp_path / "cache"), hits(package / "__pycache__")] == ["0", "1", "0"]
