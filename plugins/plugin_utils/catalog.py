"""What this installation holds: the modules' names, and their binaries for each platform."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from ansible.errors import AnsibleError

COLLECTION = "ansiblego.aws"
_HERE = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.dirname(os.path.dirname(_HERE))
_BIN = os.path.join(ROOT, "bin")
_GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


class Module(NamedTuple):
    """One row of internal/catalog, which describes the fields."""

    name: str
    aliases: tuple[str, ...] = ()
    original: bool = False
    offline: bool = False


def read_resource(name: str) -> str:
    with open(os.path.join(_HERE, name), encoding="utf-8") as file:
        return file.read()


MODULES = [Module(**row) for row in json.loads(read_resource("catalog.json"))]
BY_SHORT_NAME = {name: module for module in MODULES for name in (module.name, *module.aliases)}


def local_platform() -> str:
    system = os.uname()
    return f"{system.sysname.lower()}_{_GO_ARCHITECTURES.get(system.machine, system.machine)}"


def binary_path(name: str, platform: str) -> str:
    return os.path.join(_BIN, platform, name)


def require_binary(name: str, platform: str) -> str:
    """Return the path of a module's binary, or say how to install it."""
    path = binary_path(name, platform)
    if not os.path.isfile(path):
        raise AnsibleError(
            f"{name} has to run on {platform}, but this installation has it only for "
            f"{', '.join(checksums(name)) or 'no platform'}. Copy the directory bin/{platform} from the "
            f"collection in the {platform} archive of ansible-go-aws into {_BIN}, or run "
            f"`make install PLATFORMS={platform}` in its source."
        )
    return path


def checksums(name: str) -> dict[str, str]:
    """Map each installed platform to the SHA-256 of the module's binary for it."""
    found = {}
    for platform in sorted(os.listdir(_BIN)):
        listing = os.path.join(_BIN, platform, "SHA256SUMS")
        if os.path.isfile(listing):
            with open(listing, encoding="utf-8") as file:
                for digest, listed in map(str.split, file):
                    if listed == name:
                        found[platform] = digest
    return found
