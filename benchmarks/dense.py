"""Dense recurrent networks, each written for us, for snnTorch, for SpikingJelly and as a loop over Fractions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

import prover
from prover import Layer, Network

# How weights are rounded. Multiples of 1/4 put a potential on its threshold all the time.
GRAINS = {"float32": 0, "8-bit": 128, "tie-heavy": 4}


@dataclass(frozen=True)
class Dense:
    """Inputs, a recurrent hidden layer and spiking outputs: v = beta*u + current, `>`, reset to zero."""

    W: Any
    R: Any
    V: Any
    beta: Fraction = Fraction(9, 10)
    theta_out: Fraction = Fraction(1)

    def network(self) -> Network:
        hidden = Layer(self.W, self.R, beta=self.beta, fires=">")
        return Network(self.W.shape[1], [hidden, Layer(self.V, beta=self.beta, theta=self.theta_out, fires=">")])

    def fractions(self, x: Any) -> list[list[int]]:
        """The outputs on one sample, as one would write it by hand."""
        W, R, V = ([[Fraction(w) for w in row] for row in M.tolist()] for M in (self.W, self.R, self.V))
        u, out, fired, y = [Fraction(0)] * len(W), [Fraction(0)] * len(V), [], []
        for row in x:
            lit = np.flatnonzero(row).tolist()
            v = [self.beta * u[i] + sum(W[i][j] for j in lit) + sum(R[i][j] for j in fired) for i in range(len(W))]
            fired, u = [i for i in range(len(W)) if v[i] > 1], [0 if value > 1 else value for value in v]
            v = [self.beta * out[i] + sum(V[i][j] for j in fired) for i in range(len(V))]
            y.append([int(value > self.theta_out) for value in v])
            out = [0 if value > self.theta_out else value for value in v]
        return y


def draw(rng: Any, widths: tuple[int, int, int], weights: str, density: float) -> Dense:
    """Random weights, scaled so that both layers fire now and then on inputs of this density."""
    n, hidden, m = widths

    def matrix(rows: int, columns: int, mean: float, spread: float) -> Any:
        M, grain = rng.normal(mean, spread, (rows, columns)), GRAINS[weights]
        return (np.clip(np.round(M * grain), -127, 127) / grain if grain else M).astype(np.float32)

    lit = n * density
    R = matrix(hidden, hidden, 0, 1.5 / hidden**0.5)
    return Dense(matrix(hidden, n, 0.1 / lit, 0.45 / lit**0.5), R, matrix(m, hidden, 0.5 / hidden, 1.5 / hidden**0.5))


def _linear(M: Any) -> Any:
    import torch

    linear = torch.nn.Linear(M.shape[1], M.shape[0], bias=False)
    linear.weight.data = torch.from_numpy(M)
    return linear


def snntorch(net: Dense) -> Callable[[Any], Any]:
    import snntorch as snn
    import torch

    settings = {"beta": float(net.beta), "reset_mechanism": "zero", "reset_delay": False}
    first, second = _linear(net.W), _linear(net.V)
    hidden = snn.RLeaky(linear_features=len(net.R), **settings)
    hidden.recurrent = _linear(net.R)
    output = snn.Leaky(threshold=float(net.theta_out), **settings)

    @torch.no_grad()
    def forward(x: Any) -> Any:
        (spikes, u), out, y = hidden.reset_mem(), output.reset_mem(), []
        for row in x:
            spikes, u = hidden(first(row), spikes, u)
            fired, out = output(second(spikes), out)
            y.append(fired)
        return torch.stack(y)

    return forward


def spikingjelly(net: Dense) -> Callable[[Any], Any]:
    import torch
    from spikingjelly.activation_based import neuron

    def node(theta: Fraction) -> Any:
        # SpikingJelly tests >=, so a threshold just above theta stands for >.
        above = float(np.nextafter(np.float32(theta), np.float32(np.inf)))
        return neuron.LIFNode(float(1 / (1 - net.beta)), decay_input=False, v_threshold=above).eval()

    first, back, second, hidden, output = *map(_linear, (net.W, net.R, net.V)), node(Fraction(1)), node(net.theta_out)

    @torch.no_grad()
    def forward(x: Any) -> Any:
        hidden.reset()
        output.reset()
        spikes, y = torch.zeros(x.shape[1], len(net.R)), []
        for row in x:
            spikes = hidden(first(row) + back(spikes))
            y.append(output(second(spikes)))
        return torch.stack(y)

    return forward


FRAMEWORKS = {"snnTorch": snntorch, "SpikingJelly": spikingjelly}


def threads() -> Iterator[int]:
    """One thread, then all cores: for us and for PyTorch alike."""
    import os

    import torch

    for count in sorted({1, len(os.sched_getaffinity(0))}):
        os.environ["NUMBA_NUM_THREADS"] = str(count)
        torch.set_num_threads(count)
        yield count


def mostly(ours: prover.Run, theirs: Any) -> bool:
    """Whether most samples agree in every spike. float32 may round one near a threshold the other way."""
    return bool((np.asarray(ours) == np.asarray(theirs)).all(axis=(0, 2)).mean() >= 0.8)
