"""Runs a module on the controller, where the executable lies."""

from __future__ import annotations

import datetime
import json
import multiprocessing.connection
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from . import progress, run_state, stopping


def encode_arguments(arguments: Mapping[str, Any]) -> str:
    return json.dumps(arguments, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return list(value)
    if isinstance(value, bytes):
        return value.decode()
    return str(value)  # decrypts a vaulted value


class _Invocation(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    cwd: str


def _invocation(executable: str, name: str, environment: Mapping[str, str], cwd: str) -> _Invocation:
    whole_environment = {**os.environ, **environment, **run_state.ENVIRONMENT, **progress.TO_STDERR}
    return _Invocation([executable, "--module", name, "-", "--detach"], whole_environment, cwd)


def _start(invocation: _Invocation) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        invocation.command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=invocation.environment,
        pass_fds=run_state.DESCRIPTORS,
        cwd=invocation.cwd,
    )


class Overlap:
    """Lets one task's module start up and exit while Ansible does other things. clean_up must follow."""

    def __init__(self, loops: bool) -> None:
        self._loops = loops
        self._previous: _Invocation | None = None
        self._waiting: tuple[_Invocation, subprocess.Popen[bytes]] | None = None  # for its options
        self._exiting: subprocess.Popen[bytes] | None = None

    def start_ahead(self, executable: str, name: str, environment: Mapping[str, str], cwd: str) -> None:
        """Start a process that `run` takes over, if it would have started exactly the same."""
        invocation = _invocation(executable, name, environment, cwd)
        self._waiting = invocation, _start(invocation)

    def start_next_item(self, current: _Invocation) -> None:
        """Expect a loop's next item to need the same process as this one, unless the one before did not."""
        if self._loops and self._previous in (None, current):
            with suppress(OSError):  # the next item tries again
                self._waiting = current, _start(current)
        self._previous = current

    def take_or_start(self, invocation: _Invocation) -> subprocess.Popen[bytes]:
        if self._waiting:
            started_as, child = self._waiting
            if started_as == invocation and child.poll() is None:
                self._waiting = None
                return child
            self._kill_waiting()
        return _start(invocation)

    def wait_later(self, child: subprocess.Popen[bytes]) -> None:
        self._wait_for_exit()
        self._exiting = child

    def clean_up(self) -> None:
        self._kill_waiting()
        self._wait_for_exit()

    def _kill_waiting(self) -> None:
        if self._waiting:
            _, child = self._waiting
            self._waiting = None
            with child:  # closes its pipes, and waits
                child.kill()

    def _wait_for_exit(self) -> None:
        if self._exiting:
            self._exiting.wait()


def run(
    executable: str,
    name: str,
    arguments: str,
    environment: Mapping[str, str],
    cwd: str,
    label: str = "",
    overlap: Overlap | None = None,
) -> dict[str, Any]:
    """Run a module to its end, and return what Ansible's connections return: rc, stdout and stderr.

    If Ansible is stopped meanwhile, the module is cancelled and awaited. label starts its progress lines.
    With an overlap, rc is 0 whenever there is a result. Ansible looks at it only when there is none.
    """
    invocation = _invocation(executable, name, environment, cwd)
    child = overlap.take_or_start(invocation) if overlap else _start(invocation)
    with stopping.deferred(name, child.terminate) as signals:
        relay = progress.Relay(label, signals)
        try:
            _send(child, arguments)
            if overlap:
                overlap.start_next_item(invocation)
            # Most modules answer at once, and are spared the cost of a thread.
            if stopping.main_process_died() or not _answers_within(child, stopping.WATCH_INTERVAL):
                stopping.watch_main_process()
            stdout, stderr = relay.communicate(child)
            if overlap and not signals and stdout.endswith(b"}\n"):
                overlap.wait_later(child)
            else:
                child.wait()
        except BaseException:  # the task's `timeout` keyword
            child.terminate()
            relay.communicate(child)
            child.wait()
            raise
        if signals:
            stopping.tell(f"{name}: {_outcome(arguments, stdout)}")
    return {
        "rc": child.returncode or 0,
        "stdout": stdout.decode(errors="replace"),
        "stderr": stderr.decode(errors="replace"),
    }


def _send(child: Any, arguments: str) -> None:
    with suppress(BrokenPipeError), child.stdin:
        child.stdin.write(arguments.encode())


def _answers_within(child: Any, seconds: float) -> bool:
    return bool(multiprocessing.connection.wait([child.stdout], seconds))


def _outcome(arguments: str, stdout: bytes) -> str:
    if not json.loads(arguments).get("_ansible_no_log"):
        with suppress(ValueError, KeyError):
            return str(json.loads(stdout)["msg"])
    return "stopped"
