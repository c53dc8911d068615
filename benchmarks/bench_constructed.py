"""Theorem D.7's network against a random map, on all inputs; one thread each.

Needs Debian's berkeley-abc and cadical.
"""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

import z3

import prover
from benchmarks.harness import Row, Timing, agree, call, command
from benchmarks.miter import miter
from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.specs import Question
from prover.search.unroll import unroll
from prover.solver import Term, as_real, choose


def _z3(network, f) -> Timing:
    """The neuron rule on Z3's terms, against the table as nested choices; solving alone is timed."""
    x = [[z3.Bool(f"x{t}_{k}") for k in range(f.n)] for t in range(f.T)]
    got = outputs(Circuit(network), [[Term(z3.If(b, as_real(1), as_real(0)), b) for b in row] for row in x], choose)

    def lookup(t, j, address, bits=()):
        if not address:
            return z3.BoolVal(bool(f(t, bits[: f.n], bits[f.n :])[j]))
        return z3.If(address[0], *(lookup(t, j, address[1:], (*bits, bit)) for bit in (1, 0)))

    wrong, prev = [], [z3.BoolVal(False)] * f.m
    for t in range(f.T):
        prev = [lookup(t + 1, j, x[t] + prev) for j in range(f.m)]
        wrong += [as_real(y) != z3.If(wanted, as_real(1), as_real(0)) for y, wanted in zip(got[t], prev, strict=True)]
    solver = z3.Solver()
    solver.set(timeout=60_000)
    solver.add(z3.Or(wrong))
    timing = call(solver.check)
    agree(timing.value != z3.sat, "Z3")
    return replace(timing, mark="timed out" * (timing.value != z3.unsat))


def _solvers(network, f, folder: Path) -> tuple[Timing, dict[str, Timing]]:
    encoding = call(lambda: miter(network, f))
    graph, wrong = encoding.value
    (folder / "m.aig").write_bytes(graph.aiger(wrong))
    (folder / "m.cnf").write_text(graph.dimacs(wrong))
    abc = command("berkeley-abc", "-c", "&r m.aig; &cec -m", cwd=folder, timeout=60)
    agree(bool(abc.mark) or "are equivalent" in abc.value, "ABC")
    return encoding, {"ABC": abc, "CaDiCaL": command("cadical", "-q", "m.cnf", codes=(20,), cwd=folder, timeout=60)}


def rows():
    for n, m, T in [(2, 2, 16), (3, 3, 32), (4, 4, 64)]:
        f = prover.random_map(n=n, m=m, T=T, seed=random.randrange(10**9))
        network, machine = prover.build("binary-causal", spec=f), f.machine
        search = call(lambda net=network, spec=machine, T=T: len(list(unroll(Question(net, spec, T), T))), 3)
        whole = call(lambda net=network, f=f: prover.equiv(net, f).verdict)
        agree(whole.value == "proved", "prover")
        with tempfile.TemporaryDirectory() as folder:
            encoding, solvers = _solvers(network, f, Path(folder))
        for name, timing in solvers.items():
            yield Row(f"({n},{m},{T}), search alone", search, f"{name}, solving alone", timing, "10" * (n > 2))
        name, best = min(solvers.items(), key=lambda item: item[1].seconds)
        total = replace(
            best, seconds=best.seconds + encoding.seconds, megabytes=max(best.megabytes, encoding.megabytes)
        )
        yield Row(f"({n},{m},{T}), search and kernel", whole, f"{name} and our encoder for it", total)
        if n == 2:
            yield Row(f"({n},{m},{T}), search alone", search, "Z3, solving alone", _z3(network, f), "1,000")
