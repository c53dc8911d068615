"""The manual's examples run, and print what the pages show."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def squeezed(text):
    return " ".join(re.sub(r"\(\d+\.\d+ s\)", "", text).split())


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:console|python)")], ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, request):
    script = "\n".join(blocks(page, "python"))
    if "import torch" in script or "snntorch" in script:
        request.getfixturevalue("torch")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": tmp_path, "env": env, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    for example in re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]:
        command, *shown = example.splitlines()
        done = subprocess.run(command, shell=True, **options)
        assert done.returncode in (0, 1, 3) or any(line.startswith("error") for line in shown), done.stdout
        assert "Traceback" not in done.stdout
        for line in shown:
            pattern = ".*".join(re.escape(part.strip()) for part in squeezed(line).split("..."))
            assert re.search(pattern, squeezed(done.stdout)), f"{command}\nlacks: {line}\n{done.stdout}"
    (tmp_path / "page.py").write_text(script)
    done = subprocess.run([sys.executable, "page.py"], **options)
    assert done.returncode == 0, done.stdout


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+\.(?:md|png|py))", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in PAGES[0].read_text()] == []


def test_every_commands_help_has_an_example():
    from prover.cli.main import app

    assert all("Example: prover " in command.callback.__doc__ for command in app.registered_commands)


def test_the_trust_page_lists_every_fact_that_may_be_assumed():
    from prover.assumptions import FACTS

    assert [fact for fact in FACTS if f"| {fact} |" not in (ROOT / "docs/trust.md").read_text()] == []
