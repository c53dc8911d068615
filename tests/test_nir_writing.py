"""What we write reads back the same, or is refused with what would change."""

import random
from fractions import Fraction as F

import h5py
import nir
import pytest
from oracle import random_network, simulate

import prover
from prover import InputError, Layer, Network, Source

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DYADIC = [0, 0, 1, 1, -1, 2, F(1, 2), F(-1, 2), F(1, 4), F(3, 2), 1 + F(1, 2**40)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.nir"


def test_random_networks_read_back_the_same(path):
    rng, written = random.Random(1), 0
    for _ in range(60):
        network = random_network(rng, 2, 2, DYADIC, max_layers=3)
        try:
            prover.save(network, path, dt=rng.choice([None, 1, "0.001", "1/3"]))
        except InputError as error:
            assert "beta = -1/2" in str(error)
            continue
        written += 1
        x = [[rng.randint(0, 2) for _ in range(2)] for _ in range(8)]
        back = prover.load(path)
        assert (back.shape, simulate(back, x)) == (network.shape, simulate(network, x))
        nir.read(path)  # with the package's own type check
    assert written > 35


def test_every_option_is_recorded(path):
    options = {"alpha": ["1/3", 1], "beta": ["0.9", 1], "b_v": "1/7", "u0": ["1/3", 0], "v_reset": -1, "b": [0, 2]}
    first = Layer([[1], [2]], [[0, 1], [1, 0]], reset="subtract-late", sources=[Source(1, 3, [[1], [0]])], **options)
    network = Network(1, [first, Layer([[1, 1]], beta=1, fires=">"), prover.readout([[3]], b=1)])
    with pytest.warns(UserWarning, match="only the metadata holds the test >=.*subtract-late.*first potentials"):
        prover.save(network, path, dt="0.002")
    assert prover.load(path) == network
    assert prover.load(path).reading.startswith("dt=0.002, forward Euler")


@pytest.mark.filterwarnings("error")
def test_nirs_own_conventions_need_no_metadata(path):
    network = Network(1, [Layer([[1], [2]], alpha="1/4", beta=["1/2", 1], b_v=["1/4", 0], fires=">")])
    with pytest.warns(UserWarning, match="first potentials"):
        prover.save(network, path)
    with h5py.File(path, "r+") as file:
        del file["node/metadata"], file["node/nodes/layer0/metadata"]
    with pytest.warns(UserWarning, match="read with"):
        assert prover.load(path, dt=1e-4) == network


def test_metadata_never_overrules_an_edited_field(path):
    prover.save(Network(1, [Layer([[1]], beta="0.9")]), path, dt=1)
    with h5py.File(path, "r+") as file:
        file["node/nodes/layer0/tau"][0] = 2
    assert prover.load(path).layers[0].beta == F(1, 2)


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (Layer([["1/3"]]), "a weight of layer 0 is 1/3.*off by"),
        (Layer([[1]], theta="0.1"), "theta of layer 0 is 1/10"),
        (Layer([[2**53 + 1]]), "off by -1"),
        (Layer([[10**400]]), "past 2"),
        (Layer([[1]], beta=2), "beta = 2"),
    ],
)
def test_what_nir_cannot_hold_leaves_the_old_file(path, layer, cause):
    path.write_text("old")
    with pytest.raises(InputError, match=cause):
        prover.save(Network(1, [layer]), path)
    assert path.read_text() == "old"


def test_a_huge_sparse_network_is_refused(path):
    with pytest.raises(InputError, match="every zero"):
        prover.save(Network(20_000, [Layer(prover.eye(20_000))]), path)


def test_convert(cli, tmp_path):
    (tmp_path / "third.json").write_text('{"inputs": 1, "layers": [{"W": [["1/3"]], "beta": 0.9}]}')
    refused = cli("convert", "third.json", "-o", "net.nir")
    assert (refused.returncode, "--round" in refused.stderr, (tmp_path / "net.nir").exists()) == (2, True, False)
    assert "rounded, so spikes may differ" in cli("convert", "third.json", "-o", "net.nir", "--round").stderr
    assert cli("convert", "net.nir", "-o", "back.json", "--reset", "subtract").returncode == 0
    assert prover.load(tmp_path / "back.json") == Network(1, [Layer([[F(1 / 3)]], beta="0.9", reset="subtract")])
