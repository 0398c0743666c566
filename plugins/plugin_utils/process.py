"""Runs a binary on the controller, where it lies."""

from __future__ import annotations

import datetime
import json
import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# Ansible points a worker's stderr at /dev/null, and stops relaying its messages on Ctrl-C.
# This import happens before the workers are forked.
_TERMINAL = os.dup(2)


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


def run(binary: str, arguments: str, environment: Mapping[str, str], cwd: str) -> dict[str, Any]:
    """Run a module to its end, and return what Ansible's connections return: rc, stdout and stderr.

    If Ansible is stopped meanwhile, the module is cancelled and awaited. Left to itself Ansible would
    exit at once, and a container would take the module down in the middle of its clean-up.
    """
    name = os.path.basename(binary)
    received: list[int] = []
    child = subprocess.Popen(
        [binary, "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **environment} if environment else None,
        cwd=cwd,
    )

    def cancel(number: int, _frame: object) -> None:
        if not received:
            _tell(f"{name}: interrupted; waiting for it to clean up")
        received.append(number)
        child.terminate()

    previous = {number: signal.signal(number, cancel) for number in _STOP_SIGNALS}
    try:
        stdout, stderr = child.communicate(arguments.encode())
        if received:
            _tell(f"{name}: {_outcome(arguments, stdout)}")
    except BaseException:  # the task's `timeout` keyword
        child.terminate()
        child.communicate()
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

    if received:
        os.kill(os.getpid(), received[0])
    return {
        "rc": child.returncode,
        "stdout": stdout.decode(errors="replace"),
        "stderr": stderr.decode(errors="replace"),
    }


def _outcome(arguments: str, stdout: bytes) -> str:
    if not json.loads(arguments).get("_ansible_no_log"):
        with suppress(ValueError, KeyError):
            return str(json.loads(stdout)["msg"])
    return "stopped"


def _tell(message: str) -> None:
    with suppress(OSError):  # the terminal is gone after a hang-up
        os.write(_TERMINAL, f"{message}\n".encode())
