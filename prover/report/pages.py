"""The templates, which escape every value unless it is marked as markup."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from prover.assumptions import FACTS
from prover.report.terminal import spike_rows, value_text


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("prover.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(FACTS=FACTS, spike_rows=spike_rows, value_text=value_text)
    return environment
