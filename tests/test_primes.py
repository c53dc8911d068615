"""Appendix E and the counts, against brute force and the audit's tables."""

import pytest
import sympy
from oracle import simulate

import prover
from prover import InputError, bit_vectors
from prover.solver import no_network
from theorems.spiking import general_causality, parameter_counts, prime_count, prime_plain, prime_recurrent


def in_set(y):
    return y[0] == 1 and all(y[p - 2 : p] == (1, 0) for p in sympy.primerange(3, len(y) + 1))


def test_the_pattern_is_the_papers_set():
    for T in range(1, 13):
        assert all(prime_plain.is_member(y) == in_set(y) for y in bit_vectors(T))
        assert prime_count.members(T) == sum(map(in_set, bit_vectors(T)))


@pytest.mark.parametrize(("n1", "first_impossible"), [(1, 3), (2, 5), (3, 7), (4, 11), (5, 13)])
def test_z3_finds_weights_up_to_the_sharp_bound_and_none_from_there(n1, first_impossible):
    assert prime_plain.impossible(n1, first_impossible).verdict == "proved"
    found = prime_plain.impossible(n1, first_impossible - 1).counterexample
    assert in_set(tuple(y for (y,) in simulate(found.network, found.input)))


def test_the_fewest_hidden_neurons_for_each_train_of_six_steps():
    def possible(n1, y):
        def family(real):
            return prime_plain.shallow([real(f"w{j}") for j in range(n1)], [real(f"a{j}") for j in range(n1)])

        return no_network("None does.", family, [([[1]] * 6, [[v] for v in y])], scope="").verdict == "refuted"

    fewest = [next(n1 for n1 in range(1, 7) if possible(n1, y)) for y in bit_vectors(6)]
    assert [fewest.count(n1) for n1 in range(1, 6)] == [7, 28, 22, 6, 1]


def test_the_family_gives_the_audited_train():
    assert "".join(str(y) for (y,) in simulate(prime_recurrent.build(3, 12), [[1]] * 12)) == "110101011101"
    assert "10 different members" in prover.check("E.4", n1=4, T=33, theta="2/7").statement


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("prime-recurrent", {"n1": 4, "T": 14}, "empty below T = 6.n1 - 9 = 15"),
        ("prime-separation", {"n1": 4, "T": 14}, "empty"),
        ("prime-recurrent", {"n1": 2}, "n1 >= 3"),
        ("prime-recurrent", {"theta": -1}, "theta >= 0"),
        ("prime-plain", {"n0": 0}, "n0 must be"),
        ("prime-count", {"T": 10**12}, "past the limit"),
        ("prime-separation", {"n1": 60, "T": 300}, "empty"),
        ("prime-plain", {"n1": 3, "T": 11}, "T > p_"),
        ("prime-sharp", {"T": 2}, "T >= 3"),
    ],
)
def test_parameters_outside_the_hypotheses_are_refused(name, parameters, cause):
    with pytest.raises(InputError, match=cause):
        prover.check(name, **parameters)


def test_a_solver_out_of_time_proves_nothing():
    assert prover.check("prime-plain", n1=25, T=200, timeout=0.5).verdict == "undecided"


def test_eq_1_gives_other_counts_than_the_captions():
    recurrent = [model for model in parameter_counts.MODELS if model.recurrent]
    assert [parameter_counts.parameters(model, 1) for model in recurrent] == [156, 561, 2121, 351, 1301]


def test_general_causality_has_the_audited_sizes():
    assert sum(map(len, general_causality.build().layers[:-1])) == 237
    assert "544 of the 16384" in general_causality.narrower(3).statement
