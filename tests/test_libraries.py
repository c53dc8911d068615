"""Where Numba, the processor, Dask and Z3 do not behave as plain Python would."""

import pickle
from fractions import Fraction
from pathlib import Path

import numba
import pytest

import prover
from prover import InputError, Layer, Network
from prover.search import runs
from prover.search.compiled import cluster, layout
from prover.search.compiled.machine import less_one
from prover.solver import no_network
from prover.verbs import run


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(layout, "CACHE", 0)
    monkeypatch.setattr(run, "is_small", lambda *sizes: False)


def test_the_top_bit_is_cleared_without_overflow():
    """With `x - 1`, LLVM takes the result to stay negative, and answers False."""
    assert numba.njit(lambda x: (x & less_one(x)) == 0 if x < 0 else False)(-(2**63))


def test_the_last_lane_of_a_word_fires_and_ties_alone(as_if_large):
    hair = Fraction(1, 10**30)
    first = Layer([[0]] * 63 + [[1 - hair]], theta=[1] * 63 + [1 - hair])
    network, x = Network(1, [first, Layer([[-1] * 63 + [1]])]), ((1,), (0,), (1,))
    assert prover.run(network, x).rows == runs.plain(network, 1, [x]).rows == x


def test_a_tiny_weight_survives_flushing_to_zero(as_if_large, torch):
    network = Network(1, [Layer([[Fraction(1, 2**130)]], theta=Fraction(1, 2**131))])
    assert prover.run(network, [1]).rows == ((1,),)  # the weights are laid out now, and kept
    torch.set_flush_denormal(True)
    try:
        assert prover.run(network, [1]).rows == ((1,),)
    finally:
        torch.set_flush_denormal(False)


def test_a_worker_needs_the_same_error_bound_and_neuron_rule():
    package = Path(prover.__file__).parent
    assert {package / "search/scales.py", package / "model/rule.py", Path(layout.__file__)} <= set(cluster.SOURCES)
    with pytest.raises(InputError, match="another version"):
        cluster._do("job", "other", pickle.dumps(None), 0, (0, 0))


def test_a_float_in_a_case_for_z3_means_the_decimal():
    """In float64, three times 0.1 is above 3/10 a step early."""

    def family(real):
        return Network(1, [Layer([[1]], beta=1, theta="3/10", fires=">"), Layer([[real("w")]])])

    assert no_network("", family, [([[0.1]] * 4, [[0], [0], [0], [1.0]])], scope="all w").verdict == "refuted"
