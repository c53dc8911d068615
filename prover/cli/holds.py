"""The command that proves a property of a network."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Certificate, Cluster, Dt, Fires, Json, Plot, Reset, Steps, Timeout, app
from prover.cli.equiv import Witness, conclude


@app.command()
def holds(
    net: Annotated[Path, typer.Argument(help="A network (.json, .nir).")],
    text: Annotated[
        str,
        typer.Argument(
            metavar="PROPERTY",
            help="Over x0, ..., y0, ..., t and integers, with and or not + - * == != < <= > >=, prev(e) and count(e).",
        ),
    ],
    assume: Annotated[
        list[str] | None,
        typer.Option(metavar="PROPERTY", help="Only for as long as this holds of the inputs; may be repeated."),
    ] = None,
    steps: Steps = None,
    output: Witness = None,
    json: Json = False,
    timeout: Timeout = 120,
    certificate: Certificate = None,
    plot: Plot = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    cluster: Cluster = None,
) -> None:
    """Prove that a property is true at every step, on all binary inputs.

    Example: prover holds detector.json "not (y0 and prev(y0))"
    """
    import prover
    from prover.formats.loading import load_network

    network = load_network(net, dt=dt, reset=reset, fires=fires)
    result = prover.holds(
        network,
        text,
        assume=assume,
        steps=steps,
        timeout=timeout,
        certify=certificate is not None,
        cluster=cluster,
    )
    conclude(result, network, output, plot, json, certificate)
