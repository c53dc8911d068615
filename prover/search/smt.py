"""Ask Z3 for rational values. Whatever it answers is checked exactly elsewhere."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from prover import budget
from prover.model.numbers import Number, lowest, parse, written
from prover.model.polynomials import Either, Fact, Formula

# An irrational value is replaced by a rational this close; the exact check then decides.
DIGITS = 12


def number(q: Number) -> str:
    budget.tick()  # a script can hold millions
    size = written(abs(q.numerator))
    size = size if q.denominator == 1 else f"(/ {size} {written(q.denominator)})"
    return f"(- {size})" if q < 0 else size


def solve(
    sorts: Mapping[str, str], assertions: Sequence[str], seconds: float, linear: bool = False
) -> dict[str, Number] | None:
    """Values that meet the assertions, which are SMT-LIB text, or None if none were found in time."""
    import z3

    budget.tick()
    solver = z3.SimpleSolver() if linear else z3.Solver()
    solver.set("timeout", int(1000 * max(0, min(seconds, budget.remaining()))) + 1)
    solver.from_string(
        "".join([f"(declare-const {name} {sort})" for name, sort in sorts.items()])
        + "".join([f"(assert {line})" for line in assertions])
    )
    if solver.check() != z3.sat:
        if "keyboard" in solver.reason_unknown():
            raise KeyboardInterrupt  # Z3 catches Ctrl-C itself
        budget.tick()
        return None
    model, values = solver.model(), dict.fromkeys(sorts, lowest(Fraction(0)))
    for declared in model.decls():
        if declared.name() in values:
            value = model[declared]
            rational = value.approx(DIGITS) if z3.is_algebraic_value(value) else value
            values[declared.name()] = parse(rational.as_string())
    return values


def point(formula: Formula, integers: Iterable[str], seconds: float) -> dict[str, Number] | None:
    """A likely solution of the formula."""
    names: dict[str, str] = {}

    def written_out(part: Fact | Either) -> str:
        if isinstance(part, Either):
            cases = (f"(and true {' '.join(map(written_out, case))})" for case in part.cases)
            return f"(or false {' '.join(cases)})"
        terms = (
            f"(* 1 {number(c)} {' '.join(names.setdefault(name, f'v{len(names)}') for name in m)})" for m, c in part.p
        )
        return f"({part.relation} (+ 0 0 {' '.join(terms)}) 0)"

    assertions, whole = list(map(written_out, formula)), set(integers)
    values = solve({v: "Int" if name in whole else "Real" for name, v in names.items()}, assertions, seconds)
    return None if values is None else {name: values[v] for name, v in names.items()}
