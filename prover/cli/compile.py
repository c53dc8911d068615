"""The command that turns a spec into a proved network."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Certificate, Dt, Json, Timeout, app, finish, tell
from prover.model.errors import require


@app.command("compile")
def compile_spec(
    spec: Annotated[Path, typer.Argument(help="A table (.csv) or a state machine (.kiss2, .dot).")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="NET", help="The .json or .nir file to write.")],
    json: Json = False,
    timeout: Timeout = 120,
    certificate: Certificate = None,
    dt: Dt = None,
) -> None:
    """Build a one-layer network from a spec, prove it right, and only then write it.

    Example: prover compile lock.kiss2 -o lock.json
    """
    import prover
    from prover.verbs.compile import compiled

    require(output.suffix.lower() in (".json", ".nir"), f"cannot write {output}: it must end in .json or .nir")
    network, result = compiled(prover.load(spec), timeout=timeout)  # type: ignore[arg-type]
    if network is None:
        tell(f"the network was not proved, so {output} was not written")
    else:
        prover.save(network, output, dt=dt)
        tell(f"wrote {output}")
    finish([result], json, certificate)
