"""The modules, as modules/modules.go declares them. Every list of modules in the tests derives from this one."""

import json
import os
import subprocess
from dataclasses import dataclass

from tests.harness import ROOT


@dataclass(frozen=True)
class Declaration:
    names: list[str]
    """Its own name, then its aliases."""
    replaces: list[str]
    """The collections whose modules of those names it takes the place of."""
    permissions: list[str]
    writes: bool


def read_declarations() -> dict[str, Declaration]:
    command = ["go", "run", "-trimpath", "./tests/declarations"]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"})
    return {name: Declaration(**fields) for name, fields in json.loads(output).items()}


DECLARED = read_declarations()
MODULES = list(DECLARED)
