"""Starts a task's module as soon as Ansible has forked the task's worker.

The executable then starts up while Ansible templates the task and loads its connection, which takes as long.
Until it is sent options it does nothing. If the task comes to need another process, or none, it is killed.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from ansible import constants
from ansible.executor.process.worker import WorkerProcess

from . import executables, process, resolve

_VARIABLE = re.compile(r"\{\{ *([\w.]+) *\}\}")

# Set in a worker, for its one task.
overlap: process.Overlap | None = None


def serve() -> None:
    run_task = getattr(WorkerProcess, "_run", None)
    if run_task is None:  # on such a release, each module starts when its action runs
        return

    def run_task_with_module_started(worker: Any) -> Any:
        global overlap
        try:
            with suppress(Exception):  # the task meets the same fault, and reports it
                task = worker._task
                overlap = process.Overlap(loops=bool(task.loop))
                _start_module(overlap, task, worker._task_vars, worker._loader.get_basedir())
            return run_task(worker)
        finally:
            if overlap:
                overlap.clean_up()

    WorkerProcess._run = run_task_with_module_started


def _start_module(overlap: process.Overlap, task: Any, task_vars: dict[str, Any], cwd: str) -> None:
    module = resolve.our_module(task.action, task.collections)
    if module is None or task.when or not _looks_in_place(task, task_vars):
        return
    environment = _known_environment(task, task_vars)
    if environment is not None:
        overlap.start_ahead(executables.require(), module.name, environment, cwd)


def _looks_in_place(task: Any, task_vars: dict[str, Any]) -> bool:
    """Guess from the task as it is written. A wrong guess costs only time."""
    if task.async_val or task_vars.get("ansible_become", task.become):
        return False
    if task.delegate_to:
        return task.delegate_to in constants.LOCALHOST
    return bool(task_vars.get("ansible_connection", task.connection) == "local")


def _known_environment(task: Any, task_vars: dict[str, Any]) -> dict[str, str] | None:
    """Return the task's environment, or None if only templating can tell: a lookup there must not run once more."""
    environment = {}
    for written in task.environment or ():
        scope = _look_up(written, task_vars)
        if not isinstance(scope, dict):
            return None
        environment.update({str(name): str(_look_up(value, task_vars)) for name, value in scope.items()})
    return None if any("{" in value for value in environment.values()) else environment


def _look_up(written: object, task_vars: dict[str, Any]) -> object:
    """Return the variable that `{{ name }}` or `{{ name.key }}` means, not templated. Anything else stays as it is."""
    match = _VARIABLE.fullmatch(written) if isinstance(written, str) else None
    if not match:
        return written
    value: object = task_vars
    for key in match[1].split("."):
        if not isinstance(value, dict) or key not in value:
            return written
        value = value[key]
    return value
