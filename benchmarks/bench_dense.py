"""Dense and trained networks, exactly, against the frameworks in float32.

A framework gets its best batch size, and no gradients. Loading, building and compiling are left out on both sides.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import torch

import prover
from benchmarks.dense import FRAMEWORKS, GRAINS, Dense, draw, mostly, threads
from benchmarks.harness import Row, Timing, agree, call
from prover.model.properties import Property
from prover.model.specs import Question
from prover.search.enumeration import first_violation

BRAILLE = Path(__file__).resolve().parents[2] / "shared" / "data" / "braille"
BATCHES = (2048, 8192)
NOTCH = Fraction(1, 32)


def _threads(count: int) -> str:
    return f"{count} thread{'s' * (count > 1)}"


def _extrapolated(forward: Callable[[Any], Any], x: Any, inputs: int) -> Timing:
    """The time for so many inputs, from the first few of x at the better batch size."""
    timings = [(call(lambda size=size: forward(x[:, :size]), 2), size) for size in BATCHES]
    best, size = min(timings, key=lambda pair: pair[0].seconds / pair[1])
    return replace(best, seconds=best.seconds * inputs / size, mark="extrapolated")


def _against_ties(work: str, ours: dict[str, Timing]) -> Row:
    return Row(f"{work}, tie-heavy weights", ours["tie-heavy"], "ours, float32 weights", ours["float32"], "over 0.2")


def _batches(widths: tuple[int, int, int], steps: int, samples: int, density: float) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    x = (rng.random((steps, samples, widths[0])) < density).astype(np.float32)
    nets = {weights: draw(rng, widths, weights, density) for weights in ("float32", "tie-heavy")}
    networks = {weights: net.network() for weights, net in nets.items()}
    for network in networks.values():
        prover.run(network, x)
    for count in threads():
        work = f"`run`, {'-'.join(map(str, widths))}, {steps} steps, batch {samples}, {_threads(count)}"
        ours = {weights: call(lambda n=network: prover.run(n, x), 20) for weights, network in networks.items()}
        for name, build in FRAMEWORKS.items():
            forward = build(nets["float32"])
            peer = call(lambda forward=forward: forward(torch.from_numpy(x)), 5)
            agree(mostly(ours["float32"].value, peer.value), work)
            yield Row(work, ours["float32"], name, peer, "10")
        for weights, net in nets.items() if count == 1 else ():
            loop = call(lambda net=net: net.fractions(x[:, 0]))
            agree(np.asarray(ours[weights].value)[:, 0].tolist() == loop.value, work)
            peer = replace(loop, seconds=loop.seconds * samples, mark="extrapolated")
            yield Row(f"{work}, {weights} weights", ours[weights], "Fraction loop", peer)
        if count == 1:
            yield _against_ties(work, ours)


def _question(net: Dense, notches: int, steps: int) -> Question:
    return Question(replace(net, theta_out=notches * NOTCH).network(), Property("not y0"), steps)


def _tight(net: Dense, steps: int) -> int:
    """The least threshold, in notches, that no input makes the output pass. One less is passed, the peer agrees."""
    fails, holds, witness = 0, 512, None
    while holds - fails > 1:
        middle = (fails + holds) // 2
        rows = first_violation(_question(net, middle, steps))
        fails, holds, witness = (middle, holds, rows) if rows else (fails, middle, witness)
    forward = FRAMEWORKS["SpikingJelly"](replace(net, theta_out=fails * NOTCH))
    agree(bool(forward(torch.tensor(witness).float()[:, None]).any()), "a counterexample")
    return holds


def _enumeration(inputs: int, steps: int, kinds: tuple[str, ...]) -> Iterator[Row]:
    nets = {weights: draw(np.random.default_rng(1), (inputs, 64, 1), weights, 0.5) for weights in kinds}
    notches = {weights: _tight(net, steps) for weights, net in nets.items()}
    x = torch.from_numpy(np.random.default_rng(0).integers(0, 2, (steps, max(BATCHES), inputs))).float()
    for count in threads():
        work, ours = f"`not y0` on {inputs}-64-1, all 2^{inputs * steps} inputs, {_threads(count)}", {}
        for weights, net in nets.items():
            question = _question(net, notches[weights], steps)
            ours[weights] = call(lambda question=question: first_violation(question))
            forward = FRAMEWORKS["SpikingJelly"](replace(net, theta_out=notches[weights] * NOTCH))
            peer = _extrapolated(forward, x, 2 ** (inputs * steps))
            agree(ours[weights].value is None and not peer.value.any(), work)
            if weights != "tie-heavy":
                yield Row(f"{work}, {weights} weights", ours[weights], "SpikingJelly", peer, "200")
        if count == 1 and "tie-heavy" in ours:
            yield _against_ties(work, ours)


def _braille_in_snntorch(network: prover.Network) -> Callable[[Any], Any]:
    """The spike counts, by the modules that the network was trained in."""
    import snntorch as snn

    def linear(matrix: prover.Matrix, columns: int, bias: Any = None) -> Any:
        module = torch.nn.Linear(columns, len(matrix), bias=bias is not None)
        module.weight.data = torch.tensor([[float(row.get(j, 0)) for j in range(columns)] for row in matrix.rows])
        if bias is not None:
            module.bias.data = torch.tensor(list(map(float, bias)))
        return module

    one, two = network.layers
    first, second = linear(one.W, network.inputs, one.b), linear(two.W, len(one), two.b)
    back = linear(one.R, len(one))
    rule = {"reset_mechanism": "zero", "reset_delay": False}
    hidden, output = (snn.Synaptic(float(l.alpha), float(l.beta), float(l.theta), **rule) for l in network.layers)

    @torch.no_grad()
    def forward(x: Any) -> Any:
        state, out, spikes, counts = hidden.reset_mem(), output.reset_mem(), torch.zeros(x.shape[1], len(one)), 0
        for row in x:
            spikes, *state = hidden(first(row) + back(spikes), *state)
            fired, *out = output(second(spikes), *out)
            counts = counts + fired
        return counts

    return forward


def _flips() -> Iterator[Row]:
    with warnings.catch_warnings(action="ignore"):
        network = prover.load(BRAILLE / "braille_noDelay_bias_zero.nir", dt="1e-4")
    x, forward = np.load(BRAILLE / "sample.npy"), _braille_in_snntorch(network)
    prover.robust(network, x, flips=1)
    for count in threads():
        work = f"`robust`, Braille, two flips, {_threads(count)}"
        ours = call(lambda: prover.robust(network, x, flips=2))
        # The first of the peer's inputs is the one on which we found the smallest lead.
        found, flipped = ours.value.details, np.repeat(x[:, None], max(BATCHES), 1)
        for place in found["flips"]:
            flipped[place[0], 0, place[1]] ^= 1
        rng, others = np.random.default_rng(0), np.arange(1, max(BATCHES))
        for _ in range(2):
            flipped[rng.integers(len(x), size=len(others)), others, rng.integers(x.shape[1], size=len(others))] ^= 1
        peer = _extrapolated(forward, torch.from_numpy(flipped).float(), 1 + x.size * (x.size + 1) // 2)
        counts = peer.value.numpy()
        leads = counts[:, found["winner"]] - np.delete(counts, found["winner"], 1).max(1)
        agree(leads[0] == leads.min() == found["lead"], work)
        yield Row(work, ours, "snnTorch", peer, "60")


def _flips_with_ties() -> Iterator[Row]:
    """A bias keeps the first output well ahead, so that both searches run to the end."""
    rng, ours = np.random.default_rng(1), {}
    x = (rng.random((256, 12)) < 0.17).astype(np.uint8)
    next(threads())
    for weights in ("float32", "tie-heavy"):
        hidden, output = draw(rng, (12, 38, 7), weights, 0.17).network().layers
        network = prover.Network(12, [hidden, replace(output, b=[2] + [0] * 6)])
        prover.robust(network, x, flips=1)
        ours[weights] = call(lambda network=network: prover.robust(network, x, flips=1), 3)
        agree(ours[weights].value.verdict == "proved", "robust with ties")
    yield _against_ties("`robust`, 12-38-7, one flip, 1 thread", ours)


def rows() -> Iterator[Row]:
    yield from _batches((12, 38, 7), 256, 140, 0.17)
    yield from _batches((700, 256, 20), 100, 128, 0.03)
    yield from _enumeration(2, 12, tuple(GRAINS))
    yield from _enumeration(4, 7, ("8-bit",))
    if BRAILLE.is_dir():
        yield from _flips()
    yield from _flips_with_ties()
