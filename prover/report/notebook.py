"""Results and networks as a notebook shows them: plain HTML, with no script and no picture to wait for."""

from typing import Any

from prover.model.network import PARAMETERS, Layer, Network
from prover.report.pages import templates
from prover.report.terminal import value_text
from prover.results import Result

MOST_LAYERS = 24


def result_html(result: Result) -> str:
    """The verdict with its statement, scope, parts, counterexample and errata."""
    return templates().get_template("notebook_result.html").render(result=result)


def network_html(network: Network) -> str:
    """A table of the layers.

    >>> "<td>beta 1/2</td>" in network_html(Network(1, [Layer([[1]], beta="1/2")]))
    True
    """
    layers = [_described(network, k) for k in range(min(len(network.layers), MOST_LAYERS))]
    return templates().get_template("notebook_network.html").render(network=network, layers=layers)


def _described(network: Network, k: int) -> dict[str, Any]:
    layer, names = network.layers[k], {-1: "the input", k: "itself"}
    sources = [(s, count) for s in network.incoming(k) if (count := sum(map(len, s.W.rows)))]
    return {
        "neurons": len(layer),
        "synapses": "; ".join(
            f"{count:,} from {names.get(s.layer, f'layer {s.layer}')}" + f" (delay {s.delay})" * bool(s.delay)
            for s, count in sources
        ),
        "rule": f"v {layer.fires} theta, reset {layer.reset}" if layer.fires else "outputs v",
        "parameters": ", ".join(filter(None, (_setting(layer, name) for name in PARAMETERS))),
    }


def _setting(layer: Layer, name: str) -> str:
    """A parameter, or its range over the neurons. Nothing if it has its default."""
    value = getattr(layer, name)
    values = value if type(value) is tuple else (value,)
    if not all(hasattr(v, "denominator") for v in values):
        return f"{name} symbolic"
    if type(value) is tuple:
        return f"{name} {_short(min(values))} to {_short(max(values))}"
    return "" if value == PARAMETERS[name] else f"{name} {_short(value)}"


def _short(value: Any) -> str:
    text = value_text(value)
    return f"~{float(value):.6g}" if len(text) > 12 and not text.startswith("~") else text
