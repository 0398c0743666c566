"""moto on loopback, and an environment from which nothing else can be reached."""

import os
import subprocess
import sys
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from tests.harness import ROOT

REGION = "us-east-1"
ACCOUNT = "123456789012"


def forget_caller_settings() -> None:
    """Removes the caller's AWS and Ansible settings from this process, and so from all that it starts."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "EC2_", "BOTO_", "MOTO_", "ANSIBLE_", "ANSIBLEGO_")):
            del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="testing-key-id",
        AWS_SECRET_ACCESS_KEY="testing-secret-key",
        AWS_REGION=REGION,
        AWS_DEFAULT_REGION=REGION,
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        BOTO_CONFIG=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
    )


def environment(endpoint: str, home: Path) -> dict[str, str]:
    """Returns the whole environment for a process whose AWS is at endpoint. Call forget_caller_settings first."""
    env = {name: value for name, value in os.environ.items() if name.startswith(("AWS_", "BOTO_"))}
    env.update(PATH=os.environ["PATH"], HOME=str(home), LC_ALL="C.UTF-8", AWS_ENDPOINT_URL=endpoint)
    # A client that ignored the endpoint would still be sent to loopback.
    env.update(http_proxy=endpoint, https_proxy=endpoint, no_proxy="127.0.0.1,localhost")
    return env


@cache
def client(service: str, endpoint: str, region: str = REGION) -> Any:
    """Returns a boto3 client that fails at once, since moto answers many mistakes with a retryable 500."""
    config = Config(proxies={}, retries={"total_max_attempts": 1})
    return boto3.client(service, endpoint_url=endpoint, region_name=region, config=config)


class Emulator:
    """A running moto."""

    def __init__(self, url: str) -> None:
        self.url = url

    def client(self, service: str, region: str = REGION) -> Any:
        return client(service, self.url, region)

    def reset(self) -> None:
        self.control("reset", data=b"")

    def seed_ids(self, seed: object) -> None:
        """Makes the random ids that moto draws from now on depend only on the seed."""
        self.control(f"seed?a={zlib.crc32(repr(seed).encode())}")

    def control(self, path: str, data: bytes | None = None) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(f"{self.url}/moto-api/{path}", data=data, timeout=60).close()


@contextmanager
def emulator(log: Path) -> Iterator[Emulator]:
    """Runs moto on a free loopback port. It ends with its input, so it never outlives this process."""
    command = [sys.executable, "-m", "tests.harness.moto_server"]
    pipe = subprocess.PIPE
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=errors, text=True) as process,
    ):
        assert process.stdout is not None
        url = process.stdout.readline().strip()
        if not url:
            raise RuntimeError(f"moto did not start:\n{log.read_text()}")
        yield Emulator(url)


@contextmanager
def strict_autoscaling(binary: Path, moto: Emulator, boot: str = "100ms", every_fake: bool = False) -> Iterator[str]:
    """Runs tests/fakeaws, which answers Auto Scaling calls and passes the others to moto, and yields its URL.

    With `every_fake`, it also has scaling rules and real balancers. Without, any name is that of a balancer that works.
    """
    command: list[str | Path] = [binary, "-moto", moto.url, "-boot", boot, f"-all={every_fake}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            url = process.stdout.readline().strip()
            assert url, f"{binary} did not start"
            yield url
        finally:
            process.terminate()
