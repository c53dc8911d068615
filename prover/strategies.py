"""Hypothesis strategies for causal maps, networks and spike trains. Each shrinks towards small and silent."""

from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from prover.model.maps import CausalMap, causal_map
from prover.model.network import TESTS, Layer, Network, readout
from prover.model.numbers import Number
from prover.model.specs import Rows

__all__ = ["causal_maps", "networks", "spike_trains", "weights"]


def _sizes(name: str, least: int, most: int) -> st.SearchStrategy[int]:
    if not 1 <= least <= most:
        raise InvalidArgument(f"need 1 <= min_{name} <= max_{name}, and got {least} and {most}")
    return st.integers(least, most)


def weights() -> st.SearchStrategy[Number]:
    """Small fractions, whose sums land exactly on a threshold often."""
    return st.builds(Fraction, st.integers(-4, 4), st.sampled_from([1, 2, 3, 4]))


@st.composite
def spike_trains(draw: st.DrawFn, *, channels: int = 1, min_steps: int = 1, max_steps: int = 16) -> Rows:
    """Binary inputs, a row a step."""
    steps = draw(_sizes("steps", min_steps, max_steps))
    row = st.tuples(*[st.integers(0, 1)] * draw(_sizes("channels", channels, channels)))
    return tuple(draw(row) for _ in range(steps))


@st.composite
def causal_maps(
    draw: st.DrawFn,
    *,
    min_n: int = 1,
    max_n: int = 2,
    min_m: int = 1,
    max_m: int = 2,
    min_T: int = 1,
    max_T: int = 6,
) -> CausalMap:
    """Binary causal maps from n bits to m bits over T steps.

    >>> from hypothesis import find
    >>> find(causal_maps(), lambda f: f.T == 2).n
    1
    """
    n, m, T = (
        draw(_sizes("n", min_n, max_n)),
        draw(_sizes("m", min_m, max_m)),
        draw(_sizes("T", min_T, max_T)),
    )
    size = m << (n + m)
    tables = [draw(st.integers(0, 2**size - 1)) for _ in range(T)]
    bits = (table >> k & 1 for table in tables for k in range(size))
    return causal_map(lambda t, x, prev: [next(bits) for _ in range(m)], n=n, m=m, T=T)


@st.composite
def networks(
    draw: st.DrawFn,
    *,
    inputs: int = 1,
    outputs: int = 1,
    min_layers: int = 1,
    max_layers: int = 2,
    min_width: int = 1,
    max_width: int = 3,
    resets: tuple[str, ...] = ("zero", "subtract"),
    linear_readout: bool = False,
) -> Network:
    """Recurrent leaky networks with these widths at their ends, and either threshold test."""

    def block(height: int, width: int) -> list[list[Number]]:
        return [[draw(weights()) for _ in range(width)] for _ in range(height)]

    depth = draw(_sizes("layers", min_layers, max_layers))
    widths = [inputs, *(draw(_sizes("width", min_width, max_width)) for _ in range(depth))]
    if not linear_readout:
        widths[-1] = outputs
    layers = [
        Layer(
            block(n, widths[k]),
            block(n, n) if draw(st.booleans()) else None,
            b=block(1, n)[0],
            beta=draw(st.sampled_from([0, 1, Fraction(1, 2), Fraction(9, 10)])),
            fires=draw(st.sampled_from(TESTS)),
            reset=draw(st.sampled_from(resets)),
        )
        for k, n in enumerate(widths[1:])
    ]
    return Network(inputs, layers + ([readout(block(outputs, widths[-1]))] if linear_readout else []))
