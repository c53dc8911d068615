"""The command that recomputes a paper's figure."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import app, tell


@app.command()
def reproduce(
    figure: Annotated[str, typer.Argument(help="spiking-1, spiking-2, or nonlinear-1 to nonlinear-7.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where to write.")],
    full: Annotated[
        bool, typer.Option("--full", help="The paper's settings; days of CPU for nonlinear-1 and 2.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same numbers.")] = 0,
) -> None:
    """Recompute a paper's figure, as a picture and a CSV. This is evidence, not proof.

    Example: prover reproduce nonlinear-4 -o figures
    """
    from prover.figures import catalog

    picture, numbers = catalog.reproduce(figure, output, full=full, seed=seed)
    tell(f"wrote {picture} and {numbers}")
