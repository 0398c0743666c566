"""Runs a module binary directly, with no Ansible."""

import json
import subprocess
from typing import Any

from tests.harness import BIN

Result = dict[str, Any]


class Modules:
    """`modules.run("ec2_lc", {...})` returns the result of a run that must succeed; `fail` of one that must not."""

    def __init__(self, env: dict[str, str]) -> None:
        self.env = env

    def call(
        self,
        name: str,
        args: dict[str, Any] | None = None,
        *,
        check: bool = False,
        diff: bool = False,
        env: dict[str, str] | None = None,
    ) -> Result:
        """Returns the result, failed or not. Pass `_ansible_module_name` in args to call it by another name."""
        sent = {"_ansible_module_name": name, "_ansible_check_mode": check, "_ansible_diff": diff, **(args or {})}
        process = subprocess.run(
            [BIN / name, "-"],
            input=json.dumps(sent),
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert process.stdout, f"{name} printed no result: {process.stderr}"
        result: Result = json.loads(process.stdout)
        assert (process.returncode != 0) == bool(result.get("failed")), f"exit status {process.returncode}: {result}"
        return result

    def run(self, name: str, args: dict[str, Any] | None = None, **options: Any) -> Result:
        result = self.call(name, args, **options)
        assert not result.get("failed"), f"{name} failed: {result.get('msg')}"
        return result

    def fail(self, name: str, args: dict[str, Any] | None = None, **options: Any) -> Result:
        result = self.call(name, args, **options)
        assert result.get("failed"), f"{name} succeeded: {result}"
        return result
