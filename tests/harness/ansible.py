"""Runs the real Ansible commands, switched to our binaries as a user would switch them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.harness import BIN, ROOT

# The virtual environment that holds the Ansible under test.
VENV = ROOT / os.environ.get("TEST_ANSIBLE", sys.prefix)


def with_ansible(env: dict[str, str], venv: Path = VENV) -> dict[str, str]:
    """Returns env with that environment's Ansible first on PATH, and not yet switched to our binaries."""
    assert (venv / "bin/ansible-playbook").exists(), f"{venv} has no Ansible: see docs/testing.md"
    config = Path(env["HOME"]) / ".ansible.cfg"
    # Having a file at all keeps /etc/ansible/ansible.cfg out.
    config.touch()
    return env | {"PATH": f"{venv / 'bin'}{os.pathsep}{env['PATH']}"}


def switched(env: dict[str, str], cwd: Path, command: Path = BIN / "ansible-go-aws") -> dict[str, str]:
    """Returns env as it is after `eval "$(ansible-go-aws env)"`."""
    script = 'settings=$("$0" env) && eval "$settings" && exec env -0'
    shell = subprocess.run(["sh", "-c", script, command], env=env, cwd=cwd, capture_output=True, text=True)
    assert shell.returncode == 0, shell.stderr
    pairs = (entry.split("=", 1) for entry in shell.stdout.split("\0") if entry)
    return {name: value for name, value in pairs if name != "PWD"}


@dataclass(frozen=True)
class Task:
    name: str
    host: str
    status: str
    """ok, changed, failed, skipped or unreachable."""
    result: dict[str, Any]


@dataclass(frozen=True)
class Run:
    returncode: int
    output: str
    """Standard output and standard error together."""
    tasks: list[Task]

    @property
    def changed(self) -> list[str]:
        """The names of the tasks that reported a change."""
        return [task.name for task in self.tasks if task.status == "changed"]

    @property
    def failure(self) -> str:
        """The messages of the last task that failed, with those of its loop's items."""
        result = [task for task in self.tasks if task.status in ("failed", "unreachable")][-1].result
        items = [item for item in result.get("results", []) if "msg" in item]
        return "\n".join(str(part.get("msg")) for part in [result, *items])

    def result(self, name: str) -> dict[str, Any]:
        """The result of the last task of that name."""
        return [task for task in self.tasks if task.name == name][-1].result


class Ansible:
    """Runs Ansible's commands in a directory. A run must succeed, or with `fails=True` must fail."""

    def __init__(self, env: dict[str, str], cwd: Path) -> None:
        self.env = env
        self.cwd = cwd

    def command(self, *command: str | Path, env: dict[str, str] | None = None, fails: bool = False) -> Run:
        """Runs any of them: `command("ansible-doc", "-l")`."""
        record = self.cwd / "tasks.jsonl"
        record.write_text("")
        recording = {
            "TASK_RECORD": str(record),
            "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback_plugins")),
            "ANSIBLE_LOAD_CALLBACK_PLUGINS": "true",
        }
        process = subprocess.run(
            command,
            env=self.env | recording | (env or {}),
            cwd=self.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (process.returncode != 0) == fails, f"exit status {process.returncode}:\n{process.stdout[-8000:]}"
        tasks = [Task(**json.loads(line)) for line in record.read_text().splitlines()]
        return Run(process.returncode, process.stdout, tasks)

    def playbook(self, path: Path, *args: str | Path, variables: dict[str, Any] | None = None, **options: Any) -> Run:
        """Runs a playbook file, with variables as extra variables."""
        extra = ["-e", json.dumps(variables)] if variables else []
        return self.command("ansible-playbook", path, *args, *extra, **options)

    def play(self, text: str, *args: str | Path, **options: Any) -> Run:
        """Runs a playbook given as YAML text."""
        path = self.cwd / "playbook.yml"
        path.write_text(text)
        return self.playbook(path, *args, **options)

    def tasks(self, tasks: list[dict[str, Any]], *args: str | Path, **options: Any) -> Run:
        """Runs tasks on the implicit localhost."""
        return self.play(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]), *args, **options)

    def adhoc(self, module: str, arguments: str = "", *args: str | Path, **options: Any) -> Run:
        """Runs `ansible localhost -m module -a arguments`."""
        return self.command("ansible", "localhost", "-m", module, "-a", arguments, *args, **options)
