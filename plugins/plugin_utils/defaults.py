"""Group defaults that Ansible does not know to apply.

Ansible 2.9 has a fixed list of the modules in group/aws. Later releases leave ours out of it when the
collection is used without being switched on. A task that lost its region and profile that way would
run in the wrong account.
"""

from __future__ import annotations

from typing import Any

from ansible import constants

from . import catalog

_GROUPS = ("aws", "ansible.builtin.aws", "amazon.aws.aws", "community.aws.aws", f"{catalog.COLLECTION}.aws")


def missed_group_defaults(module: catalog.Module, task: Any, templar: Any, task_vars: dict[str, Any]) -> dict[str, Any]:
    """Return the options that an aws group's defaults hold and the task lacks."""
    declared: dict[str, Any] = {}
    for scope in task.module_defaults or ():
        declared.update(scope)
    if not declared:
        return {}

    applied = _groups_applied(module, task)
    missed: dict[str, Any] = {}
    for key, values in declared.items():
        kind, _, group = key.partition("/")
        if kind == "group" and group in _GROUPS and group not in applied:
            missed.update((templar.template(values) if isinstance(values, str) else values) or {})
    wanted = {name: value for name, value in missed.items() if name not in task.args}
    if not wanted:
        return {}
    # Before ansible-core 2.19, `omit` is a string that is left for the caller to remove.
    omit = task_vars.get("omit", object())
    return {name: value for name, value in templar.template(wanted).items() if value != omit}


def _groups_applied(module: catalog.Module, task: Any) -> list[str]:
    if hasattr(constants.config, "module_defaults_groups"):  # Ansible 2.9
        return list(constants.config.module_defaults_groups.get(task.action, ()))
    return list(task._parent._play._action_groups.get(f"{catalog.COLLECTION}.{module.name}", ()))
