"""The spiking paper's claims at a user's parameters, repaired and as printed: no verdict outruns its evidence."""

import signal

import pytest
import sympy
from oracle import simulate
from test_primes import in_set

import prover
from prover import Claim, InputError, Layer, Network, budget
from prover.solver import no_network
from theorems.spiking import binary_causal, prime_count, prime_plain, prime_recurrent


@pytest.mark.parametrize(
    ("name", "parameters", "verdict"),
    [
        ("identity", {"n": 24}, "refuted"),
        ("identity", {"beta": 0}, "proved"),
        ("identity", {"T": 1}, "proved"),
        ("extraction", {"T": 9}, "refuted"),
        ("extraction", {"t0": 1}, "proved"),
        ("extraction", {"T": 1}, "proved"),
        ("if-periodicity", {"w": 2}, "refuted"),
        ("if-periodicity", {"theta": 0}, "refuted"),
        ("if-periodicity", {"w": "1/100", "theta": 1}, "refuted"),
        ("if-periodicity", {"w": -1}, "tested"),
        ("if-periodicity", {"w": 2, "theta": 1, "T": 5}, "proved"),
        ("binary-causal", {"T": 1}, "verified"),
        ("binary-causal", {"n": 1, "m": 1, "T": 1}, "proved"),
        ("binary-causal", {"n": 1, "m": 1, "T": 2}, "refuted"),
        ("prime-plain", {"n1": 2, "T": 8, "theta": 0}, "proved"),
        ("prime-recurrent", {"theta": 0}, "refuted"),
        ("prime-separation", {"n1": 1, "T": 6}, "proved"),
        ("prime-separation", {"n1": 3, "T": 12}, "refuted"),
        ("prime-count", {"n1": 1, "T": 6}, "refuted"),
    ],
    ids=str,
)
def test_as_printed_answers_for_the_parameters_given(name, parameters, verdict):
    result = prover.check(name, as_printed=True, **parameters)
    assert result.verdict == verdict
    assert not result or not any("false" in note or "stands" in note for note in result.notes)


def test_a_printed_proof_covers_the_parameters_left_free():
    assert "every step t >= 1" in prover.check("identity", as_printed=True, beta=0).statement
    assert "For all integer T" in prover.check("extraction", as_printed=True, t0=1).statement
    assert "reset printed-1" in prover.check("prime-plain", as_printed=True, n1=1).scope


def test_as_printed_trusts_what_its_witnesses_trust():
    assert prover.check("prime-count", as_printed=True).trusts == ("engine", "sympy")


@pytest.mark.parametrize("name", ["prime-plain", "prime-recurrent", "prime-separation"])
@pytest.mark.parametrize("theta", [0, "2/7"])
def test_appendix_e_takes_the_papers_parameters(name, theta):
    assert prover.check(name, n0=3, n1=3, T=21, theta=theta).verdict == "proved"


def test_our_weights_for_threshold_0_work_on_the_simulator():
    network = prover.build("prime-recurrent", n0=2, n1=4, T=17, theta=0)
    y = tuple(v for (v,) in simulate(network, [[1, 0]] * 17))
    assert in_set(y)
    assert y[8] == y[14] == 1


def test_one_network_has_too_few_inputs_only_when_it_does():
    assert [bool(prime_recurrent.enough_inputs(n0, 3, 21)) for n0 in (1, 2)] == [False, True]


def test_the_printed_size_is_refuted_as_a_lower_bound():
    assert prime_count.at_least(1, 6).counterexample.values == {"n1": 1, "T": 6, "claimed": 64, "members": 2}
    assert prime_count.at_least(4, 6)
    assert list(prime_count.errata()[-1].counterexample.values.values()) == [6, 2, 1]


def test_the_sieve_reaches_every_prime_that_it_is_asked_for():
    known = list(sympy.primerange(120_001))
    assert prime_plain.primes(120_000) == known
    assert all(p <= 12 * k for k, p in enumerate(known[:10_000], 1))


def test_a_long_horizon_is_refuted_only_on_all_of_its_steps():
    assert prover.check("prime-plain", n1=2, T=10**5).verdict == "proved"
    assert len(prime_plain.impossible(2, 14, reset="subtract").counterexample.input) == 14


def test_random_maps_only_test_general_causality():
    assert prover.check("general-causality", n=1, m=1, T=2).scope.startswith("all 64 maps")
    assert prover.check("general-causality", n=1, m=1, T=3).verdict == "tested"
    assert prover.check("general-causality", n=1, m=1, T=3, seed=1).verdict == "proved"


def test_other_parameters():
    assert prover.check("E.2", n0=5, w="1e-5000", theta=1, T=4).verdict == "proved"
    assert prover.check("D.2", n=3, m=2, seed=1).verdict == "proved"
    assert prover.check("prime-sharp", T=7, theta=3).verdict == "proved"
    with pytest.raises(InputError, match="past the limit"):
        prover.check("extraction", t0="1e50")
    with pytest.raises(InputError, match="channels to check"):
        prover.check("extraction", n=100_000)


def test_a_claim_that_never_ticks_still_runs_out_of_time():
    def endless():
        while True:
            pass

    assert prover.check(Claim(name="endless", statement="", check=endless), timeout=0.01).verdict == "undecided"


def test_the_alarm_leaves_an_inner_limit_to_the_code_that_set_it():
    def share():
        with budget.limit(1e-9):
            budget._clock.get().deadline -= 10
            signal.raise_signal(signal.SIGVTALRM)
        return prover.check("identity", n=1, T=1)

    assert prover.check(Claim(name="share", statement="", check=share))


def test_fuzz_keeps_a_failure_that_it_has_no_time_to_shrink(monkeypatch):
    realizes, failed = binary_causal.realizes, []

    def until_one_fails(*arguments):
        if failed:
            raise budget.Exhausted("out of time")
        if not (result := realizes(*arguments)):
            failed.append(result)
        return result

    monkeypatch.setattr(binary_causal, "realizes", until_one_fails)
    result = prover.fuzz(as_printed=True)
    assert (result.verdict, "out of time while shrinking" in result.scope) == ("refuted", True)


def test_fuzz_leaves_nothing_in_the_folder(cli, tmp_path):
    assert cli("fuzz", "--examples", "5").returncode == 0
    assert not list(tmp_path.iterdir())


def test_fuzz_names_the_sizes_that_it_drew():
    assert "1 random map up to n=1, m=1, T=1" in prover.fuzz(examples=1).scope


def test_expected_rows_of_the_wrong_width_refute_nothing():
    with pytest.raises(InputError, match="each expected row needs 1"):
        prover.gives(Network(1, [Layer([[1]])]), [[1]], [[1, 0]])


def test_the_solver_tells_a_threshold_of_0_from_a_positive_one():
    def fires_on_nothing(**signs):
        family = lambda real: Network(1, [Layer([[1]], theta=real("theta"))])  # noqa: E731
        return no_network("None does.", family, [([[0]], [[1]])], scope="", **signs).verdict

    assert (fires_on_nothing(positive=["theta"]), fires_on_nothing(nonnegative=["theta"])) == ("proved", "refuted")
