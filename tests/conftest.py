import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public files beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public files in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def torch():
    for name in ("torch", "snntorch", "spikingjelly", "norse"):
        if importlib.util.find_spec(name) is None:
            pytest.skip(f"needs PyTorch and the SNN frameworks: {name} is not installed")
    return importlib.import_module("torch")


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder."""

    def run(*words, **options):
        command = [sys.executable, "-m", "prover", *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


def pytest_sessionfinish(session):
    """CI has everything installed, so there a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("PROVER_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
