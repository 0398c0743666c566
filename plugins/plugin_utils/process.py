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


# At most one module, which waits for its options.
_started_ahead: list[tuple[_Invocation, subprocess.Popen[bytes]]] = []
# The same module once it has answered. Its exit takes half a millisecond, which the task need not wait for.
_exiting: list[subprocess.Popen[bytes]] = []


def start_ahead(executable: str, name: str, environment: Mapping[str, str], cwd: str) -> None:
    """Start a process that `run` takes over, if it would have started exactly the same. clean_up must follow."""
    invocation = _invocation(executable, name, environment, cwd)
    _started_ahead.append((invocation, _start(invocation)))


def clean_up() -> None:
    """See to it that the process of start_ahead is gone, whether it was used or not."""
    if _exiting:
        _exiting.pop().wait()
    if _started_ahead:
        _, child = _started_ahead.pop()
        child.kill()
        child.communicate()


def run(
    executable: str, name: str, arguments: str, environment: Mapping[str, str], cwd: str, label: str = ""
) -> dict[str, Any]:
    """Run a module to its end, and return what Ansible's connections return: rc, stdout and stderr.

    If Ansible is stopped meanwhile, the module is cancelled and awaited. label starts its progress lines.
    """
    invocation = _invocation(executable, name, environment, cwd)
    started_ahead = bool(_started_ahead) and _started_ahead[0][0] == invocation
    if started_ahead:
        _, child = _started_ahead.pop()
    else:
        clean_up()
        child = _start(invocation)
    with stopping.deferred(name, child.terminate) as signals:
        relay = progress.Relay(label, signals)
        try:
            _send(child, arguments)
            # Most modules answer at once, and are spared the cost of a thread.
            if stopping.main_process_died() or not _answers_within(child, stopping.WATCH_INTERVAL):
                stopping.watch_main_process()
            stdout, stderr = relay.communicate(child)
            if started_ahead and not signals and stdout.endswith(b"}\n"):
                _exiting.append(child)  # Ansible looks at rc only when there is no result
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
