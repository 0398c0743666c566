"""Builds every kind of package for this machine, and installs each as docs/install.md says."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.harness import ROOT

# Each runs in the directory of `built`, installs under "$1", and leaves the command in "$1/bin".
INSTALL = {
    "pip in a venv": """
        "$PYTHON" -m venv --without-pip "$1"
        "$PYTHON" -m pip --python "$1/bin/python" install --no-index dist/*.whl
    """,
    "pip --user": """
        "$PYTHON" -m venv --without-pip --system-site-packages "$1.python"
        PYTHONUSERBASE=$1 "$PYTHON" -m pip --python "$1.python/bin/python" install --user --no-index dist/*.whl
    """,
    "pipx": "PIPX_HOME=$1/pipx PIPX_BIN_DIR=$1/bin PIPX_MAN_DIR=$1/man installers/bin/pipx install dist/*.whl",
    "uv tool": """
        UV_TOOL_DIR=$1/tools UV_TOOL_BIN_DIR=$1/bin \
            installers/bin/uv tool install --no-cache --offline --python "$PYTHON" dist/*.whl
    """,
    "pip from git": """
        "$PYTHON" -m venv --without-pip "$1"
        "$PYTHON" -m pip --python "$1/bin/python" install --no-cache-dir "git+file://$PWD/source"
    """,
    "go install": "GOBIN=$1/bin CGO_ENABLED=0 go -C source install -trimpath -ldflags=-s ./cmd/ansible-go-aws",
    "archive": 'mkdir "$1" && tar -xzf dist/ansible-go-aws_*.tar.gz -C "$1" --strip-components=1',
    "make install": 'umask 077 && make -C source install PREFIX="$1"',
}


def shell(script, *args, cwd=ROOT):
    """Runs in the caller's own environment, where Go finds its caches, but not as part of the caller's make."""
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL", "DESTDIR")}
    env["PYTHON"] = sys.executable
    done = subprocess.run(["sh", "-ec", script, "sh", *args], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def native_platform():
    return shell('echo "$(go env GOHOSTOS)_$(go env GOHOSTARCH)"')


@contextmanager
def built():
    """Yields a directory with source/, a repository of the working files, and dist/, its packages.

    It is not under pytest's directory, which other users cannot enter.
    """
    with tempfile.TemporaryDirectory(prefix="packages-") as name:
        top = Path(name).resolve()
        top.chmod(0o755)
        for file in shell("git ls-files -z --cached --others --exclude-standard").split("\0"):
            if (ROOT / file).is_file():
                (top / "source" / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / file, top / "source" / file)
        script = """
            git -C source init -q
            git -C source add .
            git -C source -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm source
            make -C source dist PLATFORMS="$1" DIST="$PWD/dist"
            source/scripts/venv installers "$PYTHON" source/requirements/installers.txt
        """
        shell(script, native_platform(), cwd=top)
        yield top


def install(top, kind, prefix):
    """Installs one kind of package, and returns the command's path."""
    shell(INSTALL[kind], prefix, cwd=top)
    return prefix / "bin/ansible-go-aws"
