"""What this installation holds: its version, and the modules' names."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

COLLECTION = "ansiblego.aws"
_HERE = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.dirname(os.path.dirname(_HERE))


class Module(NamedTuple):
    """A Module of internal/collection, which describes the fields."""

    name: str
    aliases: tuple[str, ...] = ()
    original: bool = False
    offline: bool = False


def read_resource(name: str) -> str:
    with open(os.path.join(_HERE, name), encoding="utf-8") as file:
        return file.read()


_CATALOG = json.loads(read_resource("catalog.json"))
VERSION = _CATALOG["version"]
MODULES = [Module(**row) for row in _CATALOG["modules"]]
BY_SHORT_NAME = {name: module for module in MODULES for name in (module.name, *module.aliases)}
RENAMED: dict[str, str] = _CATALOG["renamed"]


def module_at(path: str | None) -> Module | None:
    """Return the module whose file Ansible has found at path, if it is one of ours."""
    if not path or not os.path.abspath(path).startswith(ROOT + os.sep):
        return None
    name, _ = os.path.splitext(os.path.basename(path))
    return BY_SHORT_NAME.get(name)
