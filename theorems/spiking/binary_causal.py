"""Theorem D.7. Every binary causal map y(t) = f_t(x(t), y(t-1)) is computed by a recurrent spiking network.

Layers 1 to T+1 have T blocks of N neurons. Block t carries x until layer t, computes f_t in layers t and t+1
by Lemma D.2, reading y(t-1) from its neighbour through the recurrence, and carries the result on. It is right
at step t and idle otherwise, so Lemma D.6 keeps step t of block t, and the readout adds up the blocks.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from prover import (
    MAX_NEURONS,
    CausalMap,
    Claim,
    Counterexample,
    Erratum,
    EveryMap,
    InputError,
    Layer,
    Matrix,
    Network,
    Result,
    all_of,
    blocks,
    causal_map,
    diagonal,
    equiv,
    every,
    eye,
    gives,
    load,
    random_map,
    readout,
    require,
    tracked,
    within_limit,
    witness,
    zeros,
)
from prover.symbolic import equal, induct, integers, now
from theorems.spiking import PAPER, boolean_network, extraction
from theorems.spiking.boolean_network import bnn, hidden


@dataclass(frozen=True)
class Text:
    """The places where the printed proof and the repaired one differ. The defaults are the repairs."""

    summed: bool = False  # layer T+4 adds all blocks into one
    copy_bias: int = -1
    padding_bias: int = -1
    b_U_late: bool = False  # layer t pairs U^(t-1) with b_U^t
    reset: str = "zero"
    scaled: bool = False  # no defect: t * (U^t, b_U^t) is as good a choice in Lemma D.2


REPAIRED = Text()
PRINTED = Text(summed=True, copy_bias=0, padding_bias=0, b_U_late=True, reset="printed-1")


def wrapped(W: Matrix, b: list[Any], N: int, width: int, text: Text) -> tuple[Matrix, list[Any]]:
    """Step 2. Pad to N neurons. The bias gains 1, which turns the proof's threshold 0 into the model's 1."""
    return W.padded(N, width), [v + 1 for v in b + [text.padding_bias] * (N - len(b))]


def copying(N: int, text: Text) -> tuple[Matrix, list[Any]]:
    return wrapped(eye(N), [text.copy_bias] * N, N, N, text)


def transition_layers(f: Any, T: int, text: Text) -> Iterator[Layer]:
    """Steps 1 to 4: layers 1 to T+1."""
    n, m, N = f.n, f.m, 2 ** (f.n + f.m)
    first = bnn(lambda x: f(1, x, (0,) * m), n)
    nets = {1: first} | {t: bnn(lambda a, t=t: f(t, a[:n], a[n:]), n + m) for t in range(2, T + 1)}  # type: ignore[misc]
    rows, b_W = hidden(n + m)  # the columns for x are W^t and those for y are R^t, for every t >= 2
    W = wrapped(rows @ blocks([[eye(n)], [zeros(m, n)]]), b_W, N, N, text)
    R = (rows @ blocks([[zeros(n, m)], [eye(m)]])).padded(N, N)
    copy = copying(N, text)

    def U(t: int) -> tuple[Matrix, list[Any]]:
        late = t + 1 if text.b_U_late and 2 <= t < T else t
        if text.scaled:
            return wrapped(t * nets[t].U, [late * v for v in nets[late].b_U], N, N, text)
        return wrapped(nets[t].U, nets[late].b_U, N, N, text)

    A, b = zip(wrapped(first.W, first.b_W, N, n, text), *[(eye(n).padded(N, n), copy[1])] * (T - 1), strict=True)
    yield Layer(blocks([[block] for block in A]), b=[v for part in b for v in part], reset=text.reset)
    for t in range(2, T + 2):
        A, b = zip(*[U(i) if i == t - 1 else W if i == t else copy for i in range(1, T + 1)], strict=True)
        P = diagonal([zeros((t - 1) * N, (t - 2) * N), R, zeros((T - t) * N, (T - t + 1) * N)]) if t <= T else None
        yield Layer(diagonal(A), P, b=[v for part in b for v in part], reset=text.reset)


def extraction_layers(T: int, m: int, N: int, reset: str = "zero") -> list[Layer]:
    """Step 5: Lemma D.6 with t0 = t on the first m neurons of each block t, side by side."""
    layers = []
    for k, parts in enumerate(zip(*(extraction.layers(m, T, t, reset) for t in range(1, T + 1)), strict=True)):
        A = diagonal([part.W.padded(len(part), N) if k == 0 else part.W for part in parts])
        P = diagonal([part.R or zeros(len(part), len(part)) for part in parts])
        layers.append(replace(parts[0], W=A, R=P, b=[part.at("b", i) for part in parts for i in range(len(part))]))
    return layers


def network(f: Any, T: int, text: Text = REPAIRED) -> Network:
    N = 2 ** (f.n + f.m)
    within_limit(T * (T + 1) * N + 5 * T * f.m, MAX_NEURONS, "neurons")
    *layers, last = *transition_layers(f, T, text), *extraction_layers(T, f.m, N, text.reset)
    total = blocks([[eye(f.m)] * T])
    if text.summed:
        return Network(f.n, [*layers, replace(last, W=total @ last.W)])
    return Network(f.n, [*layers, last, readout(total)])


def realizes(f: CausalMap | EveryMap, text: Text = REPAIRED, T: int | None = None) -> Result:
    steps = T or f.T or 0
    result = equiv(network(f, steps, text), f, steps=steps)
    if isinstance(f, EveryMap) and result.verdict == "undecided":  # only one map at a time can be replayed
        drawn = (realizes(random_map(n=f.n, m=f.m, T=f.T, seed=seed), text) for seed in tracked("maps", range(8)))
        return next((one for one in drawn if one.verdict == "refuted"), result)
    return result


def lemmas() -> list[Result]:
    """Each kind of neuron in the network, for all sizes. Joining them up is argued in prose alone."""
    A, b = copying(1, REPAIRED)
    T, t0 = integers("T t0")
    return [
        *boolean_network.lemmas(),
        induct(Network(1, [Layer(A, b=b)]), equal(now.y(0), now.x(0))).named("copy lemma"),
        extraction.extracts(Network(1, extraction.layers(1, T, t0)), T, t0).named("clock lemma"),
    ]


def _chosen(n: int | None, m: int | None, T: int | None, seed: int | None, spec: Any) -> tuple[CausalMap, int]:
    """The user's table, or else a random one."""
    if spec is None:
        n, m, T = (usual if v is None else v for v, usual in ((n, 1), (m, 1), (T, 4)))
        _within_reach(n, m, T)
        return random_map(n=n, m=m, T=T, seed=seed or 0), T
    f = load(spec) if isinstance(spec, str) else spec
    if not isinstance(f, CausalMap):
        raise InputError("Theorem D.7 needs a causal map: a CSV table")
    require(n in (None, f.n) and m in (None, f.m), f"the table has n={f.n} and m={f.m}")
    steps = f.T if T is None else T
    if steps is None:
        raise InputError("the table has no column t, so give T")
    require((f.T or steps) >= steps, f"the table ends at t={f.T}")
    _within_reach(f.n, f.m, steps)
    return f, steps


def _within_reach(n: int, m: int, T: int) -> None:
    require(min(n, m, T) >= 1, "n, m and T must be at least 1")
    within_limit(T * (T + 1) << min(n + m, 1000), MAX_NEURONS, "neurons")


def build(n: int | None = None, m: int | None = None, T: int | None = None, seed: int = 0, spec: Any = None) -> Network:
    return network(*_chosen(n, m, T, seed, spec))


def check(
    n: int | None = None, m: int | None = None, T: int | None = None, seed: int | None = None, spec: Any = None
) -> Result:
    """With n, m and T: every map of that size, or the one that `seed` draws. With `spec`: that table."""
    if spec is not None or None not in (n, m, T, seed):
        f, steps = _chosen(n, m, T, seed, spec)
        return realizes(f, T=steps)

    def sizes(usual: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
        chosen = [(a if n is None else n, b if m is None else m, c if T is None else T) for a, b, c in usual]
        for size in chosen:
            _within_reach(*size)
        return chosen

    small = sorted(set(sizes([(1, 1, 1), (1, 1, 16), (1, 2, 8), (2, 1, 8), (2, 2, 8), (3, 3, 2)])))
    if None not in (n, m, T):
        return realizes(EveryMap(*small[0]))
    drawn = sizes([*product((1, 2, 3), (1, 2, 3), (3, 6)), (2, 2, 16), (3, 3, 16)])
    maps = (random_map(n=a, m=b, T=c, seed=(seed or 0) + k) for k, (a, b, c) in enumerate(tracked("maps", drawn)))
    listed = f"(n, m, T) = {', '.join(map(str, small))}"
    sample = f"{len(drawn)} random maps up to {max(drawn)}"
    parts = [
        every(
            "The network computes every map of these sizes.",
            (realizes(EveryMap(*s)) for s in small),
            scope=listed,
            at_most="proved",
        ),
        every("The network computes each of these maps.", map(realizes, maps), scope=sample, at_most="proved"),
    ]
    return all_of(claim.statement, parts + lemmas(), scope=f"every map with {listed}, and {sample}; each on all inputs")


def printed(
    n: int | None = None, m: int | None = None, T: int | None = None, seed: int | None = None, spec: Any = None
) -> Result:
    """One map usually refutes it. If not, the statement is as wide as that of `check`."""
    f, steps = _chosen(n, m, T, seed, spec)
    one = realizes(f, PRINTED, steps)
    if not one or spec is not None or None not in (n, m, T, seed):
        return one
    each = realizes(EveryMap(f.n, f.m, steps), PRINTED)
    if None not in (n, m, T):
        return each
    statement = "The printed network computes every binary causal map, at all sizes that were left free."
    return all_of(statement, [each], scope=f"every map with (n, m, T) = {f.n, f.m, steps}")


def smallest(text: Text) -> Counterexample:
    """The first one-bit map, by length and then simplicity, that this text gets wrong; shown over all steps."""
    for T in (1, 2, 3):
        for names in product("01x", repeat=T):
            f = causal_map(lambda t, x, y, k=names: {"0": 0, "1": 1, "x": x[0]}[k[t - 1]], n=1, m=1, T=T)  # type: ignore[misc]
            if not (result := realizes(f, text)):
                x: Any = (*witness(result).input, *[(0,)] * T)[:T]
                found = witness(gives(network(f, T, text), x, [f(t, x[t - 1], (0,)) for t in range(1, T + 1)]))
                return replace(found, values={"map": ", ".join(f"f{t} = {k}" for t, k in enumerate(names, 1))})
    raise RuntimeError(f"no small map shows a defect of {text}")


def _padding() -> Counterexample:
    """Eq. (4) for f = 0 and N = 4: the padded output should be y followed by zeros."""
    net = bnn(lambda a: [0], 1)
    W, U = wrapped(net.W, net.b_W, 4, 1, PRINTED), wrapped(net.U, net.b_U, 4, 4, PRINTED)
    padded = Network(1, [Layer(W[0], b=W[1]), Layer(U[0], b=U[1])])
    return witness(equiv(padded, causal_map(lambda t, x, y: [0] * 4, n=1, m=4, T=1)))


def errata() -> list[Erratum]:
    return [
        Erratum(
            "D.7, Step 5, layer T+4",
            "proof",
            "The last layer sums all blocks before its threshold. Idle blocks are not zero there, so their outputs "
            "add to the active block's clock. This fails with every other defect mended.",
            "Make layer T+4 block diagonal, and let the linear readout do the sum.",
            smallest(Text(summed=True)),
        ),
        Erratum(
            "D.7, Steps 3 and 4, copy blocks",
            "proof",
            "A copy neuron has threshold 0 and bias 0, so it fires whatever its input.",
            "Give copy neurons the bias -1.",
            smallest(Text(copy_bias=0)),
        ),
        Erratum(
            "D.7, Step 5, under Eq. (1)",
            "proof",
            "With the printed reset a silent clock loses the threshold at each step, so only the first block's fires.",
            "Reset to zero: u = v(1 - s).",
            smallest(Text(reset="printed-1")),
        ),
        Erratum(
            "D.7, Step 4, bias b^t",
            "typo",
            "Layer t pairs U^(t-1) with b_U^t. It shows once the b_U differ, here with (U^t, b_U^t) scaled by t.",
            "Use b_U^(t-1).",
            smallest(Text(b_U_late=True, scaled=True)),
        ),
        Erratum(
            "D.7, Eq. (4)",
            "typo",
            "Neurons padded with zeros fire, since H(0) = 1. Nothing reads them, so it does no harm.",
            "Give padding neurons the bias -1.",
            _padding(),
        ),
        Erratum(
            "D.7, Step 2, width N",
            "typo",
            "N leaves out n, and I_N and the padded W have the wrong shape for an input of width n.",
            "Take N >= n, and pad x and the columns of W.",
        ),
        Erratum(
            "D.7, layer T+1 and the readout",
            "typo",
            "Both are used and never defined.",
            "Layer T+1 applies U^T in block T and copies the others; the readout is linear with beta = 0.",
        ),
        Erratum(
            "D.7, indices",
            "typo",
            "Four indices slip: f_t, s^1(t-1), R_2 and u^(T+3).",
            "Read f_(t+1), s^2(t-1), Q_2 and u^(T+4).",
        ),
    ]


claim = Claim(
    name="binary-causal",
    paper=PAPER,
    place="Theorem D.7",
    numbers=("D.7",),
    statement="Every binary causal map is computed exactly by a recurrent spiking network with T+4 hidden layers.",
    formula=r"y(t) = f_t(x(t), y(t-1)), \qquad \mathcal{B}^{n,m,T} \subset \mathcal{H}_{\mathrm{RSNN}}^{n,m,T}",
    check=check,
    twin=lambda: realizes(random_map(n=2, m=2, T=4, seed=0), Text(summed=True)),
    errata=errata,
    printed=printed,
    differs="the theorem is true, but its construction needs repairs; see --as-printed.",
    build=build,
    depends=("boolean-network", "extraction"),
)
