"""The files that frameworks really wrote, against what those frameworks recorded."""

import shlex

import numpy as np
import pytest

import prover
from prover import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BRAILLE = "braille_noDelay_bias_zero.nir"
REFUSED = {
    "braille_noDelay_bias_zero_subgraph.nir": "subgraph 'lif1' is broken: an edge names 'lif'",
    "snntorch_Leaky_beta1_tau_inf.nir": "tau = inf",
}


@pytest.fixture(scope="module")
def data(shared):
    return shared / "data"


@pytest.fixture(scope="module")
def braille(data):
    return prover.load(data / "braille" / BRAILLE, dt=1e-4), np.load(data / "braille/sample.npy")


def recorded(data, framework):
    return data / f"braille/{framework}_activity_noDelay_bias_zero.npy"


def test_only_the_broken_files_are_refused(data):
    paths = sorted(data.glob("*/*.nir"))
    assert len(paths) == 13
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(InputError, match=REFUSED[path.name]):
                prover.load(path, dt=1e-4)
        else:
            assert prover.load(path, dt=1 if "sinabs" in path.name else 1e-4).synapses


def test_braille_matches_snntorch_in_every_cell(data, braille):
    hidden = np.asarray(prover.run(*braille, layer=0))
    assert (hidden.size, hidden.sum()) == (9728, 119)
    assert np.array_equal(hidden, np.load(recorded(data, "snntorch")))
    assert np.asarray(prover.run(*braille)).sum(0).tolist() == [10, 160, 112, 113, 103, 68, 121]


def test_the_repaired_subgraph_is_the_same_network(data, braille):
    assert prover.load(data / "braille/spyx_braille_noDelay_bias_zero_subgraph.nir", dt=1e-4) == braille[0]


@pytest.mark.parametrize(
    ("framework", "flags"),
    [("norse", "--reset zero --fires '>' --late-bias"), ("spyx", "--reset subtract --fires '>' --shift 1")],
)
def test_explain_gives_flags_that_reproduce_a_recording(data, braille, cli, framework, flags):
    recording = np.load(recorded(data, framework))
    found = prover.explain(*braille, recording).details["flags"][0]
    assert found == f"--dt 0.0001 --layer 0 {flags}"
    ran = cli("run", data / "braille" / BRAILLE, data / "braille/sample.csv", *shlex.split(found))
    assert np.array_equal(np.loadtxt(ran.stdout.splitlines(), delimiter=","), recording)


def test_no_reading_gives_lavas_recording(data, braille):
    with pytest.raises(InputError, match="transposed"):
        prover.explain(*braille, np.load(recorded(data, "lava")), layer=0)
    assert prover.explain(*braille, np.load(recorded(data, "lava")).T).verdict == "refuted"


@pytest.mark.parametrize("name", ["lif_norse", "lif_rockpool"])
def test_old_single_neurons(data, name):
    x = np.loadtxt(data / "lif/lif_norse.csv", delimiter=",")[:, :1]
    spikes = np.asarray(prover.run(prover.load(data / f"lif/{name}.nir", dt=1e-4), x))
    assert spikes.shape == (1000, 1)
    if name == "lif_norse":
        assert np.flatnonzero(spikes).tolist() == [460, 510, 710, 760]


def test_a_leak_above_threshold_fires_by_itself(data):
    network = prover.load(data / "lif/two_lif_neurons.nir", dt=1e-4)
    # 1.2 (1 - 0.99^t) first exceeds 1 at t = 179.
    assert np.flatnonzero(prover.run(network, [0] * 400, layer=0)).tolist() == [178, 357]


@pytest.mark.parametrize(
    ("name", "reset"),
    [
        ("Leaky_subtract", "subtract-late"),
        ("Leaky_zero", "zero"),
        ("RLeaky_subtract", "subtract-late"),
        ("RLeaky_zero", "zero-late"),
        ("Synaptic_zero", "zero-late"),
    ],
)
def test_snntorch_exports(data, name, reset):
    path = data / f"snntorch/snntorch_{name}.nir"
    with np.load(path.with_suffix(".npz")) as file:
        x, spikes = file["input"], file["spikes"]
    assert np.array_equal(prover.run(prover.load(path, dt=1e-4, reset=reset), x), spikes)
    assert f"--dt 0.0001 --reset {reset} --fires '>'" in prover.explain(prover.load(path, dt=1e-4), x, spikes).notes


def test_braille_survives_both_formats(braille, tmp_path):
    for name in ("net.nir", "net.json"):
        prover.save(braille[0], tmp_path / name)
        assert prover.load(tmp_path / name) == braille[0]


def test_the_cnn_against_pytorch(data, torch):
    import nir

    functional, path = torch.nn.functional, data / "cnn/cnn_sinabs.nir"
    nodes, network = nir.read(path).nodes, prover.load(path, dt=1)
    x = np.random.default_rng(0).random((6, 2, 34, 34)) < 0.3
    potentials, spikes = {}, {}
    for value in torch.tensor(x).double():
        for k in range(13):
            node = nodes[str(k)]
            if isinstance(node, nir.IF):
                v = potentials.get(k, 0) + value
                value = (v > 1).double()
                potentials[k] = v * (1 - value)
                spikes.setdefault(k, []).append(value.flatten().tolist())
            elif isinstance(node, nir.Conv2d):
                weight = torch.tensor(node.weight).double()
                value = functional.conv2d(value, weight, None, node.stride.tolist(), node.padding.tolist())
            elif isinstance(node, nir.Affine):
                value = torch.tensor(node.weight).double() @ value
            else:
                value = value.flatten() if isinstance(node, nir.Flatten) else 4 * functional.avg_pool2d(value, 2)
    assert np.sum(spikes[10]) > 0
    for layer, k in [(3, 10), (4, 12)]:
        assert np.array_equal(prover.run(network, x.reshape(len(x), -1), layer=layer), spikes[k])
