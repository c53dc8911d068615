"""The figures at tiny sizes: the models are the papers', the numbers are seeded, the files are whole."""

import csv
import importlib
import math
import subprocess
import sys

import mpmath
import pytest

from prover import InputError, budget
from prover.analysis.sketches import sketch
from prover.figures import catalog, sheet, trajectories


@pytest.fixture
def spiking(torch):
    return importlib.import_module("prover.figures.spiking")


@pytest.fixture
def approximation(torch):
    return importlib.import_module("prover.figures.approximation")


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_models_have_the_ten_parameter_counts(spiking):
    def counts(shapes):
        return [spiking.parameter_count(shape) for shape in shapes]

    assert counts(spiking.FIGURE_1[4]) == [921, 261, 861, 231]
    assert counts(spiking.FIGURE_1[8]) == [1981, 921, 3321, 861]
    assert counts(spiking.FIGURE_2[16]) == [2751, 501, 2101, 551]


def test_spiking_targets(spiking, torch):
    x = torch.tensor([[[1.0, 10]], [[2, 20]], [[3, 30]]])
    assert spiking.alternate(x).flatten().tolist() == [1, 20, 3]
    assert spiking.running_sum(x).flatten().tolist() == [1, 21, 24]


def test_spiking_training_learns_and_is_seeded(spiking):
    shape, size = spiking.Shape(True, 10, 1), spiking.Size(epochs=6, runs=1, samples=256, batch=32)
    a, b, c = (spiking.learning_curve(shape, 2, spiking.alternate, size, s, lambda: None) for s in (0, 0, 1))
    assert a == b != c
    assert a[-1] < 0.8 * a[0]


@pytest.mark.parametrize("figure", ["spiking-1", "spiking-2"])
def test_spiking_figures(spiking, figure, tmp_path, monkeypatch):
    monkeypatch.setattr(spiking, "FULL", spiking.Size(epochs=2, runs=2, samples=4))
    seen = []
    token = budget.watcher.set(lambda *state: seen.append(state))
    try:
        _, numbers = catalog.reproduce(figure, tmp_path, full=True)
    finally:
        budget.watcher.reset(token)
    rows = rows_of(numbers)
    assert len(rows) == 2 * 4 * 2
    assert all(float(row["low"]) <= float(row["y"]) <= float(row["high"]) for row in rows)
    assert seen[-1] == ("training", 32, 32)


def test_convolution_is_the_integral(approximation):
    step_response = approximation.convolution("airy").sum(dim=0)
    for step in (9, 40):
        exact = mpmath.quad(lambda s: mpmath.airyai(2.5 * (s - 3)), [0, (step + 1) / 10])
        assert float(step_response[step]) == pytest.approx(float(exact), abs=5e-3)


def test_stacked_networks_take_euler_steps(approximation, torch):
    torch.manual_seed(0)
    c, W, U, x = torch.randn(2, 3), torch.randn(2, 3, 3), torch.randn(2, 3), torch.randn(2, 1, 5)
    got = approximation.outputs(c, W, U, "tanh", x)
    for n in range(2):
        h = torch.zeros(3)
        for t in range(5):
            h = h + 0.1 * torch.tanh(W[n] @ h + U[n] * x[n, 0, t])
            assert float(got[n, 0, t]) == pytest.approx(float(c[n] @ h), abs=1e-5)


def test_linear_targets_are_learnt_and_squares_are_not(approximation, tmp_path, monkeypatch):
    monkeypatch.setattr(approximation, "DEFAULT", approximation.Size((4,), 30, 1, 8, 0.03, annealed=True))
    rows = rows_of(catalog.reproduce("nonlinear-1", tmp_path)[1])
    learnt = [float(row["y"]) for row in rows if row["panel"] == "Exponential kernel, trained"]
    assert len(learnt) == 3 and max(learnt) < 0.7
    assert sum("certified" in row["series"] for row in rows) == 2
    rows = rows_of(catalog.reproduce("nonlinear-2", tmp_path)[1])
    assert len(rows) == 8 and all(float(row["y"]) > 1 - 1e-5 for row in rows)


def test_a_sketch_takes_floats_and_follows_the_closed_form():
    points = sketch([[-0.1]], [math.asinh(1)], 30, 3)
    assert [p.t for p in points] == [0, 10, 20, 30]
    assert [p.v[0] for p in points] == pytest.approx([(1 + math.exp(2 * k)) ** -0.5 for k in range(4)], rel=1e-6)


@pytest.mark.parametrize("figure", ["special_pair", "special_random", "general_pair"])
def test_lyapunov_values_fall(figure):
    values = getattr(trajectories, figure)(3, trajectories.Size(runs=2, steps=100)).panels[2]
    assert "rises in 0 of 2" in values.title
    assert all(list(line.y) == sorted(line.y, reverse=True) for line in values.lines)


def test_a_rise_is_counted():
    run = sketch([[-2, -1], [-0.5, -1]], [math.atanh(0.995), math.atanh(-0.25)], 1, 50)
    assert "rises in 1 of 1" in trajectories.values_panel([run], [1, 0.5], printed=True).title


def test_the_seed_decides_the_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(trajectories, "DEFAULT", trajectories.Size(runs=1, steps=50))
    monkeypatch.setattr(catalog, "save_picture", lambda *_: None)
    a, b, c = (catalog.reproduce("nonlinear-7", tmp_path, seed=seed)[1].read_text() for seed in (5, 5, 6))
    assert a == b != c


def test_the_command_writes_both_files(cli, tmp_path):
    done = cli("reproduce", "nonlinear-3", "-o", "new/folder")
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "new/folder/nonlinear-3.png").read_bytes().startswith(b"\x89PNG")
    tanh = [row for row in rows_of(tmp_path / "new/folder/nonlinear-3.csv") if row["series"] == "tanh"]
    assert float(tanh[0]["y"]) == pytest.approx(math.tanh(float(tanh[0]["x"])))


def test_without_the_extra_it_says_how_to_install(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from prover.cli.main import main; main()"
    command = [sys.executable, "-c", script, "reproduce", "spiking-1", "-o", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install ".[training]"' in done.stderr
    assert not list(tmp_path.iterdir())


def test_bad_requests_are_refused(tmp_path):
    (tmp_path / "file").write_text("kept")
    with pytest.raises(InputError, match="not a folder"):
        catalog.reproduce("nonlinear-3", tmp_path / "file")
    with pytest.raises(InputError, match="seed"):
        catalog.reproduce("nonlinear-3", tmp_path, seed=-1)


def test_a_failed_drawing_leaves_the_old_picture(tmp_path, monkeypatch):
    def half_written(figure, path, **options):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "old.png").write_text("kept")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", half_written)
    with pytest.raises(InputError, match="No space"):
        sheet.save_picture(sheet.Sheet("", [sheet.Panel("", "x", "y", [])]), tmp_path / "old.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
