"""Switches a run of Ansible to the binaries, or stops it.

Ansible has no start-up hook, but it refuses to start when none of its enabled inventory plugins loads.
`ansible-go-aws env` makes this the only one, so a run stops if this file is missing.

Ansible skips this inventory plugin when the inventory is an empty directory, or when the user's own
ANSIBLE_INVENTORY_ENABLED leaves it out. So the file is also a become plugin, which ansible-playbook imports
before it parses anything, and a vars plugin, which an ad hoc command imports before it runs its task.
"""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from ansible import context
from ansible.plugins.become import BecomeBase
from ansible.plugins.inventory import BaseInventoryPlugin
from ansible.plugins.loader import vars_loader
from ansible.plugins.vars import BaseVarsPlugin
from ansible.release import __version__

DOCUMENTATION = """
name: ansible_go_aws
short_description: Routes the AWS node-group modules to the ansiblego.aws collection
description:
  - Acts by being loaded. It supplies no hosts or variables, and is not a way to become another user.
author: The ansible-go-aws authors
options:
  enable_plugins:
    description: The inventory plugins to enable after this one. When unset, Ansible's default list.
    type: list
    elements: str
    env:
      - name: ANSIBLEGO_ENABLE_PLUGINS
    ini:
      - section: ansible_go_aws
        key: enable_plugins
"""

_UTILS = "ansible_collections.ansiblego.aws.plugins.plugin_utils"


class InventoryModule(BaseInventoryPlugin):
    NAME = "ansible_go_aws"

    def verify_file(self, path: str) -> bool:
        return False


class BecomeModule(BecomeBase):
    name = "ansible_go_aws"

    def build_become_command(self, cmd: str, shell: object) -> str:
        raise NotImplementedError("ansible_go_aws is not a become method")


class VarsModule(BaseVarsPlugin):
    REQUIRES_ENABLED = True

    def get_vars(self, loader: object, path: str, entities: object) -> dict[str, Any]:
        return {}


def _prefer_this_collection() -> None:
    """The collection that holds this file is the one to use, whatever else is installed."""
    collections = os.path.abspath(os.path.join(os.path.realpath(__file__), *[os.pardir] * 5))
    importlib.import_module("ansible_collections").__path__.insert(0, collections)
    # `ansible-playbook ansiblego.aws.NAME` has already imported the first copy on the collections path.
    # It looks the playbook up again before it reads it.
    for name in list(sys.modules):
        if name.split(".")[:2] == ["ansible_collections", "ansiblego"]:
            del sys.modules[name]


def _start() -> None:
    as_vars_plugin = __name__.startswith("ansible.plugins.vars.")
    if f"{_UTILS}.settings" not in sys.modules:
        _prefer_this_collection()
        importlib.import_module(f"{_UTILS}.executables").stop_if_from_another_build()
        importlib.import_module(f"{_UTILS}.settings").restore()
        importlib.import_module(f"{_UTILS}.inventory").guard()
        if as_vars_plugin:  # Ansible is going through a list that it made before the user's paths were back
            list(vars_loader.all(class_only=True))

    # In a playbook run, vars plugins can load after module_defaults has been resolved. Changing the routes
    # then would part tasks from their defaults, so that is left to the become plugin.
    ad_hoc = "module_name" in context.CLIARGS or "task_timeout" in context.CLIARGS
    if as_vars_plugin and not ad_hoc:
        return
    if f"{_UTILS}.overlay" not in sys.modules:
        importlib.import_module(f"{_UTILS}.overlay").switch_on()


try:
    _start()
except Exception as error:
    # Ansible would turn any other exception into a warning, and go on with the Python modules.
    sys.exit(
        f"ERROR: ansible-go-aws cannot switch Ansible {__version__} to its modules, so nothing was run: {error}\n"
        "Use a release of Ansible that its docs/install.md lists, or upgrade or reinstall ansible-go-aws."
    )
