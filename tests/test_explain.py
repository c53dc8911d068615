"""Finding the conventions behind a recording."""

import json
import shlex
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

import prover
from prover import InputError, Layer, Network

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
NEURON = Network(1, [Layer([[1]], beta="1/2")])
X = [1, 2, 4, F(1, 2), 1, 1]


def bits(text):
    return list(map(int, text))


@pytest.mark.parametrize(
    ("spikes", "flags"),
    [
        ("111011", "--reset zero --fires '>='"),
        ("111111", "--reset subtract --fires '>='"),
        ("011010", "--reset zero --fires '>'"),
        ("011111", "--reset subtract --fires '>'"),
        ("011101", "--reset subtract-late --fires '>'"),
        ("011100", "--reset subtract-snntorch --fires '>'"),
        ("010010", "--reset zero-late --fires '>'"),
        ("001001", "--reset zero-late --fires '>' --shift 1"),
        ("100100", "--reset zero-late --fires '>' --shift -1"),
    ],
)
def test_one_neuron_and_its_many_answers(spikes, flags):
    found = prover.explain(NEURON, X, bits(spikes))
    assert found.verdict == "proved"
    assert flags in found.details["flags"]
    for reading in found.details["readings"]:
        network = Network(1, [Layer([[1]], beta="1/2", reset=reading["reset"], fires=reading["fires"])])
        assert np.ravel(prover.run(network, X, shift=reading["shift"])).tolist() == bits(spikes)


def test_the_nearest_reading_and_the_first_difference():
    network = Network(1, [Layer([[1], [-1]], beta="1/2")])
    recording = [[s, t == 4] for t, s in enumerate(bits("011100"), 1)]
    found = prover.explain(network, X, recording)
    assert (found.verdict, found.details["differing"]) == ("refuted", 1)
    assert found.details["flags"] == ["--reset subtract-snntorch --fires '>'"]
    assert (found.counterexample.step, found.counterexample.values) == (4, {"neuron": 1})


def test_layers_with_different_rules_may_keep_them():
    network = Network(1, [Layer([[1]], beta="1/2"), Layer([[1]], beta=1, fires=">", reset="subtract")])
    assert prover.explain(network, X, prover.run(network, X).rows).notes[0] == "(no flags)"


def test_a_batch_of_one_is_a_sample():
    assert prover.explain(NEURON, np.array(X, float).reshape(6, 1, 1), np.ones((6, 1, 1)))


def test_running_out_of_time_is_no_verdict():
    assert prover.explain(NEURON, X, bits("111011"), timeout=1e-9).verdict == "undecided"


@pytest.mark.parametrize(
    ("recording", "cause"),
    [([1] * 5, "has 5 steps"), ([[1] * 6], "transposed"), ([[1, 1]] * 6, "width 2"), (X, "not of spikes")],
)
def test_a_recording_that_cannot_be_of_this_run(recording, cause):
    with pytest.raises(InputError, match=cause):
        prover.explain(NEURON, X, recording)


def test_the_example_from_the_command_line(cli, tmp_path):
    net, x, recording = (EXAMPLES / name for name in ("detector.json", "input.csv", "recording.csv"))
    found = cli("explain", net, x, recording, "--json")
    assert found.returncode == 0
    flags = shlex.split(json.loads(found.stdout)["details"]["flags"][0])
    assert cli("run", net, x, *flags).stdout.split() == recording.read_text().split()[1:]
    missed = cli("explain", net, x, recording, "--reset", "zero", "--plot", "nearest.svg")
    assert (missed.returncode, "first at step 6, neuron 1" in missed.stdout) == (1, True)
    assert "first difference: step 6" in (tmp_path / "nearest.svg").read_text()
