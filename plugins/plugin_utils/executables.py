"""The executable that holds every module, for each platform that this installation has it for."""

from __future__ import annotations

import glob
import hashlib
import json
import os
import sys
from typing import NamedTuple

from ansible.errors import AnsibleError

from . import catalog

COMMAND = "ansible-go-aws"
_BIN = os.path.join(catalog.ROOT, "bin")
_GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


class Build(NamedTuple):
    """A platform's build.json, which internal/collection writes."""

    version: str
    path: str  # relative to the collection; absolute after `go install`
    size: int
    sha256: str


def _read_builds() -> dict[str, Build]:
    """Skip a platform that was copied in for another version: pip leaves it there in an upgrade."""
    builds = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(_BIN), "*", "build.json"))):
        with open(path, encoding="utf-8") as file:
            fields = json.load(file)
        if fields["version"] == catalog.VERSION:
            builds[os.path.basename(os.path.dirname(path))] = Build(**fields)
    return builds


def _local_platform() -> str:
    system = os.uname()
    return f"{system.sysname.lower()}_{_GO_ARCHITECTURES.get(system.machine, system.machine)}"


BUILDS = _read_builds()
LOCAL_PLATFORM = _local_platform()


def require(platform: str = LOCAL_PLATFORM) -> str:
    """Return the path of the executable, or say how to install it."""
    if platform not in BUILDS:
        raise AnsibleError(
            f"The module has to run on {platform}, but this installation is only for "
            f"{', '.join(BUILDS) or 'no platform'}. Copy the directory bin/{platform} from the collection in the "
            f"{platform} archive of {COMMAND} {catalog.VERSION} into {_BIN}, or run "
            f"`make install PLATFORMS={platform}` in its source."
        )
    path = os.path.normpath(os.path.join(catalog.ROOT, BUILDS[platform].path))
    if not os.path.isfile(path):
        raise AnsibleError(f"{path} is missing. Install {COMMAND} again, and run `{COMMAND} env`.")
    return path


def stop_if_from_another_build() -> None:
    """`go install` replaces the executable, and leaves the files that its predecessor wrote for Ansible.

    Every other kind of installation replaces both together, and is spared the time that a checksum takes.
    """
    build = BUILDS.get(LOCAL_PLATFORM)
    if build is None or not os.path.isabs(build.path):
        return
    with open(require(), "rb") as file:
        if hashlib.sha256(file.read()).hexdigest() != build.sha256:
            sys.exit(
                f"ERROR: the files in {catalog.ROOT} are from another build than {build.path}, so nothing was run.\n"
                f"Run `{COMMAND} env` to write them anew."
            )
