"""The verdicts of `floats` on chosen networks, and its command."""

import json
import random
from fractions import Fraction as F

import numpy as np
import pytest
from float_runs import DTYPES, changes_a_spike, dense

import prover
from prover import InputError, Layer, Network, Source, floats, readout
from prover.formats import trains
from prover.rounding import search
from prover.rounding.machine import ORDERS


@pytest.mark.parametrize(
    ("beta", "current", "exact", "first"),
    [
        (1, "1/100", 100, {"float64": 100, "float32": 101, "float16": 102, "bfloat16": 94}),
        (1, "1/10", 10, {"float32": 10, "float64": 11}),
        ("1/2", "1/2", None, {"float16": 12, "float32": 25, "float64": 54}),
    ],
)
def test_first_spikes_from_bug_reports(beta, current, exact, first):
    for dtype, step in first.items():
        result = floats(Network(1, [Layer([[1]], beta=beta)]), [current] * 105, dtype=dtype)
        on_all = floats(Network(1, [Layer([[current]], beta=beta)]), steps=105, dtype=dtype)
        if step == exact:
            assert result.verdict == on_all.verdict == "proved"
        else:
            assert result.counterexample.got.index((1,)) + 1 == step
            assert result.counterexample.step == on_all.counterexample.step == min(step, exact or step)


def test_a_tie_is_cleared_only_if_the_arithmetic_is_exact():
    assert floats(Network(3, [Layer([["1/2", "1/4", "1/4"]])]), dtype="bfloat16")
    assert floats(Network(1, [Layer([["1/3"]], theta="1/3")]), dtype="float16")
    # 2048 + 1 is no float16, so the order matters.
    lossy = Network(3, [Layer([[2048, -2048, 1]])])
    assert floats(lossy, dtype="float32")
    found = floats(lossy, dtype="float16").counterexample
    assert found.input[-1] == (1, 1, 1) and found.values["order"] in list(ORDERS)[1:]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_wide_neuron_is_cleared_only_if_one_sign_is_light(sign):
    """bfloat16 counts up to 256 exactly."""
    wide = Network(603, [Layer([[sign] * 600 + [-sign] * 3])])
    assert floats(wide, dtype="bfloat16")
    rng = random.Random(0)
    for on in (2, 3, 4, 5, 300, 600):
        assert not changes_a_spike(wide, [[1] * on + [0] * (600 - on) + [1] * 3], "bfloat16", rng)
    both = Network(601, [Layer([[sign] * 300 + [-sign] * 300 + [1]])])
    assert floats(both, dtype="bfloat16").verdict == "refuted"


def test_delayed_and_direct_terms_may_mix():
    network = Network(1, [Layer([[1]], sources=[Source(-1, 1, [[2048]]), Source(-1, 1, [[-2048]])])])
    assert floats(network, steps=1, dtype="float16")
    assert floats(network, steps=2, dtype="float16").verdict == "refuted"


def test_a_fused_product_is_covered():
    """Rounded, the product is 1; fused, it is a little less, and the sum is below the threshold."""
    eps = F(1, 1024)
    network = Network(1, [Layer([[1 - eps]], b=-1, theta=0)])
    x = [[1 + eps]]
    assert floats(network, x, dtype="float16").verdict == "refuted"
    stricter = Network(1, [Layer([[1 - eps]], b=-1, theta=-(eps**2) / 2, fires=">")])
    assert not floats(stricter, x, dtype="float16")


@pytest.mark.parametrize(
    ("network", "x"),
    [
        (Network(3, [Layer([[40000, 40000, -60000]], theta=30000)]), [[1, 1, 1]]),  # a partial sum
        (Network(2, [Layer([[1, 70000]])]), [[1, 0]]),  # infinity times a silent source
        (Network(2, [Layer([[1, 0]])]), [[1, 70000]]),  # an input times a weight of zero
        (Network(1, [readout([[1], [60000]], b=[0, 60000]), Layer([[1, 0]])]), [[1]]),
        (Network(1, [Layer([["1e-8"]], theta=0, fires=">")]), [[1]]),  # below the subnormal numbers
    ],
)
def test_the_ends_of_the_range(network, x):
    assert not floats(network, x, dtype="float16")
    assert floats(network, x, dtype="float32")
    if all(cell in (0, 1) for cell in x[0]):
        assert not floats(network, steps=1, dtype="float16")


@pytest.mark.parametrize(
    "layer",
    [
        Layer([[2**15]], beta=1, theta=2**14, reset="zero-late"),  # (1 - p) * h
        Layer([[2**15]], theta=-(2**15), reset="printed-1"),  # (v - theta) * (1 - s)
    ],
)
def test_an_overflow_that_a_reset_multiplies_by_zero_is_not_cleared(layer):
    network = Network(1, [layer])
    for question in ({"x": [1, 1, 1]}, {"steps": 3}, {}):
        assert not floats(network, dtype="float16", **question)
        assert floats(network, dtype="float32", **question)


def test_a_leaky_neuron_with_margins_is_cleared_for_every_length():
    assert floats(Network(1, [Layer([["1/4"]], beta="0.7")]), dtype="float32")  # stays below 5/6
    assert floats(Network(2, [Layer([[2, "0.01"]], b="0.01", beta="0.9")]), dtype="float16")
    # Just past the margin, it takes 40 steps of steady input to come close.
    barely = Network(1, [Layer([[F(1, 10) / (1 - F(9, 10) ** 40)]], beta="0.9")])
    assert not floats(barely, dtype="float64", timeout=20)


def test_subnormal_numbers_are_exact_too():
    tiny = F(1, 2**24)
    assert floats(Network(1, [Layer([[tiny]], beta=1, theta=3 * tiny)]), dtype="float16")


def test_a_last_readout_changes_no_spike():
    assert floats(Network(1, [Layer([[1]]), readout([["1e6"]], beta="1/3")]), dtype="float16")


def test_the_papers_constructions():
    assert floats(prover.build("extraction", T=16, t0=8), steps=16, dtype="bfloat16")
    network = prover.build("binary-causal", n=2, m=2, T=6)
    assert floats(network, steps=6, dtype="float32")
    assert floats(network, steps=6, dtype="float64").counterexample.step == 6  # the clock of block 6


def test_robust_clock_against_plain_numpy():
    late = prover.check("robust-clock").details["late"]
    for dtype, count in (("float32", 25), ("float64", 26)):
        real = np.dtype(dtype).type
        wanted = [t0 for t0 in range(1, 65) if np.cumsum(np.full(t0, real(1 / t0)))[-1] < 1]
        assert late[dtype] == wanted and len(wanted) == count


@pytest.mark.parametrize("name", ["lion", "kirkman", "scf"])
def test_compiled_networks_are_cleared_for_every_length(shared, name):
    network = prover.compile(prover.load(shared / "data" / "fsm" / f"{name}.kiss2"))
    for dtype in DTYPES:
        result = floats(network, dtype=dtype)
        assert result.verdict == "proved" and "every length" in result.scope


@pytest.mark.filterwarnings("ignore")
def test_braille(shared):
    folder = shared / "data" / "braille"
    network = prover.load(folder / "braille_noDelay_bias_zero.nir", dt="1e-4")
    x = np.array(trains.load(folder / "sample.csv"))
    result = floats(network, x, dtype=np.float32)
    assert result.verdict == "proved" and network.reading in result.scope
    x[70, 3] ^= 1  # with these two flips, snnTorch itself departs from the exact run
    x[93, 7] ^= 1
    assert floats(network, x, steps=130, dtype="float32").counterexample.values["layer"] == 0


def test_undecided_names_the_neuron_and_keeps_the_cleared_layers(monkeypatch):
    monkeypatch.setattr("prover.rounding.witness.ORDERS", {})
    network = Network(1, [Layer([[1]]), Layer([[0], ["1/10"]], beta=1)])
    result = floats(network, [1] * 12, dtype="float64")
    assert result.verdict == "undecided" and result.scope.startswith("neuron 1 of spiking layer 1 ")
    assert result.details == {"layer": 1, "neuron": 1, "step": 10}
    assert [part.statement for part in result.parts] == ["Rounding to float64 changes no spike of spiking layer 0."]


def test_a_layer_fed_by_a_doubtful_one_is_not_cleared():
    network = Network(1, [Layer([["1/10"]], beta=1), Layer([[1]])])
    assert floats(network, [1] * 12, dtype="float64").parts == ()


def test_a_changed_spike_that_overflows_a_real_value_clears_no_later_layer():
    """In float16, nine ninths pass 1. The readout is then infinite, and 0 times that is no number."""
    network = Network(1, [Layer([["1/9"]], beta=1, fires=">"), readout([[60000]], b=60000), Layer([[0]], b=1)])
    result = floats(network, [1] * 9, dtype="float16")
    assert result.verdict == "refuted" and result.parts == ()


def test_running_out_is_undecided(monkeypatch):
    monkeypatch.setattr(search, "MOST_CHANNELS", 1)
    assert floats(dense(random.Random(0), 2, 2), steps=9, dtype="float64").verdict == "undecided"
    monkeypatch.undo()
    assert floats(dense(random.Random(0), 2, 2), dtype="float64", timeout=0.3).verdict == "undecided"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dtype": "float8"}, "unknown dtype 'float8'"),
        ({"steps": 0}, "at least 1"),
        ({"x": [[1]], "steps": 2}, "the input has 1"),
        ({"x": [[1, 1]]}, "wrong width"),
        ({"network": Network(1, [readout([[1]])])}, "no spiking layer"),
        ({"network": "net.json"}, "must be a network"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        floats(**{"network": Network(1, [Layer([[1]])]), "dtype": "float32"} | arguments)


def test_command(cli, tmp_path):
    prover.save(prover.build("extraction", T=16, t0=10), tmp_path / "paper.json")
    prover.save(prover.build("robust-clock", T=16, t0=10), tmp_path / "ours.json")
    late = cli("floats", "paper.json", "--steps", 16, "--dtype", "float64", "--json", "-o", "x.csv")
    found = json.loads(late.stdout)["counterexample"]
    assert (late.returncode, found["step"], found["expected"][-1], found["got"][-1]) == (1, 10, [1], [0])
    assert "next fires at step 11 if the last input is held" in late.stdout
    cleared = cli("floats", "ours.json", "x.csv", "--dtype", "float64", "--plot", "x.png")
    assert cleared.returncode == 0 and "v = beta*u + c" in " ".join(cleared.stdout.split())
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")
