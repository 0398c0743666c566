"""Writes each task's outcome as a line of JSON, the same way on every version of Ansible."""

import json
import os
from typing import Any

from ansible.parsing.ajson import AnsibleJSONEncoder
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"

    def record(self, status: str, outcome: Any) -> None:
        line = {
            "name": outcome.task_name,
            "host": outcome._host.get_name(),
            "status": status,
            "result": outcome._result,
        }
        with open(os.environ["TASK_RECORD"], "a", encoding="utf-8") as file:
            print(json.dumps(line, cls=AnsibleJSONEncoder), file=file)

    def v2_runner_on_ok(self, result: Any) -> None:
        self.record("changed" if result.is_changed() else "ok", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self.record("failed", result)

    def v2_runner_on_skipped(self, result: Any) -> None:
        self.record("skipped", result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.record("unreachable", result)
