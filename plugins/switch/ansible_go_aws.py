"""Switches a run of Ansible to the binaries. `ansible-go-aws env` names this directory in two settings.

Ansible has no start-up hook, but it imports every plugin of certain types: become plugins before
ansible-playbook parses anything, and vars plugins before an ad hoc command runs its task.
"""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from ansible import context
from ansible.plugins.become import BecomeBase
from ansible.plugins.vars import BaseVarsPlugin

DOCUMENTATION = """
name: ansible_go_aws
short_description: Routes the AWS node-group modules to the ansiblego.aws collection
description:
  - Acts by being loaded. It supplies no variables, and is not a way to become another user.
author: The ansible-go-aws authors
"""

_OVERLAY = "ansible_collections.ansiblego.aws.plugins.plugin_utils.overlay"


class BecomeModule(BecomeBase):
    name = "ansible_go_aws"

    def build_become_command(self, cmd: str, shell: object) -> str:
        raise NotImplementedError("ansible_go_aws is not a become method")


class VarsModule(BaseVarsPlugin):
    REQUIRES_ENABLED = True

    def get_vars(self, loader: object, path: str, entities: object) -> dict[str, Any]:
        return {}


def _switch_on() -> None:
    # The collection that holds this file is the one to use, whatever else is installed.
    collections = os.path.abspath(os.path.join(os.path.realpath(__file__), *[os.pardir] * 5))
    importlib.import_module("ansible_collections").__path__.insert(0, collections)
    importlib.import_module(_OVERLAY).switch_on()


# In a playbook run, vars plugins can load after module_defaults has been resolved. Changing the routes
# then would part tasks from their defaults, so there only the become plugin acts.
_AD_HOC = "module_name" in context.CLIARGS or "task_timeout" in context.CLIARGS

if _OVERLAY not in sys.modules and (_AD_HOC or __name__.startswith("ansible.plugins.become.")):
    _switch_on()
