"""The conditions under which work is timed, and the loopback AWS that provides them."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.bench.network import listening, relay
from tests.bench.replay import ROLE, Playback, Replay, Tape
from tests.bench.trust import make_trust
from tests.harness.aws import REGION, environment

NEAR = "TLS on loopback"
FAR = "TLS 30 ms away, with a role"
SLOW = "TLS, 50 ms a call"
IN_A_PLAYBOOK = "as a task, TLS on loopback"
ON_MOTO = "HTTP, on moto"
NO_AWS = "no AWS"
MAIN = (NEAR, FAR)

ROUND_TRIP = 0.03
CALL_DELAY = 0.05

# Each of AWS's hosts gets a port, so that connections are shared only where they would be at AWS.
HOSTS = {
    "autoscaling": ["AUTO_SCALING"],
    "ec2": ["EC2"],
    "elasticloadbalancing": ["ELASTIC_LOAD_BALANCING", "ELASTIC_LOAD_BALANCING_V2"],
    "iam": ["IAM"],
    "monitoring": ["CLOUDWATCH"],
    "sts": ["STS"],
}

PROFILES = f"""
[profile operator]
aws_access_key_id = testing-key-id
aws_secret_access_key = testing-secret-key

[profile deploy]
role_arn = {ROLE}
source_profile = operator
region = {REGION}
"""


@dataclass
class ReplayedAWS:
    replay: Replay
    environments: dict[str, dict[str, str]]
    """By condition, the whole environment of a process."""

    def play(self, tape: Tape, condition: str) -> Playback:
        delay = CALL_DELAY if condition == SLOW else 0
        key_id = "assumed-key-id" if condition == FAR else os.environ["AWS_ACCESS_KEY_ID"]
        self.replay.playback = Playback(tape, delay, key_id)
        return self.replay.playback


def endpoint_variables(host: str, port: int) -> dict[str, str]:
    return {f"AWS_ENDPOINT_URL_{service}": f"https://127.0.0.1:{port}" for service in HOSTS[host]}


@contextmanager
def replayed_aws(home: Path) -> Iterator[ReplayedAWS]:
    tls, trust = make_trust(home / "trust")
    replay = Replay(tls)

    def refuse(connection: socket.socket) -> None:
        replay.playback.faults.append(f"a call passed over its endpoint: {connection.recv(100)!r}")

    with ExitStack() as stack:
        # This port stays the proxy, which keeps a call to any other host on loopback.
        near = environment(f"http://127.0.0.1:{stack.enter_context(listening(refuse))}", home) | trust
        del near["AWS_ENDPOINT_URL"]

        (home / "profiles").write_text(PROFILES)
        far = near | {"AWS_CONFIG_FILE": str(home / "profiles"), "AWS_PROFILE": "deploy"}
        del far["AWS_ACCESS_KEY_ID"], far["AWS_SECRET_ACCESS_KEY"]

        for host in HOSTS:
            port = stack.enter_context(listening(partial(replay.serve, host)))
            near |= endpoint_variables(host, port)
            far |= endpoint_variables(host, stack.enter_context(listening(partial(relay, port, ROUND_TRIP))))
        yield ReplayedAWS(replay, {NEAR: near, SLOW: near, FAR: far})
