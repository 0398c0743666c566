"""The action that ansible-core runs for all our modules, so that a run has only one to load.

Ansible 2.9 finds an action only by the task's name, and uses the generated files beside this one.
"""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.ansiblego.aws.plugins.plugin_utils import action, catalog, resolve


class ActionModule(action.BinaryAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        module = resolve.search(self._task.action, *self._task.collections or ())
        if module is None:
            raise AnsibleError(f"{self._task.action} is not a module of the installation in {catalog.ROOT}")
        self._module = module
        return super().run(tmp, task_vars)
