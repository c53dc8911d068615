"""Networks and specs in and out, by the file's ending."""

from os import PathLike
from pathlib import Path

from prover.formats import network_json
from prover.formats.files import read_text, reading, write_text
from prover.model.errors import InputError
from prover.model.machines import Machine
from prover.model.maps import CausalMap
from prover.model.network import Network
from prover.model.numbers import Number


def load(
    path: str | PathLike[str],
    *,
    dt: Number | float | str | None = None,
    reset: str | None = None,
    fires: str | None = None,
) -> Network | CausalMap | Machine:
    """A network (.json, .nir), a table (.csv) or a state machine (.kiss2, .dot)."""
    path = Path(path)
    ending = path.suffix.lower()
    with reading(path):
        if ending in (".csv", ".tsv", ".txt"):
            from prover.formats import tables

            return tables.loads(read_text(path))
        if ending in (".kiss2", ".kiss"):
            from prover.formats import kiss2

            return kiss2.loads(read_text(path))
        if ending in (".dot", ".gv"):
            from prover.formats import dot

            return dot.loads(read_text(path))
        if ending == ".json":
            return network_json.loads(read_text(path))
        raise InputError("unknown kind of file; the endings are .json, .nir, .csv, .kiss2 and .dot")


def save(network: Network, path: str | PathLike[str]) -> None:
    write_text(Path(path), network_json.dumps(network))
