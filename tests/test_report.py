"""The HTML report, in a real browser too, and the generated page of errata."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import prover
from prover import InputError
from prover.formats import trains
from prover.report.errata import markdown
from prover.report.mathml import typeset
from prover.verbs.report import report

HOSTILE = '<script>document.title="run"</script><img src=x> {{ 7*7 }} href="certificates/mine.json"'
CLAIMS = rf"""
from prover import Claim, Counterexample, Curves, Erratum, Layer, Network, equiv
from theorems.spiking.identity import claim as identity

TEXT = {HOSTILE!r}
wire, deaf = Network(1, [Layer([[1]])]), Network(1, [Layer([["1/2"]], beta=1)])
curve = Counterexample(values={{TEXT: TEXT}}, curves=Curves(TEXT, "$y", {{TEXT: [(0, 1), (1, 2)]}}))
true = Claim(
    name="../My lemma", statement=TEXT, paper=TEXT, place=TEXT, depends=("identity", TEXT),
    formula=r"\text{{<script>document.title='run'</script>}} \href{{javascript:run}}{{x}} \frac{{a}}{{b}}",
    check=lambda: equiv(wire, wire, steps=2, certify=True).noting(TEXT),
    errata=lambda: [Erratum(TEXT, "proof", TEXT, TEXT, curve), Erratum("p. 2", "typo", "w" * 300, "")],
)
false = Claim(name="my lemma", statement="", formula=r"\frac{{<b>", check=lambda: equiv(deaf, wire, steps=3))
"""
ONE = """
from prover import Claim, decided
claim = Claim(name="odd", statement="", check=lambda: decided("7 is odd.", {}, scope="7", trusts=["engine"]))
"""
# The page is measured in a frame, which can be narrower than a window.
MEASURE = """
<iframe style="border: 0" width="{width}" srcdoc="{page}"></iframe><pre id="found"></pre>
<script>onload = () => {{
  const page = frames[0].document, all = what => [...page.querySelectorAll(what)];
  all("details").forEach(details => details.open = true);
  found.textContent = JSON.stringify({{
    title: page.title, text: page.body.innerText, scripts: all("script").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    pictures: all("img").map(picture => picture.naturalWidth),
    stacked: all("mfrac").map(f => [...f.children].map(part => part.getBoundingClientRect()))
      .map(([above, below]) => above.bottom <= below.top),
    links: all("[href]").map(a => a.getAttribute("href")), ids: all("[id]").map(element => element.id),
  }});
}}</script>
"""


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def source(folder, text):
    (folder / "my claims.py").write_text(text)
    return folder / "my claims.py"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    results = report(folder / "new" / "site", source(folder, CLAIMS))
    assert [result.verdict for result in results] == ["proved", "proved", "refuted"]
    assert sorted(path.name for path in folder.iterdir()) == ["my claims.py", "new"]
    return folder / "new" / "site"


@pytest.mark.parametrize("width", [1200, 360])
def test_in_a_browser(site, tmp_path, width):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    # Without its security policy, so that escaping alone has to keep the user's text harmless.
    page = re.sub("<meta http-equiv.*", "", (site / "index.html").read_text(encoding="utf-8"))
    (tmp_path / "frame.html").write_text(MEASURE.format(width=width, page=html.escape(page)), encoding="utf-8-sig")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.run([*command, (tmp_path / "frame.html").as_uri()], capture_output=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search('<pre id="found">(.*?)</pre>', dom.decode(), re.S)[1]))
    assert seen["title"] == "Checked claims of my claims.py" and seen["scripts"] == 0
    assert HOSTILE in seen["text"] and r"\frac{<b>" in seen["text"] and "prover check 'my claims.py'" in seen["text"]
    assert seen["overflow"] == 0
    assert len(seen["pictures"]) >= 3 and min(seen["pictures"]) > 300
    assert seen["stacked"] == [True]
    assert len(set(seen["ids"])) == len(seen["ids"])
    for link in seen["links"]:
        assert link[1:] in seen["ids"] if link.startswith("#") else (site / link).is_file()


def test_the_commands_on_the_page_work(site):
    text = re.sub("<[^>]*>", "", (site / "index.html").read_text(encoding="utf-8"))
    rechecks = re.findall(r"prover recheck (\S+)", text)
    assert rechecks == ["certificates/identity.json", "certificates/my-lemma.json"]
    assert all(prover.recheck(site / name).verdict == "proved" for name in rechecks)
    network, x = re.findall(r"prover run (\S+) (\S+)", text)[-1]
    assert network == "witnesses/my-lemma-2.json"
    assert prover.run(prover.load(site / network), trains.load(site / x)).rows == ((0,),)


def test_the_table_has_each_claim_as_printed_and_repaired(site):
    table = re.search("<table.*?</table>", (site / "index.html").read_text(encoding="utf-8"), re.S)[0]
    assert re.findall(r'class="verdict (\w+)"', table) == ["refuted", "proved"] * 2 + ["refuted"] * 2


def test_a_new_report_replaces_the_old_and_nothing_else(site, tmp_path):
    folder = shutil.copytree(site, tmp_path / "site")
    (folder / "notes.txt").write_text("mine")
    (folder / "certificates" / "mine.json").write_text("mine")
    before = files(folder)
    with pytest.raises(InputError, match=r"line 3: ZeroDivisionError"):
        report(folder, source(tmp_path, ONE.format("1 / 0")))
    assert files(folder) == before
    report(folder, source(tmp_path, ONE.format("7 % 2 == 1")))
    assert set(files(folder)) == {"index.html", "notes.txt", "certificates/mine.json"}
    assert b"7 is odd." in files(folder)["index.html"]


@pytest.mark.parametrize("name", ["index.html", "certificates/identity.json", "certificates"])
def test_a_users_file_in_the_way_is_kept(tmp_path, name):
    (tmp_path / "site" / name).parent.mkdir(parents=True)
    (tmp_path / "site" / name).write_text("mine")
    with pytest.raises(InputError, match=r"would be lost|cannot write"):
        report(tmp_path / "site", source(tmp_path, "from theorems.spiking.identity import claim"))
    assert files(tmp_path / "site") == {name: b"mine"}


def test_command(cli, tmp_path):
    done = cli("report", "-o", "site", source(tmp_path, ONE.format("7 % 2 == 0")))
    assert (done.returncode, done.stdout.strip()) == (1, "1 refuted")
    assert (tmp_path / "site" / "index.html").is_file()


def test_every_formula_of_ours_is_typeset():
    for claim in prover.all_claims():
        pieces = "".join(typeset(claim.formula)) if claim.formula else ""
        assert "<code>" not in pieces and "\\" not in pieces, claim.name


def test_the_page_of_errata_is_current():
    page = (Path(__file__).parents[1] / "docs" / "errata.md").read_text(encoding="utf-8")
    assert page == markdown(prover.all_claims()), "run: prover errata -o docs/errata.md"
