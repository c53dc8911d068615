"""Another network as a spec: run the two side by side, and subtract their outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.intervals import Value
from prover.model.matrices import eye, zeros
from prover.model.network import Network, Source, readout
from prover.model.specs import Rows, Spec, require_numbers, same_widths


@dataclass(frozen=True)
class Twin(Spec):
    """Accepts exactly the outputs of `other`."""

    other: Network

    def __post_init__(self) -> None:
        require_numbers(self.other)

    @property
    def start(self) -> str:
        return ""

    def watch(self, network: Network) -> Network:
        same_widths(network, self.other.inputs, self.other.outputs, "the other")
        depth, m = len(network.layers), network.outputs
        moved = [
            replace(
                layer,
                sources=tuple(replace(s, layer=s.layer + depth) if s.layer >= 0 else s for s in layer.sources),
            )
            for layer in self.other.layers
        ]
        first = moved[0]
        moved[0] = replace(first, W=zeros(len(first), m), sources=(Source(-1, 0, first.W), *first.sources))
        difference = readout(-1 * eye(m), sources=[Source(depth - 1, 0, eye(m))])
        return Network(network.inputs, [*network.layers, *moved, difference])

    def step(self, state: str, known: Mapping[str, Value], y: Sequence[Value]) -> list[str] | None:
        return [state] if all(difference == 0 for difference in y) else None

    def expected(self, rows: Rows, got: Rows) -> Rows:
        return tuple(outputs(Circuit(self.other), rows))

    def scope(self, network: Network, steps: int | None) -> str:
        differs = self.other.reading not in ("", network.reading)
        return super().scope(network, steps) + f"; the second network: {self.other.reading}" * differs

    def statement(self, network: Network) -> str:
        return (
            f"The {network.shape} network gives the same outputs as the {self.other.shape} network, "
            "in exact arithmetic."
        )
