"""The claims' commands as a user meets them: output, exit codes and what gets imported."""

import json
import subprocess
import sys

import pytest

from prover import InputError, Result, all_of, decided, every, undecided
from prover.claims import modules
from prover.results import exit_code

KEYS = {"name", "verdict", "statement", "scope", "trusts", "assumes", "seconds", "parts", "errata", "counterexample"}


def test_list_names_every_claim(cli):
    listed = [json.loads(line) for line in cli("list", "--json").stdout.splitlines()]
    assert sorted(entry["name"] for entry in listed) == sorted(modules())
    assert all(entry["place"] and entry["statement"] for entry in listed)


def test_a_claim_answers_to_its_number_with_one_line_of_json(cli):
    done = cli("check", "D.6", "T=64", "t0=49", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["name"], result["verdict"]) == (0, "extraction", "proved")
    assert set(result) >= KEYS


def test_as_printed_shows_the_summation_defect_and_that_the_theorem_stands(cli):
    done = cli("check", "binary-causal", "--as-printed")
    assert done.returncode == 1
    assert done.stdout.startswith("refuted")
    for line in ("The theorem stands", "f1 = 0, f2 = 1", "expected y0  0 1", "got y0       1 1", "^ first wrong step"):
        assert line in done.stdout


def test_a_built_network_runs_and_its_certificate_rechecks_without_solvers(cli, tmp_path):
    (tmp_path / "f.csv").write_text("t,x0,prev0,y0\n1,-,0,1\n2,0,1,0\n2,1,1,1\n")
    (tmp_path / "x.csv").write_text("0\n0\n")
    assert cli("build", "D.7", "--spec", "f.csv", "-o", "net.json").returncode == 0
    assert cli("run", "net.json", "x.csv").stdout == "1\n0\n"
    assert cli("check", "D.7", "n=1", "m=1", "--certificate", "c.json").returncode == 0
    assert loaded(tmp_path, "recheck", "c.json") == set()


def loaded(folder, *words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "prover", *words], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-500:]
    names = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    return names & {"numba", "numpy", "sympy", "z3", "torch", "matplotlib", "hypothesis", "flint"}


@pytest.mark.parametrize("words", ["--help", "check extraction T=8 t0=3", "check binary-causal n=2 m=2 T=4"])
def test_small_jobs_load_no_large_library(tmp_path, words):
    assert loaded(tmp_path, *words.split()) == set()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("check extractoin", "did you mean extraction"),
        ("check extraction T=4 t0=9", "t0 <= T"),
        ("check extraction depth=2", "no parameter 'depth'"),
        ("check extraction T", "key=value"),
        ("check extraction T=__import__", "not a number"),
        ("check", "--all"),
        ("check missing.py", "no such file"),
        ("check identity --timeout 0", "positive"),
        ("build prime-count -o x.json", "no spiking network"),
        ("build identity -o nowhere/x.json", "cannot write"),
        ("recheck missing.json", "No such file"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(cli, words, cause):
    done = cli(*words.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_an_error_in_a_users_file_names_its_line(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from prover import Claim\nc = Claim(name='c', statement='', check=lambda: 1 / 0)\n"
    )
    done = cli("check", "mine.py")
    assert (done.returncode, done.stderr) == (2, "error: mine.py, line 2: ZeroDivisionError: division by zero\n")


def test_running_out_of_time_is_exit_3(cli):
    done = cli("check", "D.7", "n=3", "m=3", "T=32", "--timeout", "0.05")
    assert (done.returncode, done.stdout.split()[0]) == (3, "undecided")


def test_a_closed_pipe_is_quiet_and_no_verdict():
    child = subprocess.Popen([sys.executable, "-m", "prover", "list"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    child.stdout.close()
    assert child.stderr.read() == b""
    assert child.wait() == 141


def test_a_claim_is_never_stronger_than_its_weakest_part():
    proved, tested = (decided("So.", True, scope="", trusts=["engine"], at_most=v) for v in ("proved", "tested"))
    refuted, unknown = decided("So.", False, scope="", trusts=["engine"]), undecided("So.", "out of time")
    assert all_of("All.", [proved], scope="").verdict == "verified"
    assert all_of("All.", [proved, tested], scope="", at_most="proved").verdict == "tested"
    assert every("All.", [proved, unknown, proved], scope="").verdict == "undecided"
    assert every("All.", [], scope="").verdict == "undecided"
    assert [exit_code(r) for r in ([proved, tested], [proved, unknown], [unknown, refuted])] == [0, 3, 1]
    with pytest.raises(InputError, match="stronger than its part"):
        Result("proved", "All.", "", ("engine",), parts=(tested,))
    with pytest.raises(InputError, match="not among the facts"):
        Result("proved", "All.", "", ("engine",), assumes=("the construction works",))
    with pytest.raises(TypeError):
        decided("So.", None, scope="", trusts=["sympy"])
