"""Processes that run tasks. One that dies or stalls costs only the task that it held.

`multiprocessing.Pool` waits for ever on a killed worker, so this waits on the processes themselves.
"""

import collections
import contextlib
import itertools
import os
import signal
import sys
import time
from typing import Any, Callable, Deque, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .errors import Fatal

_PULSE_SECONDS = 0.25
_BATCH_TASKS, _BATCH_BYTES = 64, 1 << 20
_beat: Optional[Callable[[], None]] = None  # set inside a worker


_Numbered = Tuple[int, Any]


class Lost(NamedTuple):
    """In place of the result of a task whose worker did not finish it."""

    why: str


def pulse() -> None:
    """Tell the parent that this task is making progress. Outside a worker it does nothing."""
    if _beat:
        _beat()


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(function: Callable[[Any], Any], tasks: Sequence[Any], jobs: int) -> List[Any]:
    """`[function(task) for task in tasks]` on up to `jobs` cores, for work that may not be lost."""
    with Pool(min(jobs, len(tasks))) as pool:
        results = dict(pool.run(function, tasks))
    for result in results.values():
        if isinstance(result, Lost):
            raise Fatal(result.why)
    return [results[index] for index in range(len(tasks))]


class _Worker:
    def __init__(self, context: Any, others: Sequence["_Worker"]) -> None:
        self.connection, theirs = context.Pipe()
        inherited = [worker.connection for worker in (self, *others)] if context.get_start_method() == "fork" else []
        self.process = context.Process(target=_serve, args=(theirs, inherited), daemon=True)
        with _no_bytecode_in_children():
            self.process.start()
        theirs.close()
        self.tasks: Deque[_Numbered] = collections.deque()  # those that it has not finished, the current one first
        self.heard = 0.0

    def stop(self) -> None:
        self.connection.close()
        self.process.terminate()
        self.process.join(0.5)
        if self.process.is_alive():  # a stopped process does not act on SIGTERM
            os.kill(self.process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self.process.join(5)


class Pool:
    """With one job, tasks run in this process. Workers start when first needed and serve until the block ends."""

    def __init__(self, jobs: int, stall_seconds: Optional[float] = None) -> None:
        self._jobs = min(jobs, 30) if os.name == "nt" else jobs  # Windows waits on at most 63 handles
        self._stall_seconds = stall_seconds
        self._workers: List[_Worker] = []
        self._not_begun: List[List[_Numbered]] = []  # tasks that a lost worker still held

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()

    def run(
        self, function: Callable[[Any], Any], tasks: Iterable[Any], size: Callable[[Any], int] = lambda _: _BATCH_BYTES
    ) -> Iterator[Tuple[int, Any]]:
        """Yield each task's index with its result, or with a Lost, as they finish. What `function` raises is raised.

        `size` gives the bytes that a task reads. Small ones travel together, which spares a wait between each two.
        """
        if self._jobs <= 1:
            yield from enumerate(map(function, tasks))
            return
        batches = _batches(enumerate(tasks), size, self._jobs)
        while True:
            while self._has_room():
                batch = self._not_begun.pop() if self._not_begun else next(batches, None)
                if batch is None:
                    break
                self._start(function, batch)
            busy = [worker for worker in self._workers if worker.tasks]
            if not busy:
                return
            from multiprocessing.connection import wait

            wait([handle for worker in busy for handle in (worker.connection, worker.process.sentinel)], 1)
            for worker in busy:
                yield from self._collect(worker)

    def _has_room(self) -> bool:
        return len([worker for worker in self._workers if worker.tasks]) < self._jobs

    def _start(self, function: Callable[[Any], Any], batch: List[_Numbered]) -> None:
        for gone in [worker for worker in self._workers if not worker.tasks and not worker.process.is_alive()]:
            self._retire(gone)
        worker = next((worker for worker in self._workers if not worker.tasks), None)
        if worker is None:
            worker = _Worker(_context(), self._workers)
            self._workers.append(worker)
        worker.tasks.extend(batch)
        worker.heard = time.monotonic()
        with contextlib.suppress(OSError):  # its death is noticed in _collect
            worker.connection.send((function, [task for _, task in batch]))

    def _collect(self, worker: _Worker) -> List[Tuple[int, Any]]:
        """The results that a worker has sent so far, and a Lost if it has died or stalled."""
        alive, messages = worker.process.is_alive(), []
        try:
            while worker.connection.poll():
                worker.heard = time.monotonic()
                messages.append(worker.connection.recv())
        except (EOFError, OSError):
            worker.process.join(1)
            alive = False
        done = []
        for succeeded, result in filter(None, messages):
            if not succeeded:
                raise result
            done.append((worker.tasks.popleft()[0], result))
        why = self._fault(worker, alive) if worker.tasks else ""
        if why:
            self._retire(worker)
            done.append((worker.tasks.popleft()[0], Lost(why)))
            if worker.tasks:
                self._not_begun.append(list(worker.tasks))
        return done

    def _fault(self, worker: _Worker, alive: bool) -> str:
        if not alive:
            code = worker.process.exitcode or 0
            return f"the worker died ({f'signal {-code}' if code < 0 else f'exit code {code}'})"
        if self._stall_seconds and time.monotonic() - worker.heard > self._stall_seconds:
            return f"no progress in {self._stall_seconds:g} seconds; --max-stall-seconds allows longer"
        return ""

    def _retire(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.stop()


def _batches(tasks: Iterator[_Numbered], size: Callable[[Any], int], jobs: int) -> Iterator[List[_Numbered]]:
    """Batches start at one task and grow, so that a few small tasks still spread over the workers."""
    for count in itertools.count():
        batch, room = [], _BATCH_BYTES
        for numbered in itertools.islice(tasks, min(1 + count // jobs, _BATCH_TASKS)):
            batch.append(numbered)
            room -= size(numbered[1])
            if room <= 0:
                break
        if not batch:
            return
        yield batch


@contextlib.contextmanager
def _no_bytecode_in_children() -> Iterator[None]:
    """A spawned worker imports this package before any of its code runs, so only the environment can tell it."""
    name = "PYTHONDONTWRITEBYTECODE"
    before, os.environ[name] = os.environ.get(name), "1"
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})


def _context() -> Any:
    import multiprocessing

    # A forked worker starts with the parsers already compiled. Only on Linux is forking safe.
    default = "fork" if sys.platform.startswith("linux") else "spawn"
    method = os.environ.get("DOUBLEAGENT_START_METHOD") or default
    if method not in multiprocessing.get_all_start_methods():
        raise Fatal(f"DOUBLEAGENT_START_METHOD: no start method {method!r} on this system")
    return multiprocessing.get_context(method)


def _serve(connection: Any, inherited: Sequence[Any]) -> None:
    global _beat
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cleans up, and then ends its workers
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    for other in inherited:  # or this worker would not notice the parent's death
        other.close()
    _beat = _Heart(connection).beat
    with contextlib.suppress(EOFError, OSError):
        while True:
            function, tasks = connection.recv()
            for task in tasks:
                try:
                    answer = (True, function(task))
                except Exception as error:
                    answer = (False, error)
                connection.send(answer)


class _Heart:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._next = 0.0

    def beat(self) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _PULSE_SECONDS
            try:
                self._connection.send(None)
            except OSError:
                os._exit(1)  # the parent is gone
