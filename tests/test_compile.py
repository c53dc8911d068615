"""The readers of state machines, and the compiler."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from oracle import simulate

import prover
from prover import InputError, Layer, Machine, Network, Rule
from prover.formats import dot, kiss2
from prover.verbs import compile as verb

pytestmark = pytest.mark.filterwarnings("ignore:[xy]0 is", "ignore::DeprecationWarning")
EXAMPLES = Path(__file__).parents[1] / "examples"
PUBLIC = [f"{name}.kiss2" for name in ["bbara", "dk27", "kirkman", "lion", "mark1", "planet", "s298", "scf", "tbk"]]
PUBLIC += ["OpenSSL_1.0.2_server_regular.dot", "coffee_mealy.dot", "tcp_server_ubuntu_trans.dot"]


def fits(cube, bits):
    return all(c in ("-", str(int(b))) for c, b in zip(cube, bits, strict=True))


def walk(rng, machine, steps):
    """A random input within the spec, and for each step the output patterns that bind."""
    state, xs, binding = machine.initial, [], []
    while len(xs) < steps and machine.rules.get(state):
        rules = machine.rules[state]
        xs.append([rng.randint(0, 1) if c == "-" else int(c) for c in rng.choice(rules).when])
        matching = [rule for rule in rules if fits(rule.when, xs[-1])]
        binding.append([rule.then for rule in matching])
        state = next((rule.to for rule in matching if rule.to), None)
    return xs, binding


def conforms(ys, binding):
    return all(fits(cube, y) for y, cubes in zip(ys, binding, strict=True) for cube in cubes)


@pytest.mark.parametrize("name", PUBLIC)
def test_public_machines_compile_with_a_certificate(shared, tmp_path, name):
    machine = prover.load(shared / "data/fsm" / name)
    network, result = verb.compiled(machine, compare=False)
    prover.save_certificate(result, tmp_path / "proof.json")
    again = prover.recheck(tmp_path / "proof.json")
    assert again.verdict == "proved"
    assert "any length" in again.scope
    xs, binding = walk(random.Random(0), machine, 12)
    assert conforms(simulate(network, xs), binding)


def random_machine(rng):
    """Overlapping rows, free outputs and missing successors, as far as they agree."""
    states, rules = "abc", {"a": (Rule("111", "1-", "b"),)}
    for _ in range(25):
        cubes = ("".join(rng.choices("01-", k=k)) for k in (3, 2))
        state, rule = rng.choice(states), Rule(*cubes, rng.choice([*states, None]))
        try:
            rules = Machine(3, 2, "a", rules | {state: (*rules.get(state, ()), rule)}).rules
        except InputError:
            continue
    return Machine(3, 2, "a", rules)


def test_random_machines_compile_with_margins_and_one_spike():
    rng = random.Random(1)
    for _ in range(100):
        machine = random_machine(rng)
        hidden, readout = prover.compile(machine).layers
        xs, binding = walk(rng, machine, 10)
        assert all(sum(spikes) == 1 for spikes in simulate(Network(3, [hidden]), xs))
        for change in ({"fires": ">=", "theta": "19/10"}, {"theta": "1/10"}, {"reset": "subtract-late"}):
            assert conforms(simulate(Network(3, [replace(hidden, **change), readout]), xs), binding)


def test_the_compiled_network_runs_in_norse(torch, tmp_path):
    import nir
    import norse.torch

    machine = prover.load(EXAMPLES / "lock.kiss2")
    prover.save(prover.compile(machine), tmp_path / "lock.nir", dt="1e-3")
    model = norse.torch.from_nir(nir.read(tmp_path / "lock.nir"), dt=1e-3)
    xs, binding = walk(random.Random(2), machine, 200)
    ys, state = [], None
    for x in xs:
        y, state = model(torch.tensor([x], dtype=torch.float32), state)
        ys.append(y[0].tolist())
    assert {tuple(y) for y in ys} == {(0, 0), (0, 1), (1, 0)}
    assert conforms(ys, binding)


def test_a_wrong_network_is_never_handed_out(monkeypatch):
    monkeypatch.setattr(verb, "one_layer", lambda machine: Network(1, [Layer([[1]])]))
    with pytest.raises(RuntimeError, match="refuted"):
        prover.compile(prover.load(EXAMPLES / "parity.csv"))


def test_command_compares_with_the_paper(cli, tmp_path):
    (tmp_path / "map.csv").write_text("t,x0,y0\n1,-,0\n2,0,0\n2,1,1\n")
    done = cli("compile", "map.csv", "-o", "net.json", "--json")
    sizes = json.loads(done.stdout)["details"]
    assert (sizes["compiled"]["neurons"], sizes["compiled"]["spikes_a_step"]) == (3, 1)
    assert (sizes["paper"]["hidden_layers"], sizes["paper"]["neurons"]) == (6, 34)
    assert cli("equiv", "map.csv", "net.json").returncode == 0
    assert cli("compile", "net.json", "-o", "again.json").returncode == 2


def test_one_layer_has_the_stated_size():
    for n, m, T in [(1, 1, 2), (1, 1, 8), (2, 2, 4), (2, 2, 8)]:
        assert len(prover.build("one-layer", n=n, m=m, T=T).layers[0]) == 2**n + (T - 1) * 2 ** (n + m)


def test_kiss2_stars_and_first_state():
    machine = kiss2.loads("# a comment\n.i 2\n.o 1\n1- * b 1  # reset\n\n00\ta\t*\t0\r\n01 b a -\n.e\n")
    assert machine.initial == "a"
    assert machine.rules == {
        "a": (Rule("1-", "1", "b"), Rule("00", "0", None)),
        "b": (Rule("1-", "1", "b"), Rule("01", "-", "a")),
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no rows"),
        ("1 a a", "line 3: a row is"),
        ("11 a a 1", "line 3: '11' is not 1 inputs"),
        ("1 a a 2", "line 3: '2' is not 1 outputs"),
        ("1 a a 1\n- a a 0", "overlap and disagree"),
        ("1 a a 1\n- * b 1", "overlap and disagree"),
        ("1 a a -", "constrains no output"),
        (".p 2\n1 a a 1", "declares 2 rows, and the file has 1"),
        (".s 1\n1 a A 1", "declares 1 states, and the file has 2"),
        (".r b\n1 a a 1", "which no row has"),
        (".i 2", "given twice"),
        (".x 2", "unknown header"),
        (".p many", "whole number"),
        ("1 * * 1", "name the first"),
        ("1 a a 1\n.e\n0 a a 1", "line 5: there is more"),
    ],
)
def test_bad_kiss2(rows, message):
    with pytest.raises(InputError, match=message):
        kiss2.loads(f".i 1\n.o 1\n{rows}")


def test_dot_symbols_are_one_hot_in_sorted_order():
    text = """digraph { // quoted or bare, a state is the same
        __start0 -> "b"; a -> "a":n [label="z / p/q"]
        subgraph s { b -> a [label="k/ o"] } }"""
    with pytest.warns(UserWarning) as told:
        machine = dot.loads(text)
    assert machine == Machine(2, 2, "b", {"a": (Rule("01", "01", "a"),), "b": (Rule("10", "10", "a"),)})
    assert [str(note.message) for note in told] == ["x0 is 'k', x1 is 'z'", "y0 is 'o', y1 is 'p/q'"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("a -> ", "line 1, column"),
        ("a -> a", "needs one label"),
        ('a -> a [label="x/y/z"]', "needs one label"),
        ("a -> a [label=<x<br/>y>]", "HTML label"),
        ('a -> a [label="x/y"]; a -> b [label="x/y"]', "two edges for the input 'x'"),
        ('a -> a [label="x/y"]; __start1 -> b', "exactly one first state"),
        ('b -> a [label="x/y"]', "no edge leaves the first state"),
        ('a -> {a b} [label="x/y"]', "groups"),
        ('a -> a [label="x/y"] } digraph {', "one digraph"),
    ],
)
def test_bad_dot(body, message, capsys):
    with pytest.raises(InputError, match=message):
        dot.loads(f"digraph {{ __start0 -> a; {body} }}")
    assert capsys.readouterr().out == ""
