"""Numbers at the edges: NumPy's fixed-width integers, and numbers too long to print."""

from fractions import Fraction as F

import numpy as np
import pytest

from prover import InputError, Network, brief, check, equiv, readout
from prover.formats import network_json


def test_a_numpy_integer_inside_a_fraction_cannot_overflow_into_a_proof():
    big = F(np.int64(2**32))
    assert equiv(Network(1, [readout([[big]]), readout([[big]])]), Network(1, [readout([[0]])])).verdict == "refuted"


def test_a_huge_number_is_abbreviated():
    assert brief(-(10**100_000)) == "~-1.00000e+100000"
    assert brief(F(1, 3 * 10**5000)) == "~3.33333e-5001"


def test_a_huge_count_is_an_error_and_a_huge_weight_is_read():
    assert network_json.loads('{"inputs": 1, "layers": [{"W": [[1e5000]]}]}').layers[0].W.rows[0][0] == 10**5000
    with pytest.raises(InputError, match="inputs"):
        network_json.loads('{"inputs": 1e5000, "layers": [{"W": [[1]]}]}')
    for T in ("1e5000", "-1e5000"):
        with pytest.raises(InputError):
            check("identity", T=T)
