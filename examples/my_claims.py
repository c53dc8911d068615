"""A lemma that is not in the papers. Check it with: prover check examples/my_claims.py"""

from prover import Claim, Layer, Network
from prover.symbolic import equal, implies, induct, now, prev, reals

w, g, beta, theta = reals("w g beta theta")
neuron = Network(1, [Layer([[w]], R=[[-g]], beta=beta, theta=theta)])
fires = equal(now.y(0), 1)


def never_twice(inhibition):
    return induct(
        neuron,
        goal=~(prev(fires) & fires),
        given=[w >= 0, beta >= 0, beta <= 1, theta > 0, inhibition],
        # True before step 1, kept by every step, and enough for the goal.
        invariant=implies(fires, equal(now.u(0, 0), 0)),
        # The hypotheses can all hold, so the lemma is not empty.
        instance={"w": 2, "g": 3, "beta": "9/10", "theta": 1},
    )


refractory = Claim(
    name="refractory",
    statement="A leaky neuron that inhibits itself by g > w - theta never fires twice in a row.",
    check=lambda: never_twice(g > w - theta),
    twin=lambda: never_twice(g >= w - theta),  # the bound is sharp, so this one is refuted
)
