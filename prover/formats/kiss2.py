"""State machines in KISS2: a few dotted headers, then rows of `input present next output`."""

from dataclasses import dataclass, field

from prover.model.errors import MAX_NEURONS, InputError, require, within_limit
from prover.model.machines import Machine, Rule

ANY = "*"
COUNTS = {".i": "inputs", ".o": "outputs", ".p": "rows", ".s": "states"}
ENDS = (".e", ".end", ".end_kiss")
# Names and encodings, which change no behaviour.
IGNORED = (".ilb", ".ob", ".model", ".start_kiss", ".inputs", ".outputs", ".code", ".latch_order")


@dataclass
class _File:
    headers: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[str, Rule]] = field(default_factory=list)
    ended: bool = False

    def read(self, words: list[str]) -> None:
        if words[0] in ENDS:
            self.ended = True
        elif words[0] not in IGNORED:
            require(not self.ended, "there is more after the end of the machine")
            if words[0].startswith("."):
                self._header(*words)
            else:
                self._row(words)

    def _header(self, key: str, *values: str) -> None:
        require(key in COUNTS or key == ".r", f"unknown header {key[:20]!r}; expected .i, .o, .p, .s or .r")
        require(key not in self.headers, f"{key} is given twice")
        require(len(values) == 1, f"{key} takes one value")
        (value,) = values
        require(key == ".r" or (value.isdecimal() and len(value) < 10), f"{key} takes a whole number")
        self.headers[key] = value

    def _row(self, words: list[str]) -> None:
        require({".i", ".o"} <= self.headers.keys(), "expected the headers .i and .o before the first row")
        require(len(words) == 4, f"a row is `input present next output`, and this has {len(words)} words")
        when, present, to, then = words
        for key, cube in ((".i", when), (".o", then)):
            if len(cube) != int(self.headers[key]) or cube.strip("01-"):
                raise InputError(f"{cube[:40]!r} is not {self.headers[key]} {COUNTS[key]}, each 0, 1 or -")
        require("-" not in (present, to), "write * for any state, not -")
        self.rows.append((present, Rule(when, then, None if to == ANY else to)))


def loads(text: str) -> Machine:
    """The machine in a KISS2 file. Without `.r`, the first named present state starts.

    >>> loads(".i 1\\n.o 1\\n- even odd 0\\n- odd even 1").initial
    'even'
    """
    file = _File()
    for number, line in enumerate(text.splitlines(), 1):
        if words := line.partition("#")[0].split():
            try:
                file.read(words)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
    headers, rows = file.headers, file.rows
    require(bool(rows), "the machine has no rows")
    named = [*(present for present, _ in rows), *(rule.to for _, rule in rows)]
    states = list(dict.fromkeys(state for state in named if state is not None and state != ANY))
    # A lost row or a misspelt state would quietly end the obligation early.
    for key, found in ((".p", len(rows)), (".s", len(states))):
        if key in headers and found != int(headers[key]):
            raise InputError(f"{key} declares {headers[key]} {COUNTS[key]}, and the file has {found}")
    everywhere = sum(present == ANY for present, _ in rows)
    require(".r" in headers or everywhere < len(rows), "no row names a present state; name the first with .r")
    initial = headers.get(".r") or states[0]
    require(initial in states, f".r names the state {initial[:40]!r}, which no row has")
    within_limit(everywhere * len(states), MAX_NEURONS, "rows, with * written out,")
    rules: dict[str, list[Rule]] = {state: [] for state in states}
    for present, rule in rows:
        for state in states if present == ANY else [present]:
            rules[state].append(rule)
    return Machine(int(headers[".i"]), int(headers[".o"]), initial, {q: tuple(rs) for q, rs in rules.items()})
