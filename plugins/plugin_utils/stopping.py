"""Ties a running module to Ansible's life: it is cancelled when Ansible stops, and Ansible waits for it.

Ansible's main process forks a worker for each task, and the worker starts the module. Each link is watched:

- The main process, on SIGTERM, passes it to the workers and waits. On SIGINT Ansible does that by itself.
- A worker, on a signal or when the main process has died, cancels its module and waits.
- A module cancels itself when nobody reads its output any more, as when the worker was killed.
"""

from __future__ import annotations

import functools
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
WATCH_INTERVAL = 0.25  # seconds
# What the thread of watch_main_process also calls, at each interval.
WHILE_WATCHING: list[Callable[[], None]] = []

# Ansible points a worker's stderr at /dev/null, and stops relaying its messages on Ctrl-C.
# This import happens before the workers are forked.
_TERMINAL = os.dup(2)


def tell(message: str) -> None:
    with suppress(OSError):  # the terminal is gone after a hang-up
        os.write(_TERMINAL, f"{message}\n".encode())


@contextmanager
def deferred(module: str, cancel: Callable[[], None]) -> Iterator[list[int]]:
    """Keep a worker alive through stop signals until the block ends. The first of them calls cancel.

    Yields the signals received so far.
    """
    received: list[int] = []

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            tell(f"{module}: interrupted; waiting for it to clean up")
            cancel()

    # An ignored signal stays ignored, as SIGHUP is under nohup.
    heeded = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, on_signal) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def main_process_died() -> bool:
    main_process = multiprocessing.parent_process()
    return main_process is not None and os.getppid() != main_process.pid


@functools.lru_cache(maxsize=None)  # noqa: UP033 (functools.cache needs Python 3.9)
def watch_main_process() -> None:
    """Send this worker SIGTERM when the main process has died. One thread serves all items of a loop."""
    task_thread = threading.get_ident()

    def watch() -> None:
        while not main_process_died():
            time.sleep(WATCH_INTERVAL)
            for call in tuple(WHILE_WATCHING):
                call()
        signal.pthread_kill(task_thread, signal.SIGTERM)

    # The thread inherits the mask. A signal that it took would not wake the task from waiting on its module.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (*_STOP_SIGNALS, signal.SIGALRM))
    threading.Thread(target=watch, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _WaitForWorkers:
    """The main process's handler of SIGTERM. A container ends with that process, and takes any clean-up along."""

    def __init__(self, previous: Any) -> None:
        self._previous = previous
        self._pid = os.getpid()

    def __call__(self, number: int, _frame: object) -> None:
        if os.getpid() == self._pid:  # workers inherit the handler
            workers = multiprocessing.active_children()
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.join()
        signal.signal(number, self._previous)
        signal.raise_signal(number)


def _handle_sigterm() -> None:
    if multiprocessing.parent_process() or threading.current_thread() is not threading.main_thread():
        return
    handler = signal.getsignal(signal.SIGTERM)
    if handler != signal.SIG_IGN and not isinstance(handler, _WaitForWorkers):
        signal.signal(signal.SIGTERM, _WaitForWorkers(handler))


# Not at once: core 2.19 and later set a handler of their own after this import, and before the first fork.
os.register_at_fork(before=_handle_sigterm)
