"""The tasks of one run share temporary credentials. The Go tests cover what keeps two sets apart."""

import json
import os
import re
import signal

import pytest

from tests.ansible.support import BUILT, play, press_ctrl_c, running, wait_for
from tests.harness.ansible import Ansible

CONFIG = """
[profile keys]
aws_access_key_id = KEYS
aws_secret_access_key = keys-secret
[profile role]
source_profile = keys
role_arn = arn:aws:iam::123456789012:role/deploy
[profile helper]
credential_process = sh helper
"""

# Its key names the stage and the process, and says if the helper can reach the state of the run.
HELPER = """
if env | grep -q ANSIBLEGO_RUN_STATE || ls -l /dev/fd/ | grep -q memfd; then STAGE=LEAKED; fi
printf '{"Version": 1, "AccessKeyId": "%s", "SecretAccessKey": "helper-secret", "Expiration": "2999-01-01T00:00:00Z"}' \
    "${STAGE:-helper}-$$"
"""
LOOK_FOR_THE_STATE = "env | grep ANSIBLEGO_RUN_STATE; ls -l /dev/fd/ | grep memfd; true"
COLLECTIONS_PATH = ["ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_COLLECTIONS_PATHS"]  # the second for Ansible 2.9


def task(profile, **keywords):
    return {"ansiblego.aws.ec2_vpc_subnet_facts": {"profile": profile}, **keywords}


def signers(proxy):
    calls = [call for call in proxy.calls if call.action == "DescribeSubnets"]
    return [re.search(r"Credential=([^/]+)", call.headers["Authorization"])[1] for call in calls]


@pytest.mark.parametrize("switched_on", [True, False])
def test_tasks_share_only_their_own_credentials(ansible, unswitched, proxy, tmp_path, switched_on):
    (tmp_path / "config").write_text(CONFIG)
    (tmp_path / "helper").write_text(HELPER)
    if not switched_on:
        ansible = Ansible(unswitched.env | dict.fromkeys(COLLECTIONS_PATH, str(BUILT.parents[2])), tmp_path)
    each = [task("role"), task("helper"), task("helper", environment={"STAGE": "live"})]
    others = {"name": "others", "shell": f"{LOOK_FOR_THE_STATE}; echo {{{{ lookup('pipe', '{LOOK_FOR_THE_STATE}') }}}}"}
    forks = {"hosts": "all", "connection": "local"}

    run = ansible.play(
        json.dumps([play(each, **forks), play([*each, others])]),
        "--inventory=a,b,c,d",
        env={"AWS_CONFIG_FILE": str(tmp_path / "config")},
    )

    *_, role, helper, live = signers(proxy)
    assert signers(proxy) == [role] * 4 + [helper] * 4 + [live] * 4 + [role, helper, live]
    assert role.startswith("ASIA")
    assert (helper.partition("-")[0], live.partition("-")[0]) == ("helper", "live")
    assert [call.action for call in proxy.calls].count("AssumeRole") == 1
    assert run.result("others")["stdout"] == ""


def test_a_helper_that_prompts_does_not_hold_up_ctrl_c(ansible, tmp_path):
    (tmp_path / "config").write_text(CONFIG)
    (tmp_path / "helper").write_text("trap '' INT TERM HUP; echo $$ >>asking; exec sleep 300")
    ansible.env["AWS_CONFIG_FILE"] = str(tmp_path / "config")
    asking = tmp_path / "asking"
    try:
        with running(ansible, [play([task("helper")], hosts="all", connection="local")], "--inventory=a,b") as process:
            wait_for(lambda: asking.exists() and asking.read_text())
            press_ctrl_c(process)
    finally:
        for pid in asking.read_text().split():
            os.kill(int(pid), signal.SIGKILL)
