"""An SSH server on loopback, to stand for a remote host."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def aws_settings(env: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name.startswith(("AWS_", "BOTO_", "http", "no_proxy"))}


class Host:
    """An sshd on loopback. Programs put in `path` come first on the PATH of its sessions."""

    def __init__(self, directory: Path, env: dict[str, str]) -> None:
        self.directory = directory
        self.path = directory / "path"
        self.tmp = directory / "tmp"
        self.store = self.tmp / f"ansible-go-aws-{os.getuid()}"
        self.path.mkdir()
        self.tmp.mkdir()
        self.tmp.chmod(0o1777)
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (directory / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {(directory / 'host_key.pub').read_text()}")
        fence = " ".join(f"{name}={value}" for name, value in aws_settings(env).items() if "ACCESS_KEY" not in name)
        # With another home, sessions do not run the user's own start-up files.
        (directory / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {directory}/host_key\nPidFile none\n"
            f"AuthorizedKeysFile {directory}/user_key.pub\nStrictModes no\nPasswordAuthentication no\n"
            f"SetEnv PATH={self.path}:/usr/bin:/bin HOME={directory} {fence}\nSubsystem sftp internal-sftp\n"
        )

    @property
    def variables(self) -> dict[str, str | int]:
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": getpass.getuser(),
            "ansible_ssh_private_key_file": str(self.directory / "user_key"),
            "ansible_ssh_common_args": f"-F /dev/null -o UserKnownHostsFile={self.directory}/known_hosts",
            "ansible_python_interpreter": "/usr/bin/python3",
        }

    def pretend_to_be(self, system: str) -> None:
        (self.path / "uname").write_text(f"#!/bin/sh\necho {system}\n")
        (self.path / "uname").chmod(0o755)


@contextmanager
def ssh_host(env: dict[str, str]) -> Iterator[Host]:
    """Runs the server. Connections that are kept open under `directory / "control"` end with it."""
    # Not under pytest's directory, which other users cannot enter and whose name is too long for a socket.
    directory = Path(tempfile.mkdtemp(prefix="sshd-"))
    directory.chmod(0o755)
    host = Host(directory, env)
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    log = directory / "sshd.log"
    log.touch()
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", directory / "sshd_config", "-E", log]) as sshd:
        try:
            while "listening" not in log.read_text():
                assert sshd.poll() is None, f"sshd did not start:\n{log.read_text()}"
                time.sleep(0.05)
            yield host
        finally:
            for master in directory.glob("control/*"):
                subprocess.run(["ssh", "-F", "/dev/null", "-S", master, "-O", "exit", "host"], capture_output=True)
            sshd.terminate()
    shutil.rmtree(directory, ignore_errors=True)
