"""Small NIR files, written by the nir package with its checks off, as exporters do."""

import nir
import numpy as np


def a(*values):
    return np.array(values, dtype=float)


def lif(n=1, *, tau=2.0, r=2.0, v_leak=0.0, theta=1.0):
    """At dt=1 its defaults are a decay of 1/2 and a gain of 1. With n=() the fields are scalars."""
    return nir.LIF(*(np.full(n, value) for value in (tau, r, v_leak, theta)))


def graph(shape, nodes, edges):
    """`edges` is text such as "in>a>out a>a"."""
    paths = [path.split(">") for path in edges.split()]
    pairs = [pair for path in paths for pair in zip(path, path[1:], strict=False)]  # noqa: RUF007
    ends = {"in": nir.Input(np.array(shape, ndmin=1)), "out": nir.Output(np.array([1]))}
    return nir.NIRGraph(ends | nodes, pairs, type_check=False)


def chain(shape, *nodes):
    named = {f"n{i}": node for i, node in enumerate(nodes)}
    return graph(shape, named, ">".join(["in", *named, "out"]))


def saved(folder, graph):
    nir.write(folder / "net.nir", graph, compression=None)
    return folder / "net.nir"


def train(rows):
    """The spikes of a single channel, as text."""
    return "".join(str(bit) for (bit,) in rows)
