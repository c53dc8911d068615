"""LaTeX as MathML, which browsers typeset with no script and no network."""

import html
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# Layout only. LaTeX can also ask for links, styles and classes, and a user's formula gets none of those.
LAYOUT = {
    *("accent", "accentunder", "columnalign", "columnspacing", "depth", "displaystyle", "fence", "form", "height"),
    *("largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rowspacing"),
    *("rspace", "scriptlevel", "stretchy", "width"),
}
RELATIONS = {arrow: arrow for arrow in "⟹⟸⟺"} | {"~": "\N{TILDE OPERATOR}"}


def typeset(latex: str) -> list[Markup]:
    r"""The formula in pieces, cut at each \quad or \qquad so that it can wrap. One that does not parse stays text.

    >>> typeset(r"a < b")
    [Markup('<math displaystyle="true"><mi>a</mi><mo>&lt;</mo><mi>b</mi></math>')]
    """
    source = [Markup("<code>{}</code>").format(latex)]
    try:
        root = convert_to_element(latex, display="block")
    except Exception:  # the library's errors share no base class, and include IndexError and StopIteration
        return source
    if any(len(fraction) != 2 for fraction in root.iter("mfrac")):  # the library lets these through
        return source
    for element in root.iter():
        element.attrib = {key: value for key, value in element.attrib.items() if key in LAYOUT}
        # The library writes character references into the text; the serialiser escapes what they stand for.
        element.text = html.unescape(element.text or "")
        # Browsers space these otherwise than TeX does.
        if element.tag == "mo" and element.text in ("|", "/"):
            element.attrib.update(lspace="0", rspace="0")
        if element.tag == "mi" and element.text in RELATIONS:
            element.tag, element.text = "mo", RELATIONS[element.text]
    pieces = [Element("math", displaystyle="true")]
    for child in root[0]:
        if child.tag == "mspace" and child.get("width") in ("1em", "2em"):
            pieces.append(Element("math", displaystyle="true"))
        else:
            pieces[-1].append(child)
    return [Markup(tostring(piece, encoding="unicode", short_empty_elements=False)) for piece in pieces if len(piece)]
