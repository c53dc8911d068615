"""Errata in words: what they amount to for one claim, and those of many claims as a Markdown page."""

import re
from collections.abc import Iterable, Iterator, Sequence

from prover import budget
from prover.claims import Claim
from prover.model.numbers import brief
from prover.model.specs import Rows
from prover.results import Erratum

KINDS = {"statement": "False statement", "proof": "Faulty proof", "typo": "Typo"}
# Characters that Markdown could take for markup where they stand.
MARKUP = re.compile(r"[\\`*|$~]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|\](?=\()|&(?=\w+;)")
SHORT = 16

HEAD = """\
# Errata

What the checks found in the papers' text, with a repair for each. `prover errata -o docs/errata.md` generates
this page, and `prover check NAME --as-printed` prints each witness in full.

| Kind | Means |
|---|---|
| False statement | The statement fails as printed. Plain `prover check` checks the repaired one. |
| Faulty proof | The printed construction or argument fails. That alone does not make the statement false. |
| Typo | A slip or an omission. The text that was checked came through OCR, so a typo may not be the authors'. |

An erratum marked *by reading* has no computed witness, and refutes nothing.
"""


def worst(errata: Sequence[Erratum]) -> str:
    """The gravest kind that has a witness, if any has."""
    return next((kind for kind in KINDS if any(e.kind == kind and e.counterexample for e in errata)), "")


def standing(errata: Sequence[Erratum]) -> str:
    """What the errata amount to, in a few words.

    >>> standing([Erratum("Eq. (2)", "typo", "An index is off by one.", "Use t - 1.")])
    '1 remark, by reading'
    """
    if kind := worst(errata):
        return {"statement": "a false statement", "proof": "only the proof", "typo": "only a typo"}[kind]
    return f"{len(errata)} remark{'s' * (len(errata) > 1)}, by reading" if errata else ""


def markdown(claims: Sequence[Claim]) -> str:
    """The errata of these claims, a paper at a time. Their witnesses are computed afresh."""
    lines, paper = [HEAD], None
    for claim in budget.tracked("claims", claims):
        if errata := tuple(claim.errata()):
            if claim.paper != paper:
                lines.append(f"## {_text(paper := claim.paper)}\n")
            lines.append(f"### {_text(claim.place)} (`{claim.name}`)\n")
            lines += [*_items(errata), ""]
    return "\n".join(lines)


def _items(errata: Iterable[Erratum]) -> Iterator[str]:
    for erratum in errata:
        found = erratum.counterexample
        kind = KINDS[erratum.kind] + ("" if found else ", *by reading*")
        yield f"- **{_text(erratum.where)}.** {kind}. {_text(erratum.summary)}"
        if found and found.expected and found.got and len(found.input) <= SHORT:
            trains = [_train(rows) for rows in (found.input, found.expected, found.got)]
            if all(trains):
                yield "  - Witness: input `{}`, expected `{}`, got `{}`.".format(*trains)
        yield f"  - Repair: {_text(erratum.repair)}"


def _train(rows: Rows) -> str:
    """A single channel on one line; nothing for more."""
    return " ".join(brief(row[0]) for row in rows) if all(len(row) == 1 for row in rows) else ""


def _text(words: str) -> str:
    r"""Words that Markdown leaves as they are.

    >>> print(_text("2*t_0 <b>"))
    2\*t_0 \<b>
    """
    return MARKUP.sub(r"\\\g<0>", " ".join(words.split()))
