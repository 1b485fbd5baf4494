"""Keeps the children running, and leaves none behind."""

import contextlib
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from prometheus_client.multiprocess import mark_process_dead

from dxlens.api.statuses import error_of
from dxlens.errors import DxlensError, SetupError
from dxlens_services.runtime import metrics

log = logging.getLogger(__name__)
Report = Callable[[DxlensError | None], None]

_FORK = multiprocessing.get_context("fork")
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_LONGEST_PAUSE_SECONDS = 5.0
_ORPHAN_SECONDS = 2
_EXIT_SECONDS = 3


@dataclass(eq=False)
class Child:
    """run: takes the function to report with, and whether callers are waiting for this process.

    front: it takes the public calls, so it stops first and the others finish them.
    """

    role: str
    run: Callable[[Report, bool], None]
    front: bool
    process: BaseProcess | None = None
    reports: Connection | None = None
    ready: bool = False
    start_at: float = 0.0
    pause: float = 0.0


class Supervisor:
    """Children are forked: they share the loaded model, and a restart takes a moment."""

    def __init__(self, children: Sequence[Child], clean_up: Callable[[], None]) -> None:
        self._children = children
        self._clean_up = clean_up
        self._serving = False
        for child in children:
            # A series that first appears at 1 shows no increase.
            metrics.RESTARTS.labels(child.role)
        # Only this process keeps the writing end, so its death, even by SIGKILL, closes the pipe.
        self._lifeline, self._lifeline_end = os.pipe()
        self._stop_asked, self._ask_stop = os.pipe()

    def run(self, announce: Callable[[], None]) -> None:
        """Returns when a signal asks for a stop. Raises if a child fails its first start."""
        for number in _STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._on_stop_signal)
        while True:
            now = time.monotonic()
            for child in self._children:
                if child.process is None and child.start_at <= now:
                    self._start(child)
            due = [child.start_at - now for child in self._children if child.process is None]
            sentinels = [child.process.sentinel for child in self._children if child.process]
            reports = [child.reports for child in self._children if child.reports]
            events = wait([self._stop_asked, *sentinels, *reports], min(due, default=None))
            if self._stop_asked in events:
                return
            for child in self._children:
                if child.reports in events:
                    self._read_report(child)
                elif child.process and child.process.sentinel in events:
                    self._reap(child)
            awaited = (child for child in self._children if child.front or child.role != "worker")
            if not self._serving and all(child.ready for child in awaited):
                self._serving = True
                announce()

    def stop(self, drain_seconds: float) -> None:
        for front in (True, False):
            processes = [c.process for c in self._children if c.process and c.front == front]
            deadline = time.monotonic() + drain_seconds + _EXIT_SECONDS
            for process in processes:
                process.terminate()
            for process in processes:
                process.join(max(0, deadline - time.monotonic()))
                process.kill()
                process.join()

    def _start(self, child: Child) -> None:
        covered = any(other.ready for other in self._children if other.role == child.role)
        urgent = self._serving and not covered
        child.reports, writer = _FORK.Pipe(duplex=False)
        child.process = _FORK.Process(target=self._run_child, args=(child, writer, urgent))
        # Until the child has its own handlers, a signal to it would read as one to the launcher.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        child.process.start()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        writer.close()
        log.info("Started a process.", extra={"role": child.role, "child": child.process.pid})

    def _read_report(self, child: Child) -> None:
        assert child.reports is not None
        try:
            kind, _, message = child.reports.recv_bytes().decode().partition(" ")
        except EOFError:
            child.reports.close()
            child.reports = None
            return
        if not kind:
            child.ready, child.pause = True, 0.0
        elif not self._serving:
            raise error_of(kind, message)
        else:
            log.error("A process cannot start.", extra={"role": child.role, "cause": message})

    def _reap(self, child: Child) -> None:
        process, child.process = child.process, None
        assert process is not None
        process.join()
        mark_process_dead(process.pid)
        if not (self._serving or child.ready):
            raise SetupError(f"The {child.role} service stopped as it started. See the log above.")
        fields = {"role": child.role, "child": process.pid, "exit_code": process.exitcode}
        log.error("A process died, and will be replaced.", extra=fields)
        metrics.RESTARTS.labels(child.role).inc()
        process.close()
        child.ready, child.start_at = False, time.monotonic() + child.pause
        child.pause = min(2 * child.pause + 0.1, _LONGEST_PAUSE_SECONDS)

    def _on_stop_signal(self, *_: object) -> None:
        # Python drops its handlers as it exits, when a repeated signal would spoil a clean stop.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        os.write(self._ask_stop, b".")

    def _run_child(self, child: Child, reports: Connection, urgent: bool) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        os.close(self._lifeline_end)
        threading.Thread(target=self._exit_with_launcher, daemon=True).start()

        def report(error: DxlensError | None) -> None:
            with contextlib.suppress(BrokenPipeError):
                reports.send_bytes(f"{error.kind} {error}".encode() if error else b"")
            if error:
                os._exit(1)

        try:
            child.run(report, urgent)
        except DxlensError as error:
            report(error)
        except Exception:
            log.exception("A process failed.")
            os._exit(1)
        # A thread that is deep in a job must not keep the process alive.
        os._exit(0)

    def _exit_with_launcher(self) -> None:
        os.read(self._lifeline, 1)
        self._clean_up()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_ORPHAN_SECONDS)
        os._exit(1)
