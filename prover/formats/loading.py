"""Networks and specs in and out, by the file's ending."""

import warnings
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from prover.formats import network_json
from prover.formats.files import NETWORKS, check_output, read_text, reading, write_text
from prover.formats.readings import check_rules, dt_of, reread, time_step
from prover.model.errors import InputError, require
from prover.model.machines import Machine
from prover.model.maps import CausalMap
from prover.model.network import Network
from prover.model.numbers import Number

Step: TypeAlias = Number | float | str | None


def load(
    path: str | PathLike[str],
    *,
    dt: Step = None,
    reset: str | None = None,
    fires: str | None = None,
    late_bias: bool = False,
) -> Network | CausalMap | Machine:
    """A network (.json, .nir), a table (.csv) or a state machine (.kiss2, .dot).

    `reset` and `fires` replace the rules of every spiking layer. `dt` is the time step of a NIR file, and
    with `late_bias` a bias on one of its cycles counts from step 2.
    """
    path = Path(path)
    ending = path.suffix.lower()
    step = None if dt is None else time_step(dt)
    check_rules(reset, fires)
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
        if ending == ".nir":
            from prover.formats import hdf5, nir_reader

            return nir_reader.network(hdf5.read(path), dt=step, reset=reset, fires=fires, late_bias=late_bias)
        require(ending == ".json", "unknown kind of file; the endings are .json, .nir, .csv, .kiss2 and .dot")
        require(not late_bias, "only a NIR file tells a cycle's bias from the rest, so it cannot be made late")
        network = network_json.loads(read_text(path))
        return reread(network, reset=reset, fires=fires) if reset or fires else network


def load_network(
    path: str | PathLike[str],
    *,
    dt: Step = None,
    reset: str | None = None,
    fires: str | None = None,
    late_bias: bool = False,
) -> Network:
    """Like `load`, where only a network will do."""
    if Path(path).suffix.lower() in NETWORKS:
        network = load(path, dt=dt, reset=reset, fires=fires, late_bias=late_bias)
        if isinstance(network, Network):
            return network
    raise InputError(f"{path}: expected a network, in a file that ends in .json or .nir")


def save(network: Network, path: str | PathLike[str], *, dt: Step = None, rounded: bool = False) -> None:
    """Write a network as JSON, or as NIR for the time step `dt`: the one it was read with, or else 1e-4.

    A number that NIR's floats cannot hold is refused, unless it may be `rounded`.
    """
    path = Path(path)
    require(isinstance(network, Network), f"only a network can be saved, not a {type(network).__name__}")
    check_output(path, NETWORKS)
    if path.suffix.lower() == ".json":
        write_text(path, network_json.dumps(network))
        return
    from prover.formats import nir_writer

    step = time_step(dt_of(network) or "1e-4" if dt is None else dt)
    for note in nir_writer.write(network, path, step, rounded):
        warnings.warn(note, stacklevel=2)
