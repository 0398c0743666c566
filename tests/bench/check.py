"""The `check` command, which has no Python counterpart and calls no AWS."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.conditions import NEAR, NO_AWS
from tests.bench.recording import EXECUTABLE
from tests.bench.timing import OURS, Command, Figure, alternate

TASKS = Path(__file__).with_name("lifecycle_deploy.yml")
AWS_TASKS_IN_A_FILE = 9
PARTS = ["first.yml", "second.yml", "third.yml"]


def write_project(project: Path, roles: int) -> int:
    """Writes a playbook with that many roles, each of four task files. Returns the number of files."""
    names = [f"tier{number}" for number in range(roles)]
    for name in names:
        tasks = project / "roles" / name / "tasks"
        tasks.mkdir(parents=True)
        (tasks / "main.yml").write_text("".join(f"- import_tasks: {part}\n" for part in PARTS))
        for part in PARTS:
            shutil.copy(TASKS, tasks / part)
    (project / "site.yml").write_text(json.dumps([{"hosts": "localhost", "roles": names}]))
    return 1 + roles * (1 + len(PARTS))


def check_project(bench: Bench, roles: int) -> Figure:
    project = bench.home / f"project-{roles}"
    files = write_project(project, roles)
    env = bench.for_ansible(OURS, bench.aws.environments[NEAR])
    command = Command([EXECUTABLE, "check", "--json", project], env, bench.home / "check.out")
    series = alternate({OURS: command.run}, bench.repeats(5))

    report = json.loads(command.output.read_text())
    assert report["ansible"], "check did not ask Ansible what is installed"
    assert report["files"] == files
    assert len(report["tasks"]) == roles * len(PARTS) * AWS_TASKS_IN_A_FILE
    return Figure(f"`check`, {files:,} files with {len(report['tasks']):,} AWS tasks", NO_AWS, series)


def check(bench: Bench) -> Iterator[Figure]:
    yield check_project(bench, roles=1)
    yield check_project(bench, roles=250)
