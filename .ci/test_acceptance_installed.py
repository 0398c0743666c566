"""Runs ../shared/acceptance from each kind of installation, after nothing but `eval "$(ansible-go-aws env)"`."""

import os
import subprocess
import sys

import pytest

from tests.compat.packages import INSTALL, built, install
from tests.harness import ROOT
from tests.harness.ansible import VENV

ACCEPTANCE = os.environ.get("ACCEPTANCE", ROOT.parent / "shared/acceptance")


@pytest.fixture(scope="module")
def packages():
    with built() as top:
        yield top


@pytest.mark.parametrize("kind", INSTALL)
def test_acceptance(kind, packages, tmp_path):
    command = install(packages, kind, tmp_path / "prefix")
    path = [VENV / "bin", ROOT / ".venv/bin", command.parent, "/usr/bin", "/bin"]
    env = {"PATH": os.pathsep.join(map(str, path)), "HOME": str(tmp_path), "LANG": "C.UTF-8", "PYTHON": sys.executable}
    script = 'eval "$(ansible-go-aws env || echo exit 1)" && "$0/run"'
    run = subprocess.run(["sh", "-c", script, ACCEPTANCE], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr
