"""Theorem E.1. Recurrence helps: it is Theorems E.3 and E.4 together."""

from collections.abc import Callable
from dataclasses import replace

from prover import Claim, Number, Result, all_of
from theorems.spiking import PAPER, prime_plain, prime_recurrent


def _both(
    plain: Callable[..., Result],
    recurrent: Callable[..., Result],
    n1: int | None,
    T: int | None,
    theta: Number | None,
    n0: int | None,
) -> Result:
    given = {name: q for name, q in {"n1": n1, "T": T, "theta": theta, "n0": n0}.items() if q is not None}
    # Part (2) speaks of n1 >= 3 alone. It comes first, as it has the more hypotheses.
    applies = n1 >= 3 if n1 is not None else T is None or prime_recurrent.least_T(3) <= T
    second = [recurrent(**given).named("prime-recurrent")] if applies else []
    parts = [plain(**given).named("prime-plain"), *second]
    scope = "; ".join(f"{part.name}: {part.scope}" for part in parts)
    if n1 is not None and T is not None:
        return all_of(" ".join(part.statement for part in parts), parts, scope=scope, at_most="proved")
    return all_of(claim.statement, parts, scope=scope)


def check(n1: int | None = None, T: int | None = None, theta: Number | None = None, n0: int | None = None) -> Result:
    return _both(prime_plain.check, prime_recurrent.check, n1, T, theta, n0)


def printed(n1: int | None = None, T: int | None = None, theta: Number | None = None, n0: int | None = None) -> Result:
    result = _both(prime_plain.printed, prime_recurrent.printed, n1, T, theta, n0)
    return result if result else replace(result, statement="Theorem E.1 and its construction are right as printed.")


def twin() -> Result:
    """Reset by subtraction lets a plain network do it."""
    parts = [prime_plain.impossible(3, 12, reset="subtract"), prime_recurrent.family(3, 12, reset="subtract")]
    return all_of(claim.statement, parts, scope="n1 = 3 and T = 12, with reset by subtraction")


claim = Claim(
    name="prime-separation",
    paper=PAPER,
    place="Theorem E.1",
    numbers=("E.1",),
    statement="For theta >= 0 and T > p_(n1+2), no plain IF network with n1 hidden neurons outputs a member of "
    "S_T^prime, while for n1 >= 3 recurrent ones of that size output at least C(floor((T-3)/6), n1-2) of them.",
    formula=r"\text{plain}: 0 \qquad \text{recurrent}: \geq \binom{\lfloor (T-3)/6 \rfloor}{n_1 - 2}",
    check=check,
    twin=twin,
    errata=lambda: [erratum for erratum in prime_recurrent.errata() if erratum.kind == "statement"],
    printed=printed,
    differs="part (2) says that one network gives all these trains, which is false.",
    build=prime_recurrent.build,
    depends=("prime-plain", "prime-recurrent"),
)
