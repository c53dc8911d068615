"""Numbers, networks and their JSON files."""

import json
import os
import random
from fractions import Fraction as F

import numpy as np
import pytest
from oracle import EXTREME, TIES, random_network

import prover
from prover import InputError, Layer, Network, Source, exact
from prover.formats import network_json
from prover.formats.files import write_text, writing

EXAMPLE = """{"format": 1, "inputs": 1,
 "layers": [{"W": [[1], [0]], "R": [{}, {"1": -4}], "b": [0, "1/3"], "beta": 1}],
 "readout": {"W": [["1/2", 0.5]]}}"""


def test_text_and_bare_floats_mean_the_decimal_and_arrays_their_bits():
    assert exact(0.9) == exact("0.9") == F(9, 10)
    assert exact(1e-4) == F(1, 10_000)
    assert exact(np.float64(0.9)) == F(0.9)
    assert Layer(np.array([[0.9]], dtype=np.float32)).W.rows[0][0] == F(15099494, 2**24)
    assert exact(np.int64(2**62)) * 4 == 2**64


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (1 / 3, "Fraction"),
        (float("nan"), "finite"),
        ("1/0", "zero"),
        ("1e999999999", "limit"),
        ("9" * 10_001, "limit"),
        ("1_0", "not a number"),
        (None, "not a number"),
    ],
    ids=range(7),
)
def test_a_doubtful_number_is_refused(bad, cause):
    with pytest.raises(InputError, match=cause):
        exact(bad)


def test_the_documented_file_runs():
    net = network_json.loads(EXAMPLE)
    assert prover.exact_outputs(net, [[1], [0], [1], [0]]) == ((F(1, 2),), (0,), (1,), (0,))


@pytest.mark.parametrize("numbers", [TIES, [*EXTREME, F(9, 10) ** 5000]], ids=["ties", "extreme"])
def test_a_saved_network_reads_back_equal(numbers):
    rng = random.Random(2)
    for _ in range(100):
        net = random_network(rng, 2, 2, numbers)
        assert network_json.loads(network_json.dumps(net)) == net


def layer(**keys):
    return json.dumps({"inputs": 1, "layers": [{"W": [[1]]} | keys]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (layer(bias=1), r"unknown field `bias`.*layers\[0\]"),
        (layer(W=[[1, 2]]), "2 columns, but the input is 1 wide"),
        (layer(W=[{"3": 1}]), "4 columns"),
        (layer(W=[{"-1": 1}]), "not a column number"),
        (layer(W=[{"0": 1, "00": 2}]), "twice"),
        (layer(W=[[1], [1, 2]]), "layer 0: W: row 1"),
        (layer(W=[]), "no rows"),
        (layer(R=[[1], [1]]), "R must be 1 by 1"),
        (layer(b=[1, 2]), "b has 2 entries for 1 neurons"),
        (layer(b=True), "expected a number"),
        (layer(b=float("nan")), "NaN"),
        (layer(reset="soft"), "unknown reset 'soft'"),
        (layer(fires="<"), "fires must be"),
        (layer(**{"from": [{"layer": 0, "delay": 0, "W": [[1]]}]}), "delay 0 needs an earlier layer"),
        (layer(**{"from": [{"layer": 0, "delay": 10**9, "W": [[1]]}]}), "past the limit of 5,000,000"),
        ('{"inputs": 1000000000, "layers": [{"W": [{}]}]}', "past the limit"),
        ('{"inputs": 1, "inputs": 2}', "appears twice"),
        ('{"format": 2, "novel": 1}', "the file has format 2"),
        ('{"inputs": 1,\n "layers": [', "line 2"),
        ("[" * 100_000, "nesting"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_file_names_its_fault(tmp_path, text, cause):
    (path := tmp_path / "net.json").write_text(text)
    with pytest.raises(InputError, match=f"net.json: .*{cause}"):
        prover.load(path)


def test_layers_check_what_python_hands_them():
    with pytest.raises(InputError, match="unknown parameter 'leak'"):
        Layer([[1]], leak=1)
    with pytest.raises(InputError, match="no layer 4"):
        Network(1, [Layer([[1]], sources=[Source(4, 1, [[1]])])])


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    write_text(path := tmp_path / "out.json", "old")
    with pytest.raises(KeyboardInterrupt), writing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["out.json"])


def test_a_full_disk_is_one_line_and_loses_nothing(tmp_path, monkeypatch):
    write_text(path := tmp_path / "out.json", "old")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_text(path, "new")
    assert path.read_text() == "old"
