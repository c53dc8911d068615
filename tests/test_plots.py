"""Pictures and notebook displays. An SVG keeps its words as text, so the tests can read it."""

import random
from fractions import Fraction as F
from xml.etree import ElementTree

import oracle
import pytest

import prover
from prover import Counterexample, Curves, InputError, Layer, Network, Result, readout
from prover.report.activity import record
from prover.report.plots import plot_result, plot_run

LEAKY = Network(1, [Layer([["3/4"]], beta="1/2")])
HOSTILE = r"costs $5 or $\nosuch{ <b>&amp;"


def words(path):
    return ["".join(text.itertext()) for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_the_recorded_run_is_the_oracles_and_spikes_sit_at_the_threshold():
    rng = random.Random(0)
    for _ in range(60):
        network = oracle.random_network(rng, 2, 2, [0, 1, -1, 2, F(1, 2), F(1, 4)])
        rows = tuple((rng.randrange(2), rng.randrange(2)) for _ in range(5))
        activity = record(network, rows)
        for t, step in enumerate(oracle.layer_outputs(network, rows)):
            for k, layer in enumerate(network.layers):
                assert activity.outputs[k][t].tolist() == list(map(float, step[k + 1]))
                for i, v in enumerate(activity.potentials[k][t] if layer.fires else ()):
                    theta = layer.at("theta", i)
                    assert step[k + 1][i] == (v > theta if layer.fires == ">" else v >= theta)


@pytest.mark.parametrize(("name", "magic"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml")])
def test_each_kind_of_file(tmp_path, name, magic):
    plot_run(LEAKY, [1, 1, 0, "1/2"], tmp_path / name)
    assert [path.read_bytes()[: len(magic)] for path in tmp_path.iterdir()] == [magic]


def test_the_first_difference_is_marked(tmp_path):
    result = prover.equiv(LEAKY, Network(1, [Layer([["3/4"]])]), steps=4)
    plot_result(result, LEAKY, tmp_path / "a.svg")
    assert {"first difference: step 2", "expected", "got", "threshold"} <= set(words(tmp_path / "a.svg"))


def test_a_flip_is_ringed_and_set_against_the_original(tmp_path):
    network, x = Network(2, [Layer([[1, 0], [0, 1]])]), [[1, 1], [1, 1], [1, 0]]
    plot_result(prover.robust(network, x, flips=1), network, tmp_path / "a.svg", x)
    assert {"flipped", "unflipped"} <= set(words(tmp_path / "a.svg"))


def test_a_proof_says_that_its_picture_is_only_an_example(tmp_path):
    plot_result(prover.equiv(LEAKY, LEAKY, steps=2), LEAKY, tmp_path / "a.svg")
    assert "no counterexample to draw" in " ".join(words(tmp_path / "a.svg"))


def test_a_readout_with_many_real_inputs_and_huge_values(tmp_path):
    network = Network(9, [Layer([[10**400] * 9]), readout([[F(1, 3)]], beta=2)])
    plot_run(network, [[F(k, 7) for k in range(9)]] * 3, tmp_path / "a.svg")
    assert "threshold" in words(tmp_path / "a.svg")


def test_users_words_stay_words(tmp_path):
    curves = Curves(HOSTILE, "y", {"_" + HOSTILE: [(0, 1), (1, 0.001)]}, log_y=True)
    plot_result(Result("refuted", HOSTILE, "", counterexample=Counterexample(curves=curves)), None, tmp_path / "a.svg")
    assert {HOSTILE, "_" + HOSTILE, f"refuted: {HOSTILE}", "0.001"} <= set(words(tmp_path / "a.svg"))


def test_a_failure_leaves_the_old_file(tmp_path):
    (tmp_path / "a.png").write_text("old")
    with pytest.raises(InputError, match="wrong width"):
        plot_run(LEAKY, [[1, 1]], tmp_path / "a.png")
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        plot_run(LEAKY, [1], tmp_path / "a.doc")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_notebook_result():
    found = Counterexample(((1,),), 1, ((0,),), ((1,),), values={HOSTILE: F(1, 3)})
    part = Result("refuted", HOSTILE, HOSTILE, name=HOSTILE, counterexample=found, notes=(HOSTILE,))
    page = prover.all_of(HOSTILE, [part], scope=HOSTILE, assumes=["pigeonhole"])._repr_html_()
    assert "<b>&amp;" not in page and page.count("&lt;b&gt;&amp;amp;") == 6
    assert "first wrong step" in page and "1/3" in page and "Fewer than k values" in page


def test_notebook_network():
    layers = [Layer([[1], [2]], [[0, 1], [0, 0]], beta=["1/4", "1/2"], reset="subtract"), readout([[1, 1]])]
    page = Network(1, layers, reading="<i>")._repr_html_()
    for text in ("1-2-1", "2 from the input; 1 from itself (delay 1)", "beta 1/4 to 1/2", "outputs v", "&lt;i&gt;"):
        assert text in page
