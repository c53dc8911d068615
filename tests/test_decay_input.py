"""The matrices that users give the claims about decay: spellings, extremes and refusals."""

from fractions import Fraction

import numpy as np
import pytest

import prover
from prover import InputError
from prover.analysis import stability, weights


def test_eigenvalues_that_agree_to_thousands_of_digits():
    N = weights.square("N", "-1e3000,1e-3000,1;1e-2000,-1e3000,3e-3000;0,1,-1e3000")
    assert stability.top_eigenvalue(N) == -999999 * 10**2994


def test_a_witness_with_thousands_of_digits():
    result = prover.check("quasi-lyapunov", S="1,1;1,2", N="-1e5000,2e5000;2e5000,-5e5000")
    assert result.verdict == "refuted" and result.counterexample.values["V'"] > 10**4999


@pytest.mark.parametrize(
    "given",
    ["[[-1,0.5],[2,-5]]", " [ [-1, 1/2], [2, -5] ] ", "[-1,.5],[2,-5]", "-1,5e-1;2,-5", "[-1,0.5; 2,-5]",
     "((-1,0.5),(2,-5))", "[[-1,0.5];[2,-5]]", [[-1, "1/2"], [2, -5]], np.array([[-1, 0.5], [2, -5]])],
)  # fmt: skip
def test_ways_to_write_a_matrix(given):
    assert weights.square("N", given) == ((-1, Fraction(1, 2)), (2, -5))


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("memory-decay", {"N": "[[-1,2],[2,-3]]"}, r"negative definite, but v.Nv = 1/16 at v = \[1/2, 1/4\]"),
        ("memory-decay", {"N": "[[-1,1],[1,-1]]"}, "negative definite, but v.Nv = 0"),
        ("memory-decay", {"D": "1,0", "N": "-1,0;0,-1"}, "D must be positive, and 0"),
        ("memory-decay", {"D": "[[1,1],[0,1]]", "N": "-1,0;0,-1"}, "D must be diagonal"),
        ("memory-decay", {"D": "1,2,3", "N": "-1,0;0,-1"}, "D is 3 by 3, but N is 2 by 2"),
        ("memory-decay", {"D": "1,2"}, "D needs an N"),
        ("memory-decay", {"N": "[[-1,0],[0]]"}, "square matrix"),
        ("memory-decay", {"N": "-1,0,0,-1"}, "square matrix"),
        ("memory-decay", {"N": "[[-1,0],[0,-1]"}, "cannot read N"),
        ("memory-decay", {"N": "[]"}, "N is empty"),
        ("memory-decay", {"N": "[" * 5000 + "]" * 5000}, "cannot read N|not a number"),
        ("memory-decay", {"N": "[[[-1]]]"}, "not a number"),
        ("memory-decay", {"N": "[[nan]]"}, "N: 'nan' is not a number"),
        ("memory-decay", {"N": "[[-2**3]]"}, "not a number"),
        ("memory-decay", {"N": "-1e999999999"}, "past the limit"),
        ("memory-decay", {"N": -np.eye(17)}, "past the limit of 16"),
        ("hurwitz-decay", {"W": "-1e9000,1e-9000;0,-1"}, "limit of 20,000 digits"),
        ("hurwitz-decay", {"W": "0,-1;1,0"}, "must be Hurwitz"),
        ("quasi-lyapunov", {"S": "1,1;0,1", "N": "-1,0;0,-1"}, "S must be symmetric"),
        ("quasi-lyapunov", {"S": "1,2;2,1", "N": "-1,0;0,-1"}, "S must be positive definite"),
        ("quasi-lyapunov", {"S": "1"}, "both S and N"),
        ("activation-conditions", {"M": 0}, "M must be positive"),
    ],
)
def test_outside_the_hypotheses(name, parameters, message):
    with pytest.raises(InputError, match=message):
        prover.check(name, **parameters)


def test_the_command_takes_a_matrix(cli):
    done = cli("check", "memory-decay", "D=1,2", "N=[[-1,2],[2,-5]]", "--json")
    assert done.returncode == 0 and '"rate": "42893/250000"' in done.stdout
