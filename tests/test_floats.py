"""`floats`, against hardware, PyTorch and a simulator that sums in random orders and fuses at random."""

import json
import math
import random
from fractions import Fraction as F

import numpy as np
import oracle
import pytest

import prover
from prover import InputError, Layer, Network, Source, floats, readout
from prover.formats import trains
from prover.model.circuit import Circuit
from prover.rounding import search
from prover.rounding.bounds import Bounds
from prover.rounding.exact import exact_spikes
from prover.rounding.machine import ORDERS, bfloat16
from prover.rounding.precision import PRECISIONS
from prover.rounding.screen import close_neurons
from prover.rounding.shadow import Shadow, TooMany, follow
from prover.rounding.sweep import close_calls

DTYPES = list(PRECISIONS)
# Significant bits, and the exponents of the smallest number and of the first that overflows.
FORMATS = {
    "float16": (11, -24, 16),
    "bfloat16": (8, -133, 128),
    "float32": (24, -149, 128),
    "float64": (53, -1074, 1024),
}


def rounded(q, dtype):
    bits, least, top = FORMATS[dtype]
    if q == 0:
        return F(0)
    q = F(q)
    exponent = q.numerator.bit_length() - q.denominator.bit_length()
    exponent += abs(q) >= F(2) ** exponent
    gap = F(2) ** max(exponent - bits, least)
    if abs(q := round(q / gap) * gap) >= 2**top:
        raise OverflowError
    return q


def scrambled_run(network, rows, dtype, rng):
    """Every layer's outputs in one legal floating-point run, with brackets and fusing drawn at random."""

    def fl(q):
        return rounded(q, dtype)

    def total(products):
        terms = [q if rng.random() < 0.5 else fl(q) for q in products if q]
        while len(terms) > 1:
            rng.shuffle(terms)
            terms.append(fl(terms.pop() + terms.pop()))
        return fl(sum(terms))

    c = [[0] * len(layer) for layer in network.layers]
    u = [[fl(layer.at("u0", i)) for i in range(len(layer))] for layer in network.layers]
    history = []
    for t, row in enumerate(rows):
        history.append([list(map(fl, row))])
        for k, layer in enumerate(network.layers):
            history[t].append([])
            for i in range(len(layer)):
                b, alpha, beta, theta, v_reset, b_v = (
                    fl(layer.at(name, i)) for name in ("b", "alpha", "beta", "theta", "v_reset", "b_v")
                )
                terms = [alpha * c[k][i], b] + [
                    fl(w) * history[t - s.delay][s.layer + 1][j]
                    for s in network.incoming(k)
                    if t >= s.delay
                    for j, w in s.W.rows[i].items()
                ]
                c[k][i] = total(terms)
                terms = [beta * u[k][i], b_v, *rng.choice([terms, [c[k][i]]])]
                p = u[k][i] > theta or (u[k][i] == theta and layer.fires == ">=")
                if layer.fires and p and layer.reset in ("subtract-late", "subtract-snntorch"):
                    terms.append(-theta)
                v = 0 if layer.fires and p and layer.reset == "zero-late" else total(terms)
                s = int(v > theta or (v == theta and layer.fires == ">="))
                after = {
                    "zero": v_reset if s else v,
                    "subtract": v - s * theta,
                    "subtract-snntorch": v + (p - s) * theta,
                    "printed-1": (v - theta) * (1 - s),
                    "printed-15": v * s,
                }
                u[k][i] = fl(after.get(layer.reset, v)) if layer.fires else v
                history[t][-1].append(s if layer.fires else v)
    return history


def spikes(network, history):
    return [[step[k + 1] for k, layer in enumerate(network.layers) if layer.fires] for step in history]


def changes_a_spike(network, rows, dtype, rng):
    exact = spikes(network, oracle.layer_outputs(network, rows))
    return spikes(network, scrambled_run(network, rows, dtype, rng)) != exact


def near_ties(dtype):
    """Numbers whose sums land on the threshold, or within a few roundings of it."""
    ulp = F(1, 2 ** FORMATS[dtype][0])
    return [*oracle.TIES, F(1, 10), F(9, 10), ulp, -ulp / 2, 3 * ulp / 4, 1 - ulp, 1 + 2 * ulp, F(1, 2) - ulp]


def check_witness(network, result):
    found = result.counterexample
    exact = oracle.layer_outputs(network, found.input)
    k = -1 if found.values["compared"] == "outputs" else network.spiking_layer(found.values["layer"]) + 1
    assert found.expected == tuple(tuple(step[k]) for step in exact)
    assert found.expected[: found.step - 1] == found.got[: found.step - 1]
    assert found.expected[found.step - 1] != found.got[found.step - 1]


@pytest.mark.parametrize("dtype", DTYPES)
def test_no_legal_run_contradicts_a_proof_on_one_input(dtype):
    rng, verdicts = random.Random(dtype), []
    for _ in range(120):
        network = oracle.random_network(rng, 2, 2, near_ties(dtype), readout=False)
        rows = [[rng.choice([0, 1, 1, F(1, 3), F(1, 2)]) for _ in range(2)] for _ in range(4)]
        result = floats(network, rows, dtype=dtype)
        verdicts.append(result.verdict)
        if result:
            assert not any(changes_a_spike(network, rows, dtype, rng) for _ in range(4))
        elif result.verdict == "refuted":
            check_witness(network, result)
    assert verdicts.count("proved") > 50 and verdicts.count("refuted") > 2


@pytest.mark.parametrize("dtype", DTYPES)
def test_no_legal_run_contradicts_a_proof_on_all_inputs(dtype):
    rng, verdicts = random.Random(dtype), []
    for _ in range(40):
        network = oracle.random_network(rng, 1, 1, near_ties(dtype), readout=False)
        result = floats(network, steps=3, dtype=dtype)
        verdicts.append(result.verdict)
        if result:
            assert not any(changes_a_spike(network, rows, dtype, rng) for rows in oracle.all_inputs(1, 3))
        elif result.verdict == "refuted":
            check_witness(network, result)
    assert verdicts.count("proved") > 15 and "refuted" in verdicts


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_screen_passes_no_neuron_that_the_exact_bound_doubts(dtype):
    rng, p, passed = random.Random(dtype), PRECISIONS[dtype], 0
    for _ in range(80):
        network = oracle.random_network(rng, 2, 2, near_ties(dtype), max_layers=3, readout=False)
        rows = tuple(tuple(rng.choice([0, 1, 1, 1, F(1, 3)]) for _ in range(2)) for _ in range(5))
        circuit, layers = Circuit(network), search.watched(network)
        names = search.names_in(circuit, layers)
        fired = exact_spikes(circuit, names, rows)
        for name in set(names) - close_neurons(circuit, layers, p, rows, fired):
            passed += 1
            assert follow(Shadow(circuit, [name], Bounds(p)), rows, fired) is None
    assert passed > 100


def test_a_wide_network_gets_the_same_answer_by_the_quick_ways(monkeypatch):
    rng = random.Random(0)
    network = Network(3, [*dense(rng, 3, 20).layers, readout([["1/3"] * 20]), Layer([[0]] * 4, b="1/10", beta=1)])
    rows = [[rng.randrange(2) for _ in range(3)] for _ in range(20)]
    answers = []
    for quick in (False, True):
        monkeypatch.setattr(search, "LONG", 0 if quick else math.inf)
        monkeypatch.setattr("prover.rounding.exact.is_small", lambda *_, quick=quick: not quick)
        results = [floats(network, rows, dtype=dtype) for dtype in DTYPES]
        answers.append([(r.verdict, r.counterexample and r.counterexample.got) for r in results])
    assert answers[0] == answers[1] and {verdict for verdict, _ in answers[0]} >= {"proved", "refuted"}


def dense(rng, inputs, n, reset="zero"):
    def weights(height, width):
        return [[F(rng.randint(-500000, 900000), 1000003) for _ in range(width)] for _ in range(height)]

    return Network(inputs, [Layer(weights(n, inputs), weights(n, n), alpha="1/2", beta="9/10", reset=reset)])


@pytest.mark.parametrize("reset", oracle.RESETS)
def test_the_sweep_misses_no_changed_spike(reset, monkeypatch):
    monkeypatch.setattr("prover.rounding.sweep.RARE", 1)
    monkeypatch.setattr("prover.rounding.sweep.LANES", 8)
    rng, cleared = random.Random(reset), 0
    for _ in range(3):
        network = dense(rng, 1, 2, reset)
        circuit = Circuit(network)
        close = set(close_calls(circuit, circuit.outputs, PRECISIONS["bfloat16"], [(0,), (1,)], 5))
        for rows in oracle.all_inputs(1, 5):
            if not any(rows[:t] in close for t in range(1, 6)):
                cleared += 1
                assert not changes_a_spike(network, rows, "bfloat16", rng)
    assert cleared > 10


def test_the_sweep_finds_the_one_input_that_goes_wrong():
    """The potential spells the input in base 3, so one input of 2^14 meets the threshold."""
    rng = random.Random(1)
    bits = [1, *(rng.randrange(2) for _ in range(13))]
    beta = F(2, 3)
    weights = [[1 + F(1, 997)], [0]]
    theta = sum(beta**k * bit for k, bit in enumerate(reversed(bits))) * weights[0][0]
    network = Network(1, [Layer(weights, beta=beta, theta=[theta, 1], reset="none")])
    result = floats(network, steps=14, dtype="float64")
    assert not result and floats(network, steps=13, dtype="float64")
    assert (result.counterexample.input if result.counterexample else result.details["input"]) == tuple(zip(bits))


def test_the_sweep_gives_way_to_merging_where_ties_are_by_design():
    circuit = Circuit(Network(1, [Layer([[1]])]))
    with pytest.raises(TooMany):
        list(close_calls(circuit, circuit.outputs, PRECISIONS["float32"], [(0,), (1,)], 5))


def test_a_dense_network_is_cleared_on_a_million_inputs():
    assert floats(dense(random.Random(0), 2, 4), steps=10, dtype="float64")


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_rounding_is_the_hardwares(dtype):
    rng, p = random.Random(0), PRECISIONS[dtype]
    for _ in range(2000):
        x = math.ldexp(
            rng.randint(-(2 ** (p.bits + 2)), 2 ** (p.bits + 2)), rng.randint(-p.depth - 4, p.top - p.bits - 3)
        )
        wanted = F(float(np.dtype(dtype).type(x)))
        assert p.nearest(F(x)) == rounded(F(x), dtype) == wanted == F(p.rounded(int(F(x) * p.one)), p.one)


def test_bfloat16_is_pytorchs(torch):
    rng = np.random.default_rng(0)
    a, b = torch.from_numpy(rng.integers(-(2**15), 2**15, (2, 20000), dtype=np.int16)).view(torch.bfloat16)
    b[::2] = a[::2] * torch.from_numpy(rng.normal(size=10000)).bfloat16()  # near enough in size to round
    for operation in (lambda x, y: x + y, lambda x, y: x * y):
        ours = [bfloat16(operation(x, y)) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
        np.testing.assert_array_equal(ours, operation(a, b).double().numpy())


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
