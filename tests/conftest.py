"""Fixtures for every test. `modules` and `ansible` reach moto through `proxy`; `aws.client(...)` goes around it."""

import os
import subprocess

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness import ROOT  # noqa: E402
from tests.harness.ansible import Ansible, switched, with_ansible  # noqa: E402
from tests.harness.aws import Emulator, emulator, environment, forget_caller_settings, strict_autoscaling  # noqa: E402
from tests.harness.modules import Modules  # noqa: E402
from tests.harness.proxy import serve  # noqa: E402
from tests.harness.world import seed  # noqa: E402

forget_caller_settings()


@pytest.fixture(scope="session")
def moto(tmp_path_factory):
    with emulator(tmp_path_factory.mktemp("moto") / "moto.log") as running:
        yield running


@pytest.fixture
def aws(moto):
    """An empty account."""
    moto.reset()
    return moto


@pytest.fixture
def world(aws):
    """A network, a key pair and an image in that account."""
    return seed(aws)


@pytest.fixture
def proxy(aws):
    """Records this test's AWS calls, and takes a hook to interfere with them."""
    with serve(aws.url) as running:
        yield running


@pytest.fixture(scope="session")
def fakeaws_binary(tmp_path_factory):
    binary = tmp_path_factory.mktemp("fakeaws") / "fakeaws"
    build = ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./tests/fakeaws"]
    subprocess.run(build, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    return binary


@pytest.fixture
def boot_time():
    """How long the strict fake's instances take to boot. Override it in a test file."""
    return "100ms"


@pytest.fixture
def strict(fakeaws_binary, aws, proxy, boot_time):
    """Has our strict fake answer this test's Auto Scaling calls in place of moto. `strict.client(...)` reads it."""
    with strict_autoscaling(fakeaws_binary, aws, boot_time) as url:
        proxy.upstream = url
        yield Emulator(url)


@pytest.fixture
def env(proxy, tmp_path):
    """The whole environment for a child process, with an empty home directory."""
    home = tmp_path / "home"
    home.mkdir()
    return environment(proxy.url, home)


@pytest.fixture
def modules(env):
    return Modules(env)


@pytest.fixture
def ansible(env, tmp_path):
    """The Ansible that TEST_ANSIBLE names, switched to our binaries."""
    # async finds ~ in the password file and async_status in HOME, and here the two differ.
    jobs = {"ANSIBLE_ASYNC_DIR": str(tmp_path / "jobs")}
    return Ansible(switched(with_ansible(env), tmp_path) | jobs, tmp_path)
