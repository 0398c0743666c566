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
