"""The kernel's replay and box rules: hand-written proofs pass, and each forgery fails for its own reason."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

from prover import EveryMap, Layer, Machine, Network, Rule, causal_map, readout
from prover.kernel.boxes import BoxProof, Known, Leaf, Split, Stage, State, check
from prover.kernel.findings import Rejected
from prover.kernel.replay import first_violation
from prover.model.circuit import Circuit
from prover.model.error_bound import ErrorBound, Target
from prover.model.intervals import ANY, BIT, Interval
from prover.model.network import Gate
from prover.model.specs import Question
from prover.verbs.judge import certified, replayed

# Fires on every second spike.
HALVER = Network(1, [Layer([[F(1, 2)]], beta=1)])
RULES = {
    "even": (Rule("0", "0", "even"), Rule("1", "0", "odd")),
    "odd": (Rule("0", "0", "odd"), Rule("1", "1", "even")),
}
SPEC = Machine(1, 1, "even", RULES)
RUN = ("s0.0",)
EVEN = State("even", {"u0.0": 0}, Split((), "x0", 1, Leaf(RUN, (0,)), Leaf(RUN, (1,))))
ODD = State("odd", {"u0.0": F(1, 2)}, Split((), "x0", 1, Leaf(RUN, (1,)), Leaf(RUN, (0,))))
SILENT = Machine(1, 1, "q", {"q": (Rule("-", "0", "q"),)})


def proof(*states, network=HALVER, spec=SPEC, steps=None, common=None):
    return BoxProof(Question(network, spec, steps), (Stage(common or {}, (), states),))


def test_a_closed_list_proves_all_lengths():
    theorem = check(proof(EVEN, ODD))
    assert theorem.scope == "all binary inputs of any length"
    assert theorem.trusts == ("kernel",)
    assert "gives the outputs of the spec (2 reachable states, 4 rows)" in theorem.statement


FORGERIES = {
    "weight": (
        proof(EVEN, ODD, network=Network(1, [Layer([[F(1, 3)]], beta=1)])),
        "state 0: u0.0 must lie in 1/2, but",
    ),
    "start": (proof(EVEN, ODD, network=Network(1, [Layer([[F(1, 2)]], beta=1, u0=-1)])), "at the start: u0.0"),
    "start in the common box": (proof(EVEN, ODD, common={"u0.0": F(1, 2)}), "at the start: u0.0"),
    "common box not kept": (proof(EVEN, ODD, common={"u0.0": 0}), "step 1, common box: u0.0"),
    "threshold test": (
        proof(EVEN, ODD, network=Network(1, [Layer([[F(1, 2)]], beta=1, fires=">")])),
        "step 1, state 1: the spec does not accept output 0 on input 1",
    ),
    "spec row": (
        proof(EVEN, ODD, spec=replace(SPEC, rules=RULES | {"odd": (Rule("0", "1", "odd"), RULES["odd"][1])})),
        "does not accept output 0 on input 0",
    ),
    "first state": (proof(ODD, EVEN), "^the first state is not the one in which the spec starts$"),
    "no state": (proof(), "the first state"),
    "no stage": (BoxProof(Question(HALVER, SPEC, 3), ()), "the first state"),
    "dropped state": (proof(EVEN), "the spec moves to 'odd', and the leaf lists no such state"),
    "too few stages": (proof(EVEN, steps=2), "moves to 'odd'"),
    "negative index": (proof(replace(EVEN, tree=replace(EVEN.tree, above=Leaf(RUN, (-1,)))), ODD), "no such state"),
    "dropped successor": (proof(replace(EVEN, tree=replace(EVEN.tree, below=Leaf(RUN, ()))), ODD), "moves to 'even'"),
    "dropped split": (proof(EVEN, replace(ODD, tree=Leaf(RUN, (0, 1)))), r"output \[0, 1\] on input \[0, 1\]"),
    "moved split": (proof(EVEN, replace(ODD, tree=replace(ODD.tree, at=2))), "does not accept"),
    "unevaluated": (proof(EVEN, replace(ODD, tree=replace(ODD.tree, above=Leaf((), (0,))))), "does not accept"),
    "untracked": (proof(EVEN, replace(ODD, box={})), "does not accept"),
}


@pytest.mark.parametrize(("forged", "reason"), FORGERIES.values(), ids=FORGERIES)
def test_a_forgery_is_rejected_for_its_reason(forged, reason):
    with pytest.raises(Rejected, match=reason):
        check(forged)
    assert certified("It holds.", check, forged).verdict == "undecided"


def test_the_last_step_needs_no_successor_and_later_stages_prove_nothing():
    assert check(proof(EVEN, steps=1)).scope == "all 2^1 inputs of 1 step"
    stages = (Stage({}, (), (EVEN,)), Stage({}, (), (replace(EVEN, tree=Leaf((), ())),)))
    assert check(BoxProof(Question(HALVER, SPEC, 1), stages))


def test_only_the_last_stage_may_follow_itself():
    first = Stage({}, (), (replace(EVEN, tree=replace(EVEN.tree, below=Leaf(RUN, (1,)), above=Leaf(RUN, (0,)))),))
    swapped = [replace(s, tree=replace(s.tree, below=s.tree.above, above=s.tree.below)) for s in (ODD, EVEN)]
    assert check(BoxProof(Question(HALVER, SPEC, None), (first, Stage({}, (), tuple(swapped)))))
    with pytest.raises(Rejected, match="step 2, state 0"):
        check(BoxProof(Question(HALVER, SPEC, None), (first, Stage({}, (), (ODD, EVEN)))))


def test_an_open_end_proves_that_a_creeping_neuron_never_fires():
    creeper = Network(1, [Layer([[F(1, 2)]], beta=F(1, 2))])

    def within(box):
        return proof(State("q", {"u0.0": box}, Leaf(RUN, (0,))), network=creeper, spec=SILENT)

    assert check(within(Interval(0, 1, hi_open=True)))
    with pytest.raises(Rejected, match="does not accept"):
        check(within(Interval(0, 1)))


def test_a_split_on_a_spike_narrows_the_potential_and_keeps_both_cases():
    hidden = Network(1, [Layer([[F(1, 3)]], beta=1, fires=">"), Layer([[0]])])
    tree = Split(("s0.0", "s1.0"), "s0.0", 1, Leaf((), (0,)), Leaf((), (1,)))
    states = [State("q", {"u0.0": Interval(0, 1)}, tree), State("q", {"u0.0": 0}, tree)]
    assert check(proof(*states, network=hidden, spec=SILENT))
    wrong = replace(states[0], tree=replace(tree, below=Leaf((), (1,))))
    with pytest.raises(Rejected, match=r"u0.0 must lie in 0, but is \[0, 1\]"):
        check(proof(wrong, states[1], network=hidden, spec=SILENT))


def test_a_leaf_answers_to_every_row_that_it_meets():
    both = Machine(1, 1, "q", {"q": (Rule("0", "0", "q"), Rule("1", "0", "r")), "r": (Rule("-", "1", "r"),)})
    with pytest.raises(Rejected, match="moves to 'r'"):
        check(proof(State("q", {}, Leaf(RUN, (0,))), network=Network(1, [Layer([[0]])]), spec=both))


def test_every_map_needs_the_gate_that_the_input_selects():
    def table(first, second):
        rows = Layer([[-1], [1]], b=[1, 0])
        net = Network(1, [rows, Layer([[Gate(first), Gate(second)]])])
        leaf = Leaf(("s0.0", "s0.1", "s1.0"), ())
        tree = Split((), "x0", 1, Split((), "g0", 1, leaf, leaf), Split((), "g2", 1, leaf, leaf))
        return proof(State((1, 0), {}, tree), network=net, spec=EveryMap(1, 1, 1), steps=1)

    assert check(table(0, 2)).scope == "all 2^2 tables, each on all 2^1 inputs of 1 step"
    with pytest.raises(Rejected, match="does not accept"):
        check(table(2, 0))


def test_only_spikes_and_gates_are_bits_unasked():
    assert [Known()[name] for name in ("s0.0", "g0", "v0.0", "c0.0", "last u0.0")] == [BIT, BIT, ANY, ANY, ANY]


def test_the_common_box_follows_the_synaptic_current():
    def settling(bound):
        stage = Stage({"c0.0": Interval(0, bound)}, RUN, (State("q", {}, Leaf((), (0,))),))
        return BoxProof(Question(Network(1, [Layer([[1]], alpha=F(1, 2), theta=3)]), SILENT, None), (stage,))

    assert check(settling(2))
    with pytest.raises(Rejected, match=r"c0.0 must lie in \[0, 1\], but is \[0, 3/2\]"):
        check(settling(1))


class Borrowed(ErrorBound):
    trusts = ("kernel", "arb")


def test_each_channel_has_its_own_domain_and_the_spec_says_what_is_trusted():
    spec = Borrowed(Target(((0,),), ((0, 1), (0, 5)), None), 2)
    first, second = (Network(2, [readout([row])]) for row in ([1, 0], [0, 1]))
    state = State(spec.start, {}, Leaf(("v0.0",), ()))
    assert check(proof(state, network=first, spec=spec, steps=1)).trusts == ("kernel", "arb")
    with pytest.raises(Rejected, match=r"does not accept output \[0, 5\]"):
        check(proof(state, network=second, spec=spec, steps=1))
    assert first_violation(Question(second, spec, 1), ((1, 5),)) == 1
    with pytest.raises(Rejected, match="outside"):
        first_violation(Question(first, spec, 1), ((5, 1),))


def test_gates_are_not_replayed():
    with pytest.raises(Rejected, match=r"^a network with gates has no single run to replay$"):
        first_violation(Question(Network(1, [Layer([[Gate(0)]])]), EveryMap(1, 1, 1), 1), ((1,),))


def test_the_kernel_gives_up_when_told_to():
    def tick():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        check(proof(EVEN, ODD), tick)


def test_replay_finds_the_first_violation():
    question = Question(HALVER, SILENT, 4)
    assert first_violation(question, ((1,), (0,), (1,), (1,))) == 3
    found = replayed(question, ((1,), (1,), (0,))).counterexample
    assert (found.input, found.expected, found.got) == (((1,), (1,)), ((0,), (0,)), ((0,), (1,)))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (((1,), (0,)), "^the network meets the spec on this input$"),
        (((0,), (2,)), "step 2: the input lies outside"),
        (((F(1, 2),),), "step 1: the input lies outside"),
        (((1, 1),), "outside"),
        (((1,),) * 5, "has 5 steps, the question 4"),
    ],
)
def test_replay_refuses_what_is_no_counterexample(rows, reason):
    question = Question(HALVER, SILENT, 4)
    with pytest.raises(Rejected, match=reason):
        first_violation(question, rows)
    assert replayed(question, rows).verdict == "undecided"


def test_replay_stops_where_the_obligation_ends():
    partial = Machine(1, 1, "q", {"q": (Rule("0", "0", "q"),)})
    with pytest.raises(Rejected, match="step 1: the spec has no single next state"):
        first_violation(Question(HALVER, partial, None), ((1,), (1,)))
    table = causal_map(lambda t, x, y: [0], n=1, m=1, T=2)
    assert first_violation(Question(HALVER, table.machine, 2), ((1,), (1,))) == 2


def test_only_nodes_that_are_alike_share_a_law():
    w = F(1, 3)
    layer = Layer([[w, 0], [0, w], [-w, 0], [w, w], [w, 0], [w, 0]], b=[0, 0, 0, 0, 1, 0], theta=[1, 1, 1, 1, 1, 2])
    circuit = Circuit(Network(2, [layer]))
    first, *others = (circuit[name].law for name in circuit.outputs)
    assert [law is first for law in others] == [True, False, False, False, False]
