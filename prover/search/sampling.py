"""Random inputs in compiled batches: the one search that keeps pace on a large network. It proves nothing."""

from prover import budget
from prover.search import turns
from prover.search.findings import Findings

NAME = "random search"
ROUNDS = 12
SAMPLES = 64
DENSITIES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
MOST_BITS = 2**26


def sample(found: Findings) -> None:
    import numpy as np

    from prover.search.compiled import batch

    question, rng = found.question, np.random.default_rng(0)
    spec, circuit, network = question.spec, question.circuit, question.circuit.network
    for attempt in range(ROUNDS):
        steps = min(found.horizon, 16 << attempt // 3)
        if steps <= found.safe or steps * SAMPLES * network.inputs > MOST_BITS:
            continue
        # Each sample has a density of its own; in every other round, each of its channels has.
        density = rng.choice(DENSITIES, (SAMPLES, network.inputs if attempt % 2 else 1))
        x = (rng.random((steps, SAMPLES, network.inputs), np.float32) < density).view(np.uint8)
        run = batch.run(network, len(network.layers) - 1, x, batch.packed(x)[0], True, True)
        for j, ys in enumerate(run.samples):
            budget.tick()
            state, rows = spec.start, x[: found.horizon, j].tolist()
            for t, (row, y) in enumerate(zip(rows, ys, strict=False), 1):
                successors = spec.step(state, dict(zip(circuit.inputs, row, strict=True)), y)
                if successors is None:
                    found.violated(NAME, tuple(map(tuple, rows[:t])))
                if not successors:
                    break
                state = successors[0]
        turns.spend(steps * SAMPLES * (10 + network.inputs / 50 + network.synapses / 10_000))
