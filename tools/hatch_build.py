"""Hatchling's build hook: it compiles the executable, and puts it and the collection in the wheel.

ANSIBLEGO_PLATFORM, as GOOS_GOARCH, asks for another system's wheel.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The executable is static, so one wheel serves every C library. Go needs macOS 12.
_WHEEL_TAGS = {
    "linux_amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux_arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin_amd64": "macosx_12_0_x86_64",
    "darwin_arm64": "macosx_12_0_arm64",
}
# The Makefile's flags, so that every package holds the same bytes.
_BUILD = ("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid= -funcalign=16")


def _listing(directory: Path) -> dict[str, str]:
    """Map each file to its place in the wheel. With bypass-selection, hatchling would skip a whole directory."""
    return {str(path): str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


class GoBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise SystemExit("Building ansible-go-aws needs Go 1.26 or later on PATH. A built wheel needs none.")
        native = "_".join(self._go("env", "GOHOSTOS", "GOHOSTARCH").split())
        platform = os.environ.get("ANSIBLEGO_PLATFORM", native)
        system, _, architecture = platform.partition("_")

        self._work = tempfile.TemporaryDirectory()
        executable = os.path.join(self._work.name, "executable")
        files = os.path.join(self._work.name, "files")
        self._go(*_BUILD, "-o", executable, "./cmd/ansible-go-aws", GOOS=system, GOARCH=architecture)
        tool = ("run", "-trimpath", "./tools/mkcollection")
        self._go(*tool, "-platform", f"{platform}={executable}", "wheel-files", files)

        build_data["tag"] = f"py3-none-{_WHEEL_TAGS.get(platform, platform)}"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = _listing(Path(files, "scripts"))
        build_data["shared_data"] = _listing(Path(files, "data"))

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._work.cleanup()

    def _go(self, *arguments: str, **variables: str) -> str:
        environment = {**os.environ, "CGO_ENABLED": "0", **variables}
        return subprocess.check_output(["go", *arguments], cwd=self.root, env=environment, text=True)
