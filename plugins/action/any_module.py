"""The action that ansible-core runs for all our modules, so that a run has only one to load.

Ansible 2.9 finds an action only by the task's name, and uses the generated files beside this one.
"""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import module_loader
from ansible_collections.ansiblego.aws.plugins.plugin_utils import action, catalog


class ActionModule(action.BinaryAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        path = module_loader.find_plugin(self._task.action, collection_list=self._task.collections)
        module = catalog.module_at(path)
        if module is None:
            raise AnsibleError(f"{self._task.action} is not a module of the installation in {catalog.ROOT}")
        self._module = module
        return super().run(tmp, task_vars)
