"""Theorem D.7 against brute force, and the audit's figures for it."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import all_inputs, apply_map, first_difference, simulate

import prover
from prover import EveryMap, InputError, causal_map, equiv, random_map
from prover.strategies import causal_maps, networks, spike_trains
from theorems.spiking import binary_causal
from theorems.spiking.binary_causal import Text, network, realizes


def bits(rows):
    return "".join(str(v) for row in rows for v in row)


@pytest.mark.parametrize(("n", "m", "T"), [(1, 1, 1), (1, 2, 4), (2, 1, 3)])
def test_the_network_computes_its_map_on_every_input(n, m, T):
    f = random_map(n=n, m=m, T=T, seed=3)
    net = network(f, T)
    assert all(simulate(net, x) == apply_map(f, x) for x in all_inputs(n, T))


@pytest.mark.parametrize(("size", "neurons"), [((1, 1, 2), 34), ((1, 1, 8), 328), ((2, 2, 4), 360), ((2, 2, 8), 1232)])
def test_it_has_the_papers_layers(size, neurons):
    n, m, T = size
    *hidden, _ = prover.build("D.7", n=n, m=m, T=T).layers
    assert (len(hidden), sum(map(len, hidden))) == (T + 4, neurons)


def test_the_summed_last_layer_fails_52_of_64_tables_as_brute_force_says():
    failures = 0
    for table in product((0, 1), repeat=6):
        f = causal_map(lambda t, x, y, k=table: k[x[0]] if t == 1 else k[2 + 2 * x[0] + y[0]], n=1, m=1, T=2)
        net = network(f, 2, Text(summed=True))
        step = first_difference(lambda x, net=net: simulate(net, x), lambda x, f=f: apply_map(f, x), 1, 2)
        result = equiv(net, f)
        assert step == (result.counterexample and result.counterexample.step)
        failures += not result
    assert failures == 52


def test_each_defect_has_its_own_witness():
    found = [e.counterexample for e in binary_causal.errata() if e.counterexample]
    shown = [(c.values.get("map"), bits(c.expected), bits(c.got)) for c in found]
    assert shown[0] == ("f1 = 0, f2 = 1", "01", "11")
    assert ("f1 = 0, f2 = 1, f3 = 0", "010", "000") in shown
    assert (None, "0000", "0111") in shown
    x_second = causal_map(lambda t, x, y: (t == 2) * x[0], n=1, m=1, T=2)
    assert bits(simulate(network(x_second, 2, Text(copy_bias=0)), [[0], [0]])) == "11"


@pytest.mark.parametrize("text", [Text(summed=True), Text(copy_bias=0), Text(reset="printed-1")])
def test_a_defect_loses_the_proof_for_all_maps_from_two_steps_on(text):
    assert realizes(EveryMap(1, 1, 1), text).verdict == "proved"
    assert realizes(EveryMap(1, 1, 2), text).verdict == "refuted"


def test_the_verdict_follows_what_the_user_fixed():
    assert prover.check("D.7", n=1, m=1, T=3).scope.startswith("all 2^10 tables")
    assert prover.check("D.7", n=2, m=1, T=3, seed=1).verdict == "proved"
    assert prover.check("D.7", n=1, m=1).verdict == "verified"
    for sizes, cause in [({"n": 0}, "at least 1"), ({"n": 30}, "past the limit"), ({"T": "1/2"}, "whole number")]:
        with pytest.raises(InputError, match=cause):
            prover.check("D.7", **sizes)


def test_fuzzing_is_only_a_test_and_shrinks_the_printed_failure():
    assert prover.fuzz(examples=10).verdict == "tested"
    result = prover.fuzz(as_printed=True)
    assert result.verdict == "refuted"
    assert [result.counterexample.values[key] for key in "nmT"] == [1, 1, 2]
    assert prover.fuzz(examples=10**6, timeout=0.05).verdict == "undecided"


@given(causal_maps(max_T=3), st.data())
def test_strategies_give_maps_and_trains_that_fit(f, data):
    x = data.draw(spike_trains(channels=f.n, min_steps=f.T, max_steps=f.T))
    assert prover.exact_outputs(prover.build("D.7", spec=f), x) == apply_map(f, x)


@given(networks(inputs=2, outputs=2) | networks(inputs=2, linear_readout=True), spike_trains(channels=2))
def test_strategies_give_networks_that_run(net, x):
    assert prover.exact_outputs(net, x) == simulate(net, x)
