"""`make demo`, started from a shell that is set up for some other account."""

import os
import re
import signal
import socket
import subprocess
import sys

import pytest

from tests.harness import ROOT


@pytest.fixture
def demo(proxy, fakeaws_binary):
    """Yields the running demo and its emulator's port. The caller's AWS settings lead to `proxy`."""
    caller = os.environ | {"AWS_URL": proxy.url, "AWS_ENDPOINT_URL_EC2": proxy.url, "AWS_PROFILE": "production"}
    command = [sys.executable, "-u", "-m", "tools.demo", fakeaws_binary]
    with subprocess.Popen(command, cwd=ROOT, env=caller, stdout=subprocess.PIPE, text=True) as process:
        yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_demo_plays_through_on_its_own_emulator(demo, proxy):
    process, port = demo
    output, _ = process.communicate()
    assert process.returncode == 0, output
    assert "demo.web.2      4 instances of node-1.1" in output
    assert "0 groups, 0 launch configurations and 0 roles" in output
    assert "has 2 healthy servers of template version 2, aiming at 60% CPU" in output
    assert output.count("The group runs 4 of web-2, has 4 healthy targets, and launches web-2.") == 2
    assert "gone back to launching from" in output
    assert proxy.calls == []
    assert not listens(port)


def test_terminated_demo_stops_its_emulator(demo):
    process, port = demo
    assert listens(port)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 130
    assert not listens(port)
