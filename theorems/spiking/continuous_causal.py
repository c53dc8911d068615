"""Theorem D.8. Recurrent spiking networks approximate every causal map with continuous transitions.

Lemma D.1 gives a network Phi^t for each f_t, and E encodes the input as spikes. Layers 1 to T+2 have T blocks.
Block t carries the code of x until layer t, applies Phi^t in layers t+1 and t+2, and carries its region g_t on.
It reads V^(t-1) g_(t-1), the approximate y(t-1), from its neighbour through the recurrence. It is right at step
t only, so Lemma D.6 keeps step t of block t, and the readout is [V^1 ... V^T].

Our copy of the paper lacks the definitions of Step 4; they are rebuilt here from the proof that follows them.
Blocks are padded to one width only where Step 5 needs it.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import Any

from prover import (
    Claim,
    Counterexample,
    Erratum,
    Matrix,
    Network,
    Number,
    Result,
    all_of,
    blocks,
    decided,
    diagonal,
    eye,
    matrix,
    readout,
    require,
    tracked,
    witness,
    zeros,
)
from prover.approximation import Axis, Index, Mesh, Shape, Target, certify, design, tabulate, target
from theorems.spiking import PAPER
from theorems.spiking.binary_causal import extraction_layers
from theorems.spiking.static_approximation import BNN, H, bnn, on_inputs, regions, sides, values

RUNNING_SUM = "y + x0; y + x1"  # the target of Section 4


def encoder(axes: Sequence[Axis]) -> BNN:
    """Eq. (10). The code of x is the sides that it lies on, and E_3 adds them up to the centre of its cell."""
    E_1, d_1 = sides(axes)
    E_3 = diagonal([matrix([[b - a for a, b in pairwise((0, *axis.centres))]]) for axis in axes])
    return BNN(E_1, d_1, eye(len(E_1)), [-1] * len(E_1), E_3)


def assemble(phis: Sequence[BNN], E: BNN, reset: str = "zero", copy_bias: int = -1) -> Network:
    """Steps 3 to 5, from Phi^1, ..., Phi^T. The columns of each W are those of the paper's W, then of its R."""
    T, n, m, N = len(phis), len(E.V), len(phis[0].V), max(len(phi.U) for phi in phis)
    Phi = dict(enumerate(phis, 1))
    of_x, of_y = blocks([[eye(n)], [zeros(m, n)]]), blocks([[zeros(n, m)], [eye(m)]])

    def block(layer: int, t: int, width: int) -> tuple[Matrix, list[Number]]:
        if layer <= 2:
            first = on_inputs(Phi[1], n) if t == 1 else E
            return (first.W, first.b_W) if layer == 1 else (first.U, first.b_U)
        if layer == t + 1:
            return Phi[t].W @ of_x @ E.V, Phi[t].b_W
        if layer == t + 2 and t > 1:
            return Phi[t].U, Phi[t].b_U
        return eye(width), [copy_bias] * width

    layers, widths = [], [n] * T
    for layer in tracked("layers", range(1, T + 3)):
        A, b = zip(*[block(layer, t, width) for t, width in enumerate(widths, 1)], strict=True)
        if layer == T + 2:
            A = tuple(part.padded(N, part.columns) for part in A)
            b = tuple(part + [-1] * (N - len(part)) for part in b)
        widths, P = list(map(len, A)), None
        if 2 <= (t := layer - 1) <= T:  # R^t V^(t-1), from block t-1 to block t
            RV = Phi[t].W @ of_y @ Phi[t - 1].V
            P = diagonal([zeros(sum(widths[: t - 1]), sum(widths[: t - 2])), RV.padded(widths[t - 1], RV.columns)])
            P = P.padded(sum(widths), sum(widths))
        stacked = blocks([[part] for part in A]) if layer == 1 else diagonal(A)
        layers.append(H(stacked, [v for part in b for v in part], P, reset))
    V = blocks([[phi.V.padded(m, N) for phi in phis]])
    return Network(n, [*layers, *extraction_layers(T, N, N, reset), readout(V)])


def network(mesh: Mesh, reset: str = "zero", copy_bias: int = -1) -> Network:
    """The paper's network, with T+5 hidden layers."""
    return assemble([bnn(table) for table in mesh.tables], encoder(mesh.x), reset, copy_bias)


def size(shapes: list[Shape]) -> tuple[int, int]:
    """Nearly all of its neurons (the regions, their copies and Step 5), and the entries of W^t E_3 and R^t V^(t-1)."""
    T = len(shapes)
    carried = sum(s.cells * (T - t) + sum(s.x) * (t + 1) for t, s in enumerate(shapes, 1))
    dense = sum(sum(k * k for k in s.x) + sum(s.y) * before.cells for before, s in pairwise(shapes))
    return carried + 6 * T * max(s.cells for s in shapes) + T * T, dense


def shallow(mesh: Mesh, reset: str = "zero") -> Network:
    """Ours, with two hidden layers: the sides of x, and a neuron for each cell of each table.

    A cell's neuron fires if x lies in it, and so does the value of the neuron that fired last. Those of step 1
    fire only if no neuron did. So one neuron fires at each step, and the readout holds its value.
    """
    n, T = len(mesh.x), len(mesh.tables)
    U, R = [], []
    b: list[Number] = []
    leading: dict[Index, dict[int, int]] = {}  # for each cell of y, the neurons whose value lies in it
    started = dict.fromkeys(range(sum(mesh.cells[:-1])), -1)
    for t, table in enumerate(tracked("tables", mesh.tables), 1):
        rows, bias = regions(table.axes[:n], (cell[:n] for cell in table.values))
        same_sides = diagonal([eye(len(a)).padded(len(a), len(x)) for a, x in zip(table.axes, mesh.x, strict=False)])
        U.append([rows @ same_sides])
        R += [leading[cell[n:]] if t > 1 else started for cell in table.values]
        leading = {}
        for i, y in enumerate(table.values.values() if t < T else (), len(b)):
            leading.setdefault(mesh.tables[t].state(y), {})[i] = 1
        b += [v - (t > 1) for v in bias]
    hidden = [H(*sides(mesh.x), reset=reset), H(blocks(U), b, Matrix(tuple(R), len(b)), reset)]
    return Network(n, [*hidden, readout(values(mesh.tables))])


def shallow_size(shapes: list[Shape]) -> tuple[int, int]:
    recurrent = sum(before.cells * (prod(s.x) + shapes[0].cells) for before, s in pairwise(shapes))
    return sum(s.cells for s in shapes) + sum(shapes[0].x), recurrent


def constructed(F: Target, T: int, eps: Any, layers: Any, proof: bool = True) -> tuple[Network, Mesh]:
    require(layers in (None, 2, T + 5), f"layers is 2, or T+5 = {T + 5} for the paper's network")
    mesh = design(F, T, eps, shallow_size if layers == 2 else size, proof)
    return shallow(mesh) if layers == 2 else network(mesh), mesh


def _chosen(
    T: int | None, eps: Number | None, f: Any, K: Any, n: int | None, m: int | None
) -> tuple[Target, int, Number]:
    """What the user leaves open is the running sum on [-1, 1]^2, two steps, and an error of T^2/8."""
    T = 2 if T is None else T
    require(T >= 1, "T must be at least 1")
    usual = "y + x0" if n == 1 else RUNNING_SUM
    F = target(usual if f is None else f, (-1, 1) if K is None else K, n, m)
    return F, T, Fraction(T * T, 8) if eps is None else eps


def build(
    T: int | None = None,
    eps: Number | None = None,
    f: Any = None,
    K: Any = None,
    n: int | None = None,
    m: int | None = None,
    layers: int | None = None,
) -> Network:
    return constructed(*_chosen(T, eps, f, K, n, m), layers, proof=False)[0]


def check(
    T: int | None = None,
    eps: Number | None = None,
    f: Any = None,
    K: Any = None,
    n: int | None = None,
    m: int | None = None,
    layers: int | None = None,
    seed: int = 0,
) -> Result:
    if any(given is not None for given in (T, eps, f, K, n, m, layers)):
        F, T, eps = _chosen(T, eps, f, K, n, m)
        net, mesh = constructed(F, T, eps, layers)
        return certify(net, F, T, eps, mesh, seed)
    parts = [
        check(T=2, eps=Fraction(3, 10), seed=seed),
        check(T=3, eps=1, f="x*y/2 + x", seed=seed),
        check(T=2, eps=Fraction(1, 2), f="tanh(x + y/2)", seed=seed),
        check(T=2, eps=Fraction(1, 8), layers=2, seed=seed),
    ]
    return all_of(claim.statement, parts, scope="3 maps of 2 or 3 steps, each on all real inputs of its box")


def _small(eps: Any = 1, **text: Any) -> Result:
    """The running sum for two steps, on cells of width 1/2. Its error is at most 3/4."""
    F = target(RUNNING_SUM)
    mesh = tabulate(F, 2, 4)
    return certify(network(mesh, **text), F, 2, eps, mesh)


def under_reset(reset: str) -> Result:
    """The paper's network with this reset rule in every layer."""
    return _small(reset=reset)


def printed(
    T: int | None = None,
    eps: Number | None = None,
    f: Any = None,
    K: Any = None,
    n: int | None = None,
    m: int | None = None,
    layers: int | None = None,
    seed: int = 0,
) -> Result:
    F, T, eps = _chosen(T, eps, f, K, n, m)
    require(layers in (None, T + 5), f"the printed network has T+5 = {T + 5} hidden layers")
    mesh = design(F, T, eps, size)
    return certify(network(mesh, "printed-1", copy_bias=0), F, T, eps, mesh, seed)


def _no_such_phi() -> Counterexample:
    """(9) for f_2 = y: every y within 2 eps_1 of y~ = 0 must be within eps_2 of the one number Phi^2(x, 0)."""
    eps_1 = eps_2 = Fraction(1, 10)
    y = Fraction(3, 20)
    allowed = [(true - eps_2, true + eps_2) for true in (-y, y) if abs(true) < 2 * eps_1]
    found = {"f_2": "y", "eps_1": eps_1, "eps_2": eps_2, "y": [-y, y], "Phi^2(x, 0) must lie in each of": allowed}
    meet = max(lo for lo, _ in allowed) < min(hi for _, hi in allowed)
    statement = "Some Phi^2 satisfies (9)."
    return witness(decided(statement, meet, scope="", trusts=["engine"], witness=Counterexample(values=found)))


def _outside_Y() -> Counterexample:
    """f_1 = 0 and f_2 = 1, so Y_1 = {0}. Phi^1 = 1/100 is close, and the indicator of y = 0 is exact on Y_1."""
    constant = BNN(zeros(1, 2), [0], eye(1), [-1], matrix([["1/100"]]))
    indicator = BNN(matrix([[0, 1], [0, -1]]), [0, 0], matrix([[1, 1]]), [-2], eye(1))
    net = assemble([constant, indicator], encoder(tabulate(target("x"), 1, 2).x))
    found = witness(certify(net, target("0; 1"), 2, "1/2"))
    return replace(found, values={"f_1": 0, "f_2": 1, "Phi^1": Fraction(1, 100), "Phi^2": "1 if y = 0, else 0"})


def _section_4() -> Counterexample:
    x, T = [(1, 0), (0, 1)], 2
    picked = [row[(t - 1) % 2] for t, row in enumerate(x, 1)]
    words = [sum(picked[:t]) for t in range(1, T + 1)]
    formula = [sum(entry for _p in range(T)) for entry in picked]
    found = Counterexample(values={"x": x, "y by the words": words, "y by the formula": formula})
    return witness(decided("They agree.", words == formula, scope="", trusts=["engine"], witness=found))


def copy_blocks() -> Counterexample:
    return witness(_small(copy_bias=0))


def errata() -> list[Erratum]:
    return [
        Erratum(
            "D.8, Steps 3 and 4, copy blocks",
            "proof",
            "A copy neuron has threshold 0 and bias 0, so it fires whatever its input. On the running sum, a mesh "
            "that should keep the error within 3/4 misses by 1 or more.",
            "Give copy neurons the bias -1.",
            copy_blocks(),
        ),
        Erratum(
            "D.8, Step 1, inequality (9)",
            "proof",
            "The eps_t are called arbitrary, but for some of them no function satisfies (9).",
            "Choose them backwards from eps_T, each by the uniform continuity of the next transition.",
            _no_such_phi(),
        ),
        Erratum(
            "D.8, Step 1, the sets Y_t",
            "proof",
            "The approximate state may leave Y_t, and the decoded input may leave K. Inequality (9) says nothing "
            "of Phi there.",
            "Enlarge the sets, or take the value of every cell inside them.",
            _outside_Y(),
        ),
        Erratum(
            "D.8, Step 5, under Eq. (1)",
            "proof",
            "With the printed reset a silent clock loses its threshold at each step, so only block 1's ever fires.",
            "Reset to zero: u = v(1 - s).",
            witness(under_reset("printed-1")),
        ),
        Erratum(
            "Section 4, the target",
            "typo",
            "The summand does not depend on the index, so the formula is T times the current entry, where the "
            "words describe a running sum.",
            "Sum x_p(k)(k) over k = 1, ..., t.",
            _section_4(),
        ),
        Erratum(
            "D.8, indices and widths",
            "typo",
            "Inequality (9) skips f_2 and names f_(T+1), and N leaves out the widths of the encoder.",
            "Let t run from 1 to T-1, and include those widths.",
        ),
        Erratum(
            "D.8, Step 4",
            "typo",
            "Its definitions are missing from our scanned copy, which need not be the authors' doing.",
            "Layer t+1 applies U^(t-1) in block t-1 and W^t E_3 in block t, has R^t V^(t-1) at position (t, t-1) "
            "of its recurrence, and copies the other blocks. Layer T+2 applies U^T in block T.",
        ),
    ]


claim = Claim(
    name="continuous-causal",
    paper=PAPER,
    place="Theorem D.8",
    numbers=("D.8",),
    statement="For every causal map with continuous transitions on a compact K and every eps > 0, some recurrent "
    "spiking network has an error below eps, summed over the T steps, on every input.",
    formula=r"y(t) = f_t(x(t), y(t-1)), \qquad \sum_{t=1}^T \| y(t) - z(t) \| < \epsilon",
    check=check,
    twin=lambda: _small(eps="3/4"),  # the error reaches its bound, so the inequality cannot be strict there
    errata=errata,
    printed=printed,
    differs="the theorem is true, but its construction and its choice of tolerances need repairs; see --as-printed.",
    build=build,
    depends=("static-approximation", "approximate-inputs", "extraction"),
)
