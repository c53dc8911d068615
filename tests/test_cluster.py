"""A real scheduler and real worker processes on loopback, some of which die in mid-run."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

import prover
from prover import InputError, Layer, Network, budget
from prover.model.properties import Property
from prover.model.specs import Question
from prover.search import enumeration

distributed = pytest.importorskip("distributed")
WIRES = Network(2, [Layer([[1, 0], [0, 1]])])


@pytest.fixture
def cluster(tmp_path):
    """The scheduler, and a function that starts a worker."""
    processes = []
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address=None, scheduler_kwargs={"dashboard": False}
    ) as scheduler:

        def start():
            command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, "--host", "127.0.0.1"]
            options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--local-directory", str(tmp_path)]
            processes.append(subprocess.Popen(command + options, stderr=subprocess.DEVNULL))
            scheduler.wait_for_workers(sum(process.poll() is None for process in processes), timeout=120)
            return processes[-1]

        try:
            yield scheduler, start
        finally:
            for process in processes:
                process.kill()
                process.wait()


@contextmanager
def midway(action):
    """Do this once, when some pieces of a long job are in and others are not."""
    pending = [action]

    def watch(label, done, total):
        if pending and total > 16 and 0 < done < total:
            pending.pop()()

    token = budget.watcher.set(watch)
    yield
    budget.watcher.reset(token)
    assert not pending


def test_every_piece_is_accounted_for(cluster, monkeypatch):
    scheduler, start = cluster
    address, (first, second) = scheduler.scheduler_address, (start(), start())
    # Only the very last input, in the very last piece, violates the second property.
    monkeypatch.setattr(enumeration, "PIECE_BITS", 8)
    true, false = (Question(WIRES, Property(text), 7) for text in ("y0 == x0", "count(y0 and y1) < 7"))
    assert enumeration.first_violation(true, address) is None
    assert enumeration.first_violation(false, address) == ((1, 1),) * 7

    x = [[1, 0]] * 300
    local = prover.robust(WIRES, x, flips=2)
    with midway(first.kill):
        assert replace(prover.robust(WIRES, x, flips=2, cluster=address), seconds=local.seconds) == local

    def lose_the_last_worker():
        second.kill()
        budget._clock.get().deadline -= budget.remaining() - 1

    with midway(lose_the_last_worker):
        result = prover.robust(WIRES, x, flips=2, cluster=address)
    assert result.verdict == "undecided" and "the cluster has no worker" in result.scope

    start()
    with midway(scheduler.close):
        assert prover.robust(WIRES, x, flips=2, cluster=address, timeout=60).verdict == "undecided"


def test_a_bad_address_is_one_line():
    with pytest.raises(InputError, match="no Dask scheduler answers at 'nonsense://'"):
        prover.robust(WIRES, [[1, 0]] * 3, flips=1, cluster="nonsense://")
    with pytest.raises(InputError, match="a cluster is an address"):
        prover.robust(WIRES, [[1, 0]] * 3, flips=1, cluster="")
