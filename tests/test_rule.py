"""The neuron rule and the circuit built on it, against published trains and the oracle."""

import random
from fractions import Fraction as F

import pytest
from oracle import EXTREME, TIES, random_network, simulate

from prover import Layer, Network, Source, exact_outputs, readout
from prover.model.rule import Cell


def train(currents, **options):
    return "".join(str(y) for (y,) in exact_outputs(Network(1, [Layer([[1]], **options)]), [[x] for x in currents]))


@pytest.mark.parametrize(
    ("fires", "reset", "spikes"),
    [
        (">=", "zero", "111011"),
        (">=", "subtract", "111111"),
        (">", "zero", "011010"),
        (">", "subtract", "011111"),
        (">", "subtract-late", "011101"),
        (">", "subtract-snntorch", "011100"),
        (">", "zero-late", "010010"),
    ],
)
def test_one_neuron_gives_seven_trains(fires, reset, spikes):
    assert train([1, 2, 4, F(1, 2), 1, 1], beta=F(1, 2), fires=fires, reset=reset) == spikes


@pytest.mark.parametrize(("reset", "spikes"), [("zero", "01"), ("printed-1", "00"), ("printed-15", "00")])
def test_the_misprinted_resets_lose_a_spike(reset, spikes):
    assert train([F(1, 2)] * 2, beta=1, reset=reset) == spikes


def test_a_cell_has_a_layers_defaults():
    for name in ("alpha", "beta", "theta", "v_reset", "b_v", "reset"):
        assert getattr(Cell(), name) == getattr(Layer([[1]]), name)


def test_ten_tenths_reach_the_threshold():
    assert train([0.1] * 11, beta=1) == "00000000010"


def test_a_delay_holds_a_spike_for_that_many_steps():
    net = Network(1, [readout([[0]], sources=[Source(-1, 3, [[1]])])])
    assert exact_outputs(net, [[1], [2], [0], [0], [0], [0]]) == ((0,), (0,), (0,), (1,), (2,), (0,))


@pytest.mark.parametrize("numbers", [TIES, EXTREME], ids=["ties", "extreme"])
def test_runs_agree_with_the_oracle(numbers):
    rng = random.Random(1)
    for _ in range(400):
        net = random_network(rng, 2, 2, numbers, max_layers=3)
        x = [[rng.choice([0, 1, 1, F(1, 2), -1]) for _ in range(2)] for _ in range(7)]
        assert exact_outputs(net, x) == simulate(net, x)
