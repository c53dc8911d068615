"""The command that flips input bits."""

from typing import Annotated

import typer

from prover.cli.app import Cluster, Dt, Fires, Json, LateBias, Net, Plot, Reset, Spikes, Timeout, Witness, app, conclude


@app.command()
def robust(
    net: Net,
    spikes: Spikes,
    flips: Annotated[int, typer.Option(metavar="K", help="The most input bits that may flip.")],
    output: Witness = None,
    json: Json = False,
    timeout: Timeout = 120,
    plot: Plot = None,
    cluster: Cluster = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    late_bias: LateBias = False,
) -> None:
    """The output with most spikes stays strictly ahead on all inputs within K flipped bits.

    Example: prover robust net.nir spikes.csv --flips 2 --dt 1e-4
    """
    import prover
    from prover.formats import trains
    from prover.formats.loading import load_network

    network = load_network(net, dt=dt, reset=reset, fires=fires, late_bias=late_bias)
    x = trains.load(spikes, network.inputs)
    result = prover.robust(network, x, flips=flips, timeout=timeout, cluster=cluster)
    conclude(result, network, json, output=output, plot=plot, x=x)
