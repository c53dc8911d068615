"""NIR's nodes and graphs, cases after public bug reports, and files that must be refused."""

import random
from fractions import Fraction as F

import h5py
import nir
import numpy as np
import pytest
from nir_files import a, chain, graph, lif, saved, train
from oracle import simulate

import prover
from prover import InputError, Layer, Network
from prover.formats import graphs
from prover.formats.loading import load_network

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def read(tmp_path):
    return lambda graph, dt=1, **options: prover.load(saved(tmp_path, graph), dt=dt, **options)


def column(*values):
    return [[F(value)] for value in values]


def test_late_subtraction_differs_at_step_2(read):
    x = column("3/2", "7/8")
    late, at_once = (read(chain(1, lif()), reset=rule) for rule in ("subtract-late", "subtract"))
    assert (train(prover.run(late, x).rows), train(prover.run(at_once, x).rows)) == ("10", "11")


@pytest.mark.parametrize(("fires", "spikes"), [(">=", "010101"), (">", "001001"), (None, "001001")])
def test_the_threshold_test_decides_a_tie(read, fires, spikes):
    found = prover.run(read(chain(1, nir.IF(a(1), a(1))), fires=fires), column(*["1/2"] * 6))
    assert (train(found.rows), found.tie.step) == (spikes, 2)


def test_an_if_node_does_not_leak(read):
    assert train(simulate(read(chain(1, nir.IF(a(1), a(1)))), column(*["1/8"] * 16))).index("1") + 1 == 9


def test_an_if_node_has_gain_r_dt_and_says_so(read):
    with pytest.warns(UserWarning, match=r"gain is r\*dt"):
        assert read(chain(1, nir.IF(a(1), a(1))), dt="1/4").layers[0].W.rows == ({0: F(1, 4)},)


def test_norses_scaled_tau_is_refused(read):
    with pytest.raises(InputError, match=r"decay would be -499.*Norse.*meant is then 0\.5"):
        read(chain(1, lif(tau=2e-6, r=1)), dt=1e-3)


def test_the_decay_is_eulers_and_is_named(read):
    with pytest.warns(UserWarning, match="forward Euler"):
        network = read(chain(1, lif(r=1, theta=0.5)))
    assert simulate(network, column("9/8")) == ((1,),)
    assert simulate(read(chain(1, nir.LI(a(2), a(1), a(0)))), column("9/8")) == ((F(9, 16),),)


def test_scalar_fields_are_broadcast(read):
    network = read(chain(2, nir.Affine(a([2, 0], [0, 2], [1, 1]), np.zeros(3)), lif(())))
    assert simulate(network, [[1, 0], [1, 1]]) == ((1, 0, 0), (1, 1, 1))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_delay_is_rounded_to_its_step(read, dtype):
    network = read(chain(1, nir.Delay(np.array([0.0003], dtype))), dt=0.0001)
    assert train(simulate(network, column(1, 0, 0, 0, 0))) == "00010"


@pytest.mark.parametrize(("beta", "x", "first"), [(1, "1/100", 100), (1, "1/10", 10), ("1/2", "1/2", 0)])
def test_exact_answers_where_floats_stray(beta, x, first):
    assert train(prover.run(Network(1, [Layer([[1]], beta=beta)]), column(*[x] * 120)).rows).find("1") + 1 == first


def test_one_file_that_three_importers_read_differently(read):
    network = read(chain(1, lif(tau=2e-4)), dt=1e-4)
    assert train(simulate(network, column(1, 0, "3/4", "3/4", "3/2", 0))) == "000110"
    assert network.reading == "dt=0.0001, forward Euler, fires >, reset zero"


@pytest.mark.parametrize("beta", [0.9, 0.95, 0.55, 0.5, 0.0, 0.99])
def test_a_decay_is_the_float32_that_the_framework_ran_with(read, beta):
    tau = np.float32(1e-4) / (1 - np.float32(beta))
    (layer,) = read(chain(1, lif(tau=tau, r=tau / np.float32(1e-4))), dt=1e-4).layers
    assert (layer.beta, layer.W.rows) == (F(float(np.float32(beta))), ({0: 1},))


def test_a_threshold_node_stays_stateless_under_any_reset(read):
    network = read(chain(1, nir.Threshold(a(1))), dt=None, reset="zero-late")
    assert train(simulate(network, column(2, 2, 1, 2))) == "1101"


def random_node(rng, n):
    def pick(*choices):
        return np.array([rng.choice(choices) for _ in range(n)], dtype=float)

    def weights():
        return np.array([pick(0, 1, -1, 0.5, 2) for _ in range(n)])

    tau, tau_syn, r, leak, theta = pick(1, 2, 4), pick(1, 2), pick(1, 2, 4), pick(0, 0, 1), pick(0.5, 1)
    return rng.choice(
        [
            nir.Affine(weights(), pick(0, 0.5, 1)),
            nir.Affine(weights(), pick(0, 0.5, 1)),
            nir.Linear(weights()),
            nir.Scale(pick(0, 1, -0.5, 2)),
            nir.Delay(pick(0, 1, 2)),
            nir.Threshold(theta),
            nir.I(r),
            nir.LI(tau, r, leak),
            nir.CubaLI(tau_syn, tau, r, leak, pick(1, 2)),
            nir.IF(r, theta, pick(0, -1)),
            nir.LIF(tau, r, leak, theta, pick(0, 0.25)),
            nir.CubaLIF(tau_syn, tau, r, leak, theta, pick(0, 0.25), pick(1, 2)),
        ]
    )


def euler(node, x, state):
    """One step of one node at dt=1, from NIR's equations."""
    kind = type(node).__name__
    if kind in ("Affine", "Linear"):
        return node.weight @ x + getattr(node, "bias", 0)
    if kind == "Scale":
        return node.scale * x
    if kind == "Threshold":
        return 1.0 * (x > node.threshold)
    if kind == "Delay":
        past = state["past"] = [x, *state.get("past", [0 * x] * 2)]
        return np.array([past[int(d)][i] for i, d in enumerate(node.delay)])
    v = state.get("v", 0)
    if kind.startswith("Cuba"):
        x = state["i"] = state.get("i", 0) + (node.w_in * x - state.get("i", 0)) / node.tau_syn
    tau = getattr(node, "tau", getattr(node, "tau_mem", None))
    v = state["v"] = v + (node.r * x if tau is None else (node.v_leak - v + node.r * x) / tau)
    if not kind.endswith("F"):
        return v
    state["v"] = np.where(v > node.v_threshold, node.v_reset, v)
    return 1.0 * (v > node.v_threshold)


@pytest.mark.parametrize("costly", [False, True])
def test_random_graphs_against_a_node_by_node_interpreter(read, monkeypatch, costly):
    """Skips, cycles and delays. With late_bias every late edge simply starts at zero."""
    if costly:  # then maps in a row are kept as layers
        monkeypatch.setattr(graphs, "WIDE", 1)
        monkeypatch.setattr(graphs, "COSTLY", 1)
    rng, cycles = random.Random(costly), 0
    for _ in range(100):
        nodes = [random_node(rng, 2) for _ in range(rng.randint(1, 5))]
        edges = [(i - 1, i) for i in range(len(nodes))]
        edges += sorted({(rng.randrange(-1, len(nodes)), rng.randrange(len(nodes))) for _ in range(2)} - {*edges})
        text = " ".join(f"{i}>{j}" for i, j in edges).replace("-1", "in") + f" {len(nodes) - 1}>out"
        file = graph(2, {str(i): node for i, node in enumerate(nodes)}, text)
        try:
            network = read(file, late_bias=True)
        except InputError as error:
            assert "has no neuron on it" in str(error)
            continue
        cycles += any(i >= j for i, j in edges)
        x = [[rng.choice([0, 1, 2]) for _ in range(2)] for _ in range(5)]
        values, states, expected = dict.fromkeys(range(len(nodes)), np.zeros(2)), [{} for _ in nodes], []
        for values[-1] in np.array(x, dtype=float):
            for k, node in enumerate(nodes):
                values[k] = euler(node, sum(values[i] for i, j in edges if j == k), states[k])
            expected.append(tuple(values[len(nodes) - 1]))
        assert simulate(network, x) == tuple(expected), text
    assert cycles > 20


@pytest.mark.parametrize(("late_bias", "spikes"), [(False, "111"), (True, "011")])
def test_the_bias_on_a_cycle_in_a_nested_graph(read, late_bias, spikes):
    inner = graph(1, {"lif": lif(), "back": nir.Affine(a([0]), a(2))}, "in>lif>back>lif>out")
    network = read(chain(1, chain(1, inner)), late_bias=late_bias)
    assert train(simulate(network, column(0, 0, 0))) == spikes


def test_two_large_maps_on_a_cycle_stay_apart_and_keep_their_bias(read):
    n = 50
    maps = {"a": nir.Affine(np.ones((n, n)), np.ones(n)), "b": nir.Linear(np.ones((n, n)))}
    network = read(graph(n, {"lif": lif(n), **maps}, "in>lif>out lif>a>b>lif"))
    assert [layer.fires for layer in network.layers[:2]] == [">", None]
    assert simulate(network, [[0] * n]) == ((1,) * n,)


def test_the_reading_is_part_of_a_verdicts_scope(read):
    network = read(chain(1, lif()), reset="subtract")
    assert "dt=1, forward Euler, fires >, reset subtract" in prover.equiv(network, network, steps=2).scope


def test_rules_of_a_json_network_can_be_replaced(tmp_path):
    prover.save(Network(1, [Layer([[1]], beta=1), prover.readout([[1]])]), path := tmp_path / "net.json")
    network = prover.load(path, reset="none", fires=">")
    assert network == Network(1, [Layer([[1]], beta=1, reset="none", fires=">"), prover.readout([[1]])])
    assert (network.reading, prover.load(path).reading) == ("fires >, reset none", "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dt": None}, "--dt.*snnTorch uses 1e-4.*Norse 1e-3"),
        ({"dt": 0}, "dt must be a positive"),
        ({"dt": "1ms"}, "dt: '1ms' is not a number"),
        ({"reset": "soft"}, "unknown reset 'soft'"),
        ({"fires": "<"}, "fires must be"),
    ],
)
def test_bad_options(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read(chain(1, lif()), **options)


def conv(kernel, padding=0):
    return nir.Conv2d(None, np.ones(kernel), 1, padding, 1, 1, np.zeros(kernel[0]))


def without_shapes(node):
    node.input_shape = np.array([1, 1])
    return node


BAD = {
    "weight holds nan": chain(1, nir.Linear(a([np.nan]))),
    "weight has 2 columns, but its input is 1 wide": chain(1, nir.Linear(a([1, 1]))),
    r"tau has shape \(3,\), but its input has shape \(2,\)": chain(2, lif(3)),
    "must be positive": chain(1, lif(tau=-1)),
    "tau = inf": chain(1, lif(tau=np.inf)),
    "1.5 steps": chain(1, nir.Delay(a(1.5))),
    "steps of delay is past the limit": chain(1, nir.Delay(a(1e12))),
    "has no neuron on it": graph(1, {"a": nir.Scale(a(1))}, "in>a>a>out"),
    "'b' is not reached": graph(1, {"a": lif(), "b": lif()}, "in>a>out b>a"),
    "lists an edge twice": graph(1, {"a": lif()}, "in>a>out in>a"),
    "2 Output nodes": graph(1, {"a": lif(), "b": nir.Output(np.array([1]))}, "in>a>out a>b"),
    "takes 1 values, but 'b' sends 2": graph(1, {"a": lif(), "b": nir.Linear(a([1], [1]))}, "in>a>out a>b>a"),
    "neurons is past the limit": chain([10**6, 10**6], lif(())),
    "synapses is past the limit": chain([1, 2000, 2000], without_shapes(conv((1, 1, 9, 9))), lif(())),
    "larger than its input": chain([1, 2, 2], without_shapes(conv((1, 1, 3, 3)))),
    "no graph": lif(),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_graphs(read, cause):
    with pytest.raises(InputError, match=cause):
        read(BAD[cause])


def nest(file, _):
    file.create_group("node/" + "nodes/inner/" * 102)


def virtual(file, other):
    layout = h5py.VirtualLayout((1,), "f8")
    layout[:] = h5py.VirtualSource(other, "node/nodes/n0/r", (1,))
    file.create_virtual_dataset("node/extra", layout)


def retype(file, _):
    file["node/nodes/n0/type"][()] = "Izhikevich"


EDITS = [
    ("'Izhikevich' is not supported", retype),
    ("no field 'tau'", lambda file, _: file.pop("node/nodes/n0/tau")),
    ("no group 'node'", lambda file, _: file.pop("node")),
    ("links are not followed", lambda file, other: file.update({"node/extra": h5py.ExternalLink(other, "node")})),
    ("links are not followed", lambda file, _: file.update({"node/extra": h5py.SoftLink("/node")})),
    ("another file", lambda file, other: file.create_dataset("node/extra", (1,), "f8", external=[(other, 0, 8)])),
    ("another file", virtual),
    ("linked more than once", lambda file, _: file.update({"node/nodes/again": file["node"]})),
    ("unpacked", lambda file, _: file.create_dataset("node/extra", (10**6, 10**6), "f4", compression="gzip")),
    ("unpacked", lambda file, _: file.create_dataset("node/extra", (10**7,), h5py.string_dtype())),
    ("unpacked", lambda file, _: file.create_dataset("node/extra", (10**7,), "u1", chunks=(1,))),
    ("100 levels", nest),
]


@pytest.mark.parametrize(("cause", "edit"), EDITS)
def test_bad_files(tmp_path, cause, edit):
    other = saved(tmp_path, chain(1, lif())).rename(tmp_path / "other.nir")
    with h5py.File(path := saved(tmp_path, chain(1, lif())), "r+") as file:
        edit(file, str(other))
    with pytest.raises(InputError, match=cause):
        prover.load(path, dt=1)


def test_files_that_are_no_nir(tmp_path):
    path = saved(tmp_path, chain(1, lif()))
    for data, cause in [(path.read_bytes()[:3000], "damaged"), (b"", "HDF5"), (b"\x80\x04K\x01.", "HDF5")]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            prover.load(path, dt=1)
    with pytest.raises(InputError, match="expected a network"):
        load_network(tmp_path / "table.csv")
