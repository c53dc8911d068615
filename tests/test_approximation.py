"""Error bounds over real inputs: enclosures against mpmath, verdicts against known suprema, forged proofs."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import product

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import prover
from prover import InputError, Layer, Network, exact_outputs, readout
from prover.analysis.elementary import elementary
from prover.approximation import certify, design, tabulate, target
from prover.formats.transitions import expressions
from prover.kernel import boxes
from prover.kernel.findings import Rejected
from prover.model.expressions import Undefined, enclose, text
from theorems.spiking import approximate_inputs, continuous_causal, static_approximation
from theorems.spiking.continuous_causal import RUNNING_SUM, network, shallow

POLYNOMIAL = "x*y/2 + x"
both_networks = pytest.mark.parametrize("construct", [network, shallow])
rationals = st.fractions(-8, 8, max_denominator=12)
functions = st.sampled_from(["-", "abs", "exp", "log", "sqrt", "sin", "cos", "tanh", "atan"])
formulas = st.recursive(
    st.sampled_from(["x0", "y0", "2", "3/7", "-1", "pi"]),
    lambda e: (
        st.builds("({}) {} ({})".format, e, st.sampled_from("+-*/"), e)
        | st.builds("({})**{}".format, e, st.sampled_from(["0", "2", "3", "-1", "(3/2)"]))
        | st.builds("{}({})".format, functions, e)
        | st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), e, e)
    ),
    max_leaves=5,
)


def real(q):
    return mpmath.mpf(q.numerator) / q.denominator


@settings(max_examples=400)
@given(formulas, st.lists(rationals, min_size=4, max_size=4))
def test_enclosures_hold_what_mpmath_computes(formula, ends):
    x, y = sorted(ends[:2]), sorted(ends[2:])
    try:
        (e,) = expressions(formula)
        lo, hi = enclose(e, {"x0": tuple(x), "y0": tuple(y)}, elementary)
    except InputError:
        assume(False)
    assert expressions(text(e)) == (e,)
    names = {"abs": abs, "min": min, "max": max}
    program = compile(formula.replace("3/7", "(mpf(3)/7)").replace("-1", "-mpf(1)").replace("2", "mpf(2)"), "", "eval")
    with mpmath.workdps(90):
        for a, b in product(range(5), repeat=2):
            point = {"x0": real(x[0] + (x[1] - x[0]) * a / 4), "y0": real(y[0] + (y[1] - y[0]) * b / 4)}
            value = eval(program, vars(mpmath) | names | point)
            assert real(lo) - mpmath.mpf(10) ** -40 <= mpmath.re(value) <= real(hi) + mpmath.mpf(10) ** -40


@pytest.mark.parametrize(
    ("name", "x", "low", "high"),
    [("sin", (1, 2), False, True), ("sin", (4, 5), True, False), ("cos", (-1, 4), True, True), ("cos", (1, 3), 0, 0)],
)
def test_waves_reach_only_the_extremes_inside(name, x, low, high):
    lo, hi = elementary(name, x)
    assert (lo == -1, hi == 1) == (low, high)


def test_long_numbers_are_rounded_outwards_and_huge_ones_refused():
    (e,) = expressions("x**100")
    lo, hi = enclose(e, {"x0": (Fraction(9, 10),) * 2}, elementary)
    assert lo < Fraction(9, 10) ** 100 < hi < lo + Fraction(1, 10**30)
    with pytest.raises(Undefined, match="exceed"):
        enclose(e, {"x0": (0, 3)}, elementary)


@both_networks
@pytest.mark.parametrize(("f", "k", "supremum"), [(RUNNING_SUM, 4, "3/4"), (POLYNOMIAL, 8, "47/128")])
def test_the_bound_is_the_exact_supremum(construct, f, k, supremum):
    F, supremum = target(f), Fraction(supremum)
    mesh = tabulate(F, 2, k)
    net = construct(mesh)
    above = certify(net, F, 2, supremum + Fraction(1, 10**9), mesh)
    assert (above.verdict, above.trusts, above.details["bound"]) == ("proved", ("kernel",), supremum)
    at = certify(net, F, 2, supremum, mesh)
    assert at.verdict == "refuted"
    assert at.counterexample.values["summed error"] == supremum
    assert exact_outputs(net, at.counterexample.input) == at.counterexample.got


@pytest.mark.parametrize("layers", [None, 2])
@pytest.mark.parametrize(
    ("f", "T", "eps", "step"),
    [
        (RUNNING_SUM, 3, 1, lambda t, x, y: [y[0] + x[(t - 1) % 2]]),
        (POLYNOMIAL, 4, 2, lambda t, x, y: [x[0] * y[0] / 2 + x[0]]),
        ("x + y1/2, y0/t", 3, 2, lambda t, x, y: [x[0] + y[1] / 2, y[0] / t]),
        ("max(x, y)", 1, "1/4", lambda t, x, y: [max(x[0], y[0])]),
    ],
)
def test_built_networks_meet_eps_on_every_threshold(f, T, eps, step, layers):
    assert prover.check("continuous-causal", T=T, eps=eps, f=f, layers=layers).verdict == "proved"
    net = prover.build("continuous-causal", T=T, eps=eps, f=f, layers=layers)
    assert len(net.layers) - 1 == (layers or T + 5)
    first = net.layers[0]
    edges = sorted({-1, 1, *(1 - first.at("b", i) for i in range(len(first)))})
    for start in range(len(edges)):
        rows = [[edges[(start + (t + k) * (start % 3)) % len(edges)] for k in range(net.inputs)] for t in range(T)]
        y, error = [Fraction(0)] * net.outputs, 0
        for t, (x, z) in enumerate(zip(rows, exact_outputs(net, rows), strict=True), 1):
            y = step(t, x, y)
            error += sum(abs(a - b) for a, b in zip(y, z, strict=True))
        assert error < Fraction(eps)


def test_sympy_and_text_state_the_same_map():
    x, y = sympy.symbols("x y")
    assert target([(sympy.tanh(x), y), (x**2, 0.5)], K=(0, 1)) == target("tanh(x0), y; x^2, 1/2", K="[0, 1]")
    result = prover.check("continuous-causal", f=sympy.sin(x) + y / 2, T=2, eps=0.5)
    assert (result.verdict, result.trusts) == ("proved", ("kernel", "arb"))
    assert 0 < result.details["sampled_error"] <= result.details["bound"] < 0.5


def test_general_statements_are_only_verified():
    for name in ("static-approximation", "approximate-inputs", "continuous-causal", "universality"):
        assert prover.check(name).verdict == "verified"


def test_a_loose_bound_is_undecided_and_not_refuted():
    silent = Network(1, [Layer([[0]]), readout([[1]])])
    result = certify(silent, target("x - x"), 1, 1)
    assert result.verdict == "undecided"
    assert "at most 2" in result.scope
    assert certify(silent, target("1/x"), 1, 2).verdict == "undecided"


def test_a_fault_at_one_point_is_found():
    spike = Network(1, [Layer([[1], [-1]], b=["2/3", "4/3"]), Layer([[1, 1]], b=-1), readout([[1]])])
    assert certify(spike, target(0), 1, "1/2").counterexample.input == ((Fraction(1, 3),),)


def test_regions_and_displaced_inputs_can_fail():
    F = target("x**2")
    phi = static_approximation.approximant(F, Fraction(1, 8))
    assert static_approximation.one_region(phi, F).verdict == "proved"
    assert static_approximation.one_region(replace(phi, b_U=[0, *phi.b_U[1:]]), F).verdict == "refuted"
    assert approximate_inputs.tolerates(phi, F, Fraction(1, 4), Fraction(1, 20)).verdict == "proved"
    assert approximate_inputs.tolerates(phi, F, Fraction(1, 4), Fraction(1, 10)).verdict == "refuted"


def test_resets():
    verdicts = [continuous_causal.under_reset(reset).verdict for reset in ("zero", "subtract", "printed-1")]
    assert verdicts == ["proved", "proved", "refuted"]


def test_printed_copy_blocks_forget_the_first_step():
    mesh, x = tabulate(target(RUNNING_SUM), 2, 4), [["1/4", 0], [0, "1/4"]]
    assert exact_outputs(network(mesh), x) == ((0.25,), (0.5,))
    assert exact_outputs(network(mesh, copy_bias=0), x) == ((0,), (0.5,))
    assert prover.check("D.8", T=2, eps=0.5, as_printed=True).verdict == "refuted"


@both_networks
def test_the_size_in_a_refusal_is_about_right(construct):
    mesh = design(target(POLYNOMIAL), 3, "1/2")
    neurons, _ = (continuous_causal.size if construct is network else continuous_causal.shallow_size)(mesh.shapes)
    assert neurons == pytest.approx(construct(mesh).neurons, rel=0.05)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"eps": "1e-4"}, r"about 10,\d00,000,000 neurons .* limit of 5,000,000 neurons"),
        ({"eps": "0.02"}, "neurons .* in a proof"),
        ({"eps": "0.0004", "f": "x"}, "dense synapses"),
        ({"T": 5000}, "only two cells"),
        ({"T": 0}, "T must be at least 1"),
        ({"eps": 0}, "eps must be positive"),
        ({"layers": 3}, "layers is 2"),
        ({"K": "1,-1"}, "lower end first"),
        ({"K": "1"}, "a lower and an upper end"),
        ({"K": "0,1;0,1", "n": 3}, "2 sides"),
        ({"f": "1/x"}, "a divisor may be 0"),
        ({"f": "sqrt(x)"}, "sqrt may be negative"),
        ({"f": "exp(exp(9*x))"}, "may exceed"),
        ({"f": "z"}, "unknown variable 'z'"),
        ({"f": "y1"}, "f reads y1"),
        ({"f": "x, y; x"}, "number of outputs"),
        ({"f": "2x"}, "cannot read"),
        ({"f": "x**101"}, "power is past"),
        ({"f": "sin(x, y)"}, "cannot take 2"),
        ({"f": "print(x)"}, "not supported"),
        ({"f": "+x" * 200}, "nesting"),
        ({"f": sympy.Symbol("pi")}, "unknown variable 'pi'"),
        ({"f": sympy.Symbol("x") / 3.0}, "use a Fraction"),
    ],
)
def test_bad_input(parameters, message):
    with pytest.raises(InputError, match=message):
        prover.check("continuous-causal", **parameters)


@pytest.fixture(scope="module")
def proof():
    return continuous_causal.under_reset("zero").certificates[0]


def with_spec(proof, **changes):
    return replace(proof, question=replace(proof.question, spec=replace(proof.question.spec, **changes)))


def with_states(proof, change):
    first, second = proof.stages
    return replace(proof, stages=(first, replace(second, states=tuple(map(change, second.states)))))


def with_course(proof, **changes):
    return with_states(proof, lambda state: replace(state, spec=state.spec._replace(**changes)))


def with_tree(proof, change):
    return with_states(proof, lambda state: replace(state, tree=change(state.tree)))


@pytest.mark.parametrize(
    ("forge", "reason"),
    [
        (lambda p: with_spec(p, eps=Fraction(3, 4)), "step 2.*does not accept"),
        (lambda p: with_spec(p, target=target("y + x0; y - x1")), "step 2.*does not accept"),
        (lambda p: with_spec(p, target=target(RUNNING_SUM, K=(-2, 1))), "step 1"),
        (lambda p: with_course(p, error=(0, 0)), "no such state"),
        (lambda p: with_course(p, y=((0, 0),)), "no such state"),
        (lambda p: with_course(p, y=()), "no such state"),
        (lambda p: with_course(p, t=0), "no such state"),
        (lambda p: with_tree(p, lambda tree: replace(tree, at=Fraction(1, 100))), "does not accept"),
        (lambda p: with_tree(p, lambda tree: replace(tree.below, run=tree.run + tree.below.run)), "does not accept"),
        (lambda p: replace(p, stages=p.stages[:1]), "step 1"),
        (lambda p: replace(p, question=replace(p.question, steps=None)), "step 2"),
    ],
)
def test_forged_proofs_are_rejected(proof, forge, reason):
    assert boxes.check(pickle.loads(pickle.dumps(proof))).statement == proof.question.statement
    with pytest.raises(Rejected, match=reason):
        boxes.check(forge(proof))


def test_a_certificate_rechecks_without_sympy(cli, tmp_path):
    made = cli("check", "D.8", "f=tanh(x + y/2)", "K=0,1", "eps=1/4", "--json", "--certificate", "proof.json")
    assert made.returncode == 0, made.stderr
    program = "import sys, prover; print(prover.recheck('proof.json').statement, {'sympy', 'z3'} & set(sys.modules))"
    again = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert again.stdout.strip() == f"{json.loads(made.stdout)['statement']} set()", again.stderr
    path = tmp_path / "proof.json"
    path.write_text(path.read_text().replace("tanh(", "exp("))
    forged = prover.recheck(path)
    assert forged.verdict == "undecided"
    assert "rejected" in repr(forged)


def test_as_printed_uses_the_printed_reset_and_the_papers_parameters_are_taken():
    assert prover.check("D.8", T=2, eps="1/2", f="1", as_printed=True).verdict == "refuted"
    assert prover.check("universality", T=2, eps=1, f="x + y/2", n=1, m=1).verdict == "proved"
    for name in ("D.1", "D.4", "D.8"):
        with pytest.raises(prover.InputError, match="outputs of f, which is 1"):
            prover.check(name, m=2)
