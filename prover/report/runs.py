"""What is worth knowing about a run, besides its outputs."""

from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context

from prover.search.runs import Approach, Run

ROUNDED = Context(prec=3, Emin=MIN_EMIN, Emax=MAX_EMAX)


def remarks(run: Run) -> Iterator[str]:
    """The closest approach to a threshold, and the exact ties."""

    def place(at: Approach) -> str:
        return f"sample {at.sample}, " * run.batch + f"step {at.step}, layer {at.layer}, neuron {at.neuron}"

    if run.closest:
        distance = ROUNDED.divide(run.closest.distance.numerator, run.closest.distance.denominator)
        # Of a potential that creeps closer than this, a long run keeps only bounds.
        size = f"{distance:g}" if distance.adjusted() >= -50 else "under 1e-50"
        aside = ", ties aside" * bool(run.ties)
        yield f"closest approach to a threshold{aside}: {size} at {place(run.closest)}"
    if run.tie:
        count = f"{run.ties:,} exact ties with a threshold, the first" if run.ties > 1 else "an exact tie"
        yield f"{count} at {place(run.tie)}: there '>' and '>=' differ"
