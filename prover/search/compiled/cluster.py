"""The same pieces on a Dask cluster. Dask gives a dead worker's pieces to another; a lost one is no verdict."""

import hashlib
import pickle
import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from prover import budget
from prover.model.errors import InputError, require
from prover.search.compiled.pieces import PATIENCE, Job

CONNECT_SECONDS = 5
# All that a worker's answer rests on: besides the compiled code, the error bound and the referee's neuron rule.
RESTS_ON = ("model/*.py", "search/compiled/*.py", "search/runs.py", "search/scales.py")
SOURCES = [path for pattern in RESTS_ON for path in sorted(Path(__file__).parents[2].glob(pattern))]
DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in SOURCES)).hexdigest()

# In a worker: the jobs that it has been given. One that has ended stays as None, to turn late pieces away.
_jobs: dict[str, Job | None] = {}
_lock = threading.Lock()


def _do(name: str, digest: str, packed: bytes, index: int, piece: Any) -> tuple[int, Any]:
    if digest != DIGEST:
        raise InputError("a worker has another version of spikeprover; install the same one everywhere")
    with _lock:
        if name not in _jobs:
            _jobs[name] = pickle.loads(packed)
        if (job := _jobs[name]) is None:
            return -1, None
        _ = job.filter, job._threads  # made once, before the threads share them
    return index, job.do(piece)


def _end(name: str) -> None:
    with _lock:
        job, _jobs[name] = _jobs.get(name), None
    if job is not None:
        job.stop()


async def _fetch(client: Any, futures: list[Any]) -> Any:
    return await client.gather(futures, asynchronous=True)


@contextmanager
def client_of(address: str) -> Iterator[Any]:
    require(isinstance(address, str) and bool(address.strip()), "a cluster is an address, such as tcp://HOST:8786")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'spikeprover[cluster]'") from None
    try:
        client = Client(address, timeout=min(CONNECT_SECONDS, budget.remaining()), set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"no Dask scheduler answers at {address!r}: {cause}") from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=1)


@contextmanager
def remote(job: Job, pieces: Sequence[Any], client: Any) -> Iterator[Iterator[Any]]:
    from distributed import KilledWorker

    name = uuid.uuid4().hex
    fields = {field: getattr(job, field) for field in job.__dataclass_fields__}  # type: ignore[attr-defined]
    futures: list[Any] = []

    def collect() -> Iterator[Any]:
        # As a task and not as scattered data, the job outlives the worker that holds it.
        packed = client.submit(bytes, pickle.dumps(type(job)(**fields)), key=f"job-{name}")
        count = range(len(pieces))
        keys = [f"piece-{name}-{index}" for index in count]
        futures.extend(client.map(_do, *[[x] * len(pieces) for x in (name, DIGEST, packed)], count, pieces, key=keys))
        done = 0
        while done < len(futures):
            try:
                budget.progress(job.label, done, len(futures))
                futures[done].exception(timeout=PATIENCE)
                ready = next((k for k in range(done, len(futures)) if not futures[k].done()), len(futures))
                # A result can die with its worker and be waited for anew, so fetching has a time limit too.
                answers = client.sync(_fetch, client, futures[done:ready], callback_timeout=CONNECT_SECONDS)
            except TimeoutError:
                continue
            except budget.Exhausted as reason:
                idle = client.status == "running" and not client.nthreads()
                raise budget.Exhausted(f"{reason}{' (the cluster has no worker)' * idle}") from None
            except (KilledWorker, CancelledError, OSError) as error:
                raise budget.Exhausted(f"the cluster lost a piece ({type(error).__name__})") from None
            for index, answer in answers:
                if index != done:
                    raise budget.Exhausted("the cluster lost a piece")
                done += 1
                yield answer

    try:
        yield collect()
    finally:
        with suppress(OSError, CancelledError, RuntimeError):
            if client.status == "running":
                client.cancel(futures)
                client.run(_end, name, on_error="ignore", callback_timeout=2)
