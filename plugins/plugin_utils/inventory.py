"""Keeps a run from taking the wrong hosts from ec2_inventory_groups, where Ansible itself would only warn."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterable
from typing import Any

from ansible.inventory.manager import IGNORED, InventoryManager
from ansible.plugins.loader import inventory_loader
from ansible.utils.path import unfrackpath

from . import executables

PROGRAM = "ec2_inventory_groups"


def reserve_group_names(options: dict[str, Any], groups: Iterable[str]) -> None:
    """Add the inventory's groups to a task's reserved_names, so that no host that it returns hides one."""
    names = [name for name in groups if name not in ("all", "ungrouped")]
    if not names:
        return
    given = options.get("reserved_names") or []
    if isinstance(given, (str, int, float)):
        given = [name.strip() for name in str(given).split(",")]
    options["reserved_names"] = [*given, *names]


def guard() -> None:
    """Watch over the dynamic inventory. The user's other sources stay as forgiving as they were."""
    _stop_when_it_fails()
    _check_before_hosts_are_chosen()


def _stop_when_it_fails() -> None:
    script_plugin = inventory_loader.get("script", class_only=True)
    parse = script_plugin.parse

    def parse_or_stop(self: Any, inventory: Any, loader: Any, path: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return parse(self, inventory, loader, path, *args, **kwargs)
        except Exception as error:
            # Since core 2.19 the script's standard error is in the help text.
            reason = f"{error}\n{getattr(error, '_help_text', None) or ''}".strip()
            # The program starts its errors with its name, which shows through a copy or a wrapper script.
            if f"{PROGRAM}: " in reason or _is_the_program(path):
                sys.exit(f"ERROR: the inventory {path} failed, so the run stops. {reason}")
            raise

    script_plugin.parse = parse_or_stop


def _check_before_hosts_are_chosen() -> None:
    """Ansible asks for hosts before each play, so this also sees the groups that tasks have added."""
    get_hosts = InventoryManager.get_hosts

    def check_and_get_hosts(self: Any, *args: Any, **kwargs: Any) -> Any:
        _stop_if_it_was_not_read(self)
        _stop_if_a_host_hides_a_group(self)
        return get_hosts(self, *args, **kwargs)

    InventoryManager.get_hosts = check_and_get_hosts


@functools.lru_cache(maxsize=1)  # once is enough: a refresh goes through parse_or_stop
def _stop_if_it_was_not_read(manager: Any) -> None:
    """The script plugin may not be enabled, or the program may have failed before the switch was loaded."""
    read = getattr(manager._inventory, "processed_sources", None)
    if read is None:  # Ansible 2.9 does not keep track
        return
    for source in manager._sources:
        for path in _files(unfrackpath(source, follow=False)):
            if path not in read and _is_the_program(path):
                sys.exit(
                    f"ERROR: the inventory {path} was not read, so the run stops. "
                    "If no warning says why, add `script` to the enabled inventory plugins."
                )


def _files(source: str) -> list[str]:
    """Return the files that Ansible tries to read for a source."""
    if not os.path.isdir(source):
        return [source]
    names = [name for name in os.listdir(source) if not IGNORED.search(os.fsencode(name))]
    return [path for name in names for path in _files(os.path.join(source, name))]


def _is_the_program(path: str) -> bool:
    return os.path.basename(os.path.realpath(path)) in (PROGRAM, executables.COMMAND)


def _stop_if_a_host_hides_a_group(manager: Any) -> None:
    """A pattern selects a host in preference to a group, and the program cannot see other sources' groups."""
    for name in manager.groups.keys() & manager.hosts.keys():
        variables = manager.hosts[name].vars
        if {"instance_id", "scaling_group", "ec2_tags"} <= variables.keys():
            sys.exit(
                f"ERROR: the instance {variables['instance_id']} is named {name}, and plays for the group "
                f"{name} would run on it alone. Add {name} to reserved_names in the options of {PROGRAM}."
            )
