"""Commands about claims: list, check, build and fuzz."""

import inspect
import json as json_text
from pathlib import Path
from typing import Annotated, Any

import typer

from prover.cli.app import Json, Timeout, app, finish, tell
from prover.model.errors import require

Parameters = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", show_default=False)]
AsPrinted = Annotated[bool, typer.Option("--as-printed", help="Take the paper's own text, without repairs.")]


def _pairs(words: list[str] | None) -> dict[str, Any]:
    pairs = {}
    for word in words or []:
        key, equals, value = word.partition("=")
        require(bool(key and equals and value), f"expected key=value, such as T=8, and found {word!r}")
        require(key not in pairs, f"{key} is given twice")
        require(key not in ("timeout", "as_printed"), f"{key} is an option: write --{key.replace('_', '-')}")
        pairs[key] = value
    return pairs


@app.command("list")
def list_claims(json: Json = False) -> None:
    """The claims, with their places in the papers and their parameters.

    Example: prover list --json
    """
    from prover.claims import all_claims

    claims, paper = all_claims(), ""
    widths = max(len(c.name) for c in claims), max(len(c.place) for c in claims) + len(" (ours)")
    for claim in claims:
        if json:
            keys = ("name", "paper", "place", "numbers", "parameters", "statement", "depends", "ours")
            entry = {key: getattr(claim, key) for key in keys}
            builds = claim.build and list(inspect.signature(claim.build).parameters)
            print(json_text.dumps(entry | {"build": builds}))
            continue
        if claim.paper != paper:
            print("\n" * bool(paper) + (paper := claim.paper))
        place = claim.place + " (ours)" * claim.ours
        print(f"  {claim.name:<{widths[0]}}  {place:<{widths[1]}}  {' '.join(claim.parameters)}".rstrip())


@app.command()
def check(
    name: Annotated[str | None, typer.Argument(help="A claim's name or number, or your own FILE.py.")] = None,
    parameters: Parameters = None,
    everything: Annotated[bool, typer.Option("--all", help="Check every claim of both papers.")] = False,
    as_printed: AsPrinted = False,
    json: Json = False,
    timeout: Timeout = 120,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save what the kernel checked; a folder with --all.")
    ] = None,
) -> None:
    """Check claims: the papers', or those in your Python file.

    Example: prover check binary-causal n=3 m=3 T=32 seed=7
    """
    from prover.verbs import check as verb
    from prover.verbs.many import check_all, check_file

    require(everything != (name is not None), "name one claim or one FILE.py, or pass --all; see `prover list`")
    if name is None:
        results = check_all(as_printed=as_printed, timeout=timeout, keep=certificate is not None)
        finish(results, json, certificate, short=True)
    given = _pairs(parameters)
    if name.lower().endswith(".py"):
        finish(check_file(Path(name), given, as_printed=as_printed, timeout=timeout), json, certificate)
    finish([verb.check(name, as_printed=as_printed, timeout=timeout, **given)], json, certificate)


@app.command()
def build(
    name: Annotated[str, typer.Argument(help="A claim's name or number.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="NET", help="The network file to write.")],
    parameters: Parameters = None,
    spec: Annotated[Path | None, typer.Option(metavar="TABLE", help="The causal map to construct.")] = None,
) -> None:
    """Write the network that a claim constructs.

    Example: prover build extraction T=8 t0=3 -o extraction.json
    """
    import prover

    given = _pairs(parameters)
    network = prover.build(name, **given | ({} if spec is None else {"spec": prover.load(spec)}))
    prover.save(network, output)
    tell(f"wrote {output}: {network.shape}, {network.neurons:,} neurons, {network.synapses:,} synapses")


@app.command()
def fuzz(
    examples: Annotated[int, typer.Option(metavar="N", help="How many maps to try.")] = 100,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed draws the same maps.")] = 0,
    as_printed: AsPrinted = False,
    json: Json = False,
    timeout: Timeout = 120,
) -> None:
    """Try Theorem D.7 on random causal maps, and shrink a failure.

    Example: prover fuzz --as-printed
    """
    import prover

    finish([prover.fuzz(examples=examples, seed=seed, as_printed=as_printed, timeout=timeout)], json)
