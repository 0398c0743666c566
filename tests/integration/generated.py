"""Turns a module's cases.yml into the tasks of an ansible-test target. docs/testing.md gives the format."""

import re
from typing import Any

import yaml

from tests.harness import ROOT
from tests.harness.declarations import DECLARED

Case = dict[str, Any]
Task = dict[str, Any]


def read_cases(module: str) -> list[Case]:
    cases: list[Case] = yaml.safe_load((ROOT / "modules" / module / "testdata/cases.yml").read_text())
    return cases


def qualified(task: Task) -> Task:
    return {key if key == "register" else f"ansiblego.aws.{key}": value for key, value in task.items()}


def subscripts(path: str) -> str:
    """Turns `a[0].keys` into `['a'][0]['keys']`, which Jinja cannot take for a dictionary's method."""
    parts = re.findall(r"[^.\[\]]+", path)
    return "".join(f"[{part}]" if part.isdigit() else f"['{part}']" for part in parts)


def case_block(module: str, case: Case, environment: dict[str, str]) -> Task:
    """Runs the case's task in check mode, for real and again, and checks the results."""
    writes, returns = DECLARED[module].writes, case.get("returns", {})
    task = qualified({module: case.get("args", {})})
    checks = [
        f"case_check.changed == {writes}",
        f"case_run.changed == {writes}",
        "not case_again.changed",
        *(f"case_run{subscripts(path)} == case_returns[{n}]" for n, path in enumerate(returns)),
    ]
    return {
        "environment": environment,
        "block": [
            *(qualified(given) for given in case.get("given", [])),
            {"name": f"{case['name']}, in check mode", **task, "check_mode": True, "register": "case_check"},
            {"name": case["name"], **task, "register": "case_run"},
            {"name": f"{case['name']}, again", **task, "register": "case_again"},
            {"assert": {"that": checks}, "vars": {"case_returns": list(returns.values())}},
        ],
    }
