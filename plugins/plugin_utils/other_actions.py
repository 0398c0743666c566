"""Lets the user's own action plugins run our modules through ActionBase._execute_module.

That method would send the module's file to the host, and ours hold only documentation.
"""

from __future__ import annotations

from typing import Any

from ansible.plugins import loader
from ansible.plugins.action import ActionBase

from . import catalog, resolve
from .action import BinaryAction


def serve() -> None:
    execute_module = ActionBase._execute_module

    # The parameters are those of the method, whose later ones differ between releases.
    def execute_ours_by_their_action(
        caller: Any,
        module_name: str | None = None,
        module_args: dict[str, Any] | None = None,
        tmp: None = None,
        task_vars: dict[str, Any] | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        name = module_name or caller._task.action
        module = None if isinstance(caller, BinaryAction) else resolve.our_module(name, caller._task.collections)
        if module is None:
            return execute_module(caller, module_name, module_args, tmp, task_vars, *args, **kwargs)

        task = caller._task.copy()
        task.action = name
        if module_args is not None:
            task.args = dict(module_args)
        if not kwargs.get("wrap_async"):
            task.async_val = 0
        # Our action removes the host's temporary directory, and the caller may have files in its own.
        shell = caller._connection._shell
        callers_directory, shell.tmpdir = shell.tmpdir, None
        try:
            return _action(module, task, caller).run(task_vars=task_vars)
        finally:
            shell.tmpdir = callers_directory

    ActionBase._execute_module = execute_ours_by_their_action


def _action(module: catalog.Module, task: Any, caller: Any) -> Any:
    return loader.action_loader.get(
        f"{catalog.COLLECTION}.{module.name}",
        task=task,
        connection=caller._connection,
        play_context=caller._play_context,
        loader=caller._loader,
        templar=caller._templar,
        shared_loader_obj=caller._shared_loader_obj,
    )
