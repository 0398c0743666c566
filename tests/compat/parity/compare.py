"""Finds the differences between two values, and holds them against docs/differences.md.

A difference is a line, `path: released value -> our value`. A test claims it with a pattern, in which * matches
anything, filed under the id of the row that explains it. The ids are in internal/differences, the source of that page.
"""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from tests.harness import ROOT

LISTED = ROOT / "internal/differences/areas"

Claims = dict[str, list[str]]

ABSENT = object()


def added(*keys: str) -> list[str]:
    """Patterns for result keys that only we return."""
    return [f"result.{key}: absent -> *" for key in keys]


@functools.cache
def listed_ids() -> list[str]:
    areas = [yaml.safe_load(path.read_text()) for path in LISTED.glob("*.yml")]
    return [row["id"] for area in areas for row in area["differences"] if "id" in row]


def show(value: Any) -> str:
    return "absent" if value is ABSENT else json.dumps(value, sort_keys=True).replace('"', "'")


def differences(released: Any, ours: Any, path: str = "") -> Iterator[str]:
    if isinstance(released, list) and isinstance(ours, list) and len(released) == len(ours):
        released, ours = dict(enumerate(released)), dict(enumerate(ours))
    if isinstance(released, dict) and isinstance(ours, dict):
        for key in sorted(released.keys() | ours.keys()):
            yield from differences(released.get(key, ABSENT), ours.get(key, ABSENT), f"{path}.{key}".lstrip("."))
    elif show(released) != show(ours):
        yield f"{path}: {show(released)} -> {show(ours)}"


def matching(pattern: str, lines: list[str]) -> set[str]:
    expression = ".*".join(map(re.escape, pattern.split("*")))
    return {line for line in lines if re.fullmatch(expression, line)}


def objections(found: list[str], expected: Claims, tolerated: Claims) -> list[str]:
    """Every line found must be claimed, every expected pattern must match, and every id must be on the page."""
    problems = [f"not on the page: {name}" for name in sorted({*expected, *tolerated} - set(listed_ids()))]
    for name, patterns in expected.items():
        problems += [f"no longer occurs: {name}: {pattern}" for pattern in patterns if not matching(pattern, found)]
    patterns = [pattern for claims in (expected, tolerated) for group in claims.values() for pattern in group]
    claimed = set().union(*(matching(pattern, found) for pattern in patterns))
    return problems + [f"not listed: {line}" for line in found if line not in claimed]
