"""However an array or a tensor is stored, it means its numbers, or is refused with a reason."""

import warnings
from fractions import Fraction

import numpy as np
import pytest

import prover
from prover import InputError, Layer, Network, readout
from prover.formats import linear_maps, trains
from prover.formats.transitions import box
from prover.search import runs
from prover.verbs import run

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.integers(-2, 4, (4, 5)).tolist()
NETWORK = Network(5, [Layer(WEIGHTS, beta="1/2")])
BITS, LEVELS = RANDOM.integers(0, 2, (20, 3, 5)), RANDOM.integers(0, 4, (20, 3, 5))


def unaligned(x):
    return np.frombuffer(b"\0" + x.astype(float).tobytes(), float, offset=1).reshape(x.shape)


def as_matrix(x):
    with warnings.catch_warnings(action="ignore"):
        return np.matrix(x) if x.ndim == 2 else x


STORED = {
    "fortran": lambda x: np.asfortranarray(x / 4),
    "backwards": lambda x: np.flip(x / 4),
    "broadcast": lambda x: np.broadcast_to(x[:1].astype(np.float32), x.shape),
    "big-endian float": lambda x: x.astype(">f4"),
    "big-endian int": lambda x: x.astype(">i2"),
    "unaligned and read-only": unaligned,
    "bool": lambda x: x.astype(np.uint8).view(bool),
    "float16": lambda x: (x / 10).astype(np.float16),
    "uint64": lambda x: -x.astype(np.uint64),
    "int64": lambda x: x.astype(np.int64) + np.int64(-(2**63)),
    "minus zero": lambda x: np.where(x, x, -0.0),
    "objects": lambda x: np.asfortranarray(x / 10).astype(object),
    "nothing masked": lambda x: np.ma.masked_array(x, False),
    "matrix": as_matrix,
}
TENSORS = {
    "transposed": lambda torch, x: torch.tensor(np.asfortranarray(x / 4)),
    "bfloat16": lambda torch, x: torch.tensor(x / 10).bfloat16(),
    "float8": lambda torch, x: torch.tensor(x / 10).to(torch.float8_e4m3fn),
    "grad": lambda torch, x: torch.tensor(x / 1, requires_grad=True) * 1,
    "int64": lambda torch, x: torch.tensor(x) + 2**62,
    "negated lazily": lambda torch, x: torch.tensor(x * 1j).conj().imag,
}
READERS = {
    "run": lambda x: prover.run(NETWORK, x).rows,
    "robust": lambda x: prover.robust(NETWORK, x, flips=1).details,
    "floats": lambda x: prover.floats(NETWORK, x, dtype="float16").verdict,
    "explain": lambda x: prover.explain(NETWORK, x, x, reset="zero", fires=">").details,
    "matrix": prover.matrix,
    "readout": readout,
}


@pytest.fixture(params=["plain", "compiled"])
def either_path(request, monkeypatch):
    for module in (run, runs):
        monkeypatch.setattr(module, "is_small", lambda *sizes: request.param == "plain")


def listed(x):
    items = x.tolist() if hasattr(x, "tolist") else x
    return [listed(item) for item in items] if isinstance(items, list) else Fraction(items)


def means_its_numbers(store):
    for numbers in (BITS, LEVELS):
        batch, one, flat = store(numbers), store(numbers[:, 0]), store(numbers[:4, 0, 0])
        samples = [tuple(map(tuple, rows)) for rows in zip(*listed(batch), strict=True)]
        assert prover.run(NETWORK, batch).samples == runs.plain(NETWORK, 0, samples).samples
        assert prover.run(NETWORK, one).rows == runs.plain(NETWORK, 0, [listed(one)]).rows
        assert trains.rows(one) == trains.rows(listed(one)) and trains.rows(flat) == trains.rows(listed(flat))
        assert Layer(one) == Layer(listed(one))
        assert Layer(WEIGHTS, b=flat, theta=flat) == Layer(WEIGHTS, b=listed(flat), theta=listed(flat))


def refused(x, reason):
    for read in READERS.values():
        with pytest.raises(InputError, match=reason):
            read(x)


@pytest.mark.parametrize("kind", STORED)
def test_an_array_means_its_numbers(either_path, kind):
    means_its_numbers(STORED[kind])


@pytest.mark.parametrize("kind", TENSORS)
def test_a_tensor_means_its_numbers(either_path, torch, kind):
    means_its_numbers(lambda x: TENSORS[kind](torch, x))


@pytest.mark.parametrize("kind", [kind for kind in STORED if kind not in ("objects", "nothing masked")])
def test_files_and_the_weights_of_frameworks_mean_their_numbers(either_path, tmp_path, kind):
    x = STORED[kind](LEVELS[:, 0])
    np.save(path := tmp_path / "x.npy", x)
    for read in (trains.load(path), np.load(path, mmap_mode="r")):
        assert prover.run(NETWORK, read).rows == runs.plain(NETWORK, 0, [listed(x)]).rows
    assert tuple(linear_maps.dense((5,), x).rows()) == prover.matrix(listed(x)).rows


def test_a_masked_entry_is_not_read_as_what_it_hides(either_path):
    refused(np.ma.masked_equal(BITS[:, 0], 1), "masked")
    with pytest.raises(InputError, match="masked"):
        Layer([[1]], b=np.ma.masked)


def test_arrays_of_no_real_numbers_are_refused(either_path):
    for dtype in (complex, "m8[ns]", "M8[ns]", *[np.longdouble] * (np.longdouble().itemsize > 8)):
        refused(BITS[:, 0].astype(dtype), "not real numbers")
    for value in (np.nan, np.inf):
        for place in ((0, 0), (-1, -1)):  # bits are packed 64 at a time, and the last few one by one
            x = BITS[:, 0] / 1
            x[place] = value
            refused(x, "not a finite number")
    refused(np.array(1), "steps by channels|list")


def test_sparse_arrays_are_refused():
    sparse = pytest.importorskip("scipy.sparse")
    for kind in (sparse.csr_matrix, sparse.coo_array, sparse.dok_array):
        refused(kind(BITS[:, 0]), "sparse")


def test_tensors_of_no_plain_numbers_are_refused(torch):
    x = torch.tensor(BITS[:, 0] / 1)
    refused(x.to_sparse(), "(?i)sparse")
    refused(x.to("meta"), "meta")
    refused(x * 1j, "not real numbers")


def test_labels_are_not_read_as_steps():
    class Table:
        """Like a DataFrame, it counts its rows and iterates over the labels of its columns."""

        ndim = 2

        def __len__(self):
            return 3

        def __iter__(self):
            return iter([0])

    for x in (Table(), {0: 1, 1: 1}, {0, 1}, b"01"):
        with pytest.raises(InputError, match="a row a step"):
            prover.run(Network(1, [Layer([[1]])]), x)


def test_a_factor_from_an_array_keeps_its_binary_value():
    for factor in (np.float64(0.1), np.float32(0.1)):
        assert (factor * prover.eye(1)).rows == ({0: Fraction(float(factor))},)


def test_from_torch_neither_rounds_nor_drops_a_part(torch):
    linear = torch.nn.Linear(1, 1, bias=False)
    linear.weight = torch.nn.Parameter(torch.tensor([[2**53 + 1]]), requires_grad=False)
    assert prover.run(prover.from_torch(linear), [1]).rows == ((2**53 + 1,),)
    for weight in (torch.tensor([[1j]]), torch.ones(1, 1).to_sparse()):
        linear.weight = torch.nn.Parameter(weight)
        with pytest.raises(InputError, match=r"not real numbers|(?i:sparse)"):
            prover.from_torch(linear)


def test_changing_an_array_changes_only_later_calls(either_path):
    W, b, x = np.array(WEIGHTS), np.zeros(4), LEVELS[:, 0] / 4
    network, before = Network(5, [Layer(W, b=b, beta="1/2")]), listed(x)
    first = prover.run(network, x)
    W[:], b[:], x[:] = 0, 9, 1 - x
    assert first.rows == runs.plain(NETWORK, 0, [before]).rows
    assert prover.run(network, x).rows == runs.plain(NETWORK, 0, [listed(x)]).rows != first.rows


def test_a_box_given_as_an_array_keeps_its_binary_values():
    side = (0, Fraction(0.1))
    assert box(np.array([0, 0.1])) == box(np.array([[0, 0.1]])) == (side,)
