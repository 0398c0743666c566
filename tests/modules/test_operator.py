"""The command runs a module with no Ansible: what needs a process, a terminal or a signal."""

import json
import os
import pty
import signal
import subprocess
import threading

from tests.harness import BIN

COMMAND = BIN / "ansible-go-aws"
TRUST = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}],
}
ROLE = ["iam_role", "name=web", f"assume_role_policy_document={json.dumps(TRUST)}"]


def run(env, *args, **options):
    return subprocess.run([COMMAND, *args], env=env, capture_output=True, text=True, timeout=60, check=False, **options)


def test_a_pipe_gets_json_and_check_mode_writes_nothing(env, proxy):
    assert json.loads(run(env, *ROLE, "--check").stdout)["changed"]
    assert run(env, *ROLE, "--chek").returncode == 2
    assert proxy.writes == []

    assert json.loads(run(env, *ROLE).stdout)["changed"]
    found = run(env, "amazon.aws.iam_role_info", "-", input='{"name": "web"}')
    assert found.returncode == 0
    assert [role["role_name"] for role in json.loads(found.stdout)["iam_roles"]] == ["web"]


def test_a_terminal_gets_text(env):
    screen, terminal = pty.openpty()
    subprocess.run([COMMAND, "ec2_asg_info"], env=env | {"NO_COLOR": "1"}, stdout=terminal, timeout=60, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"ok: ec2_asg_info\r\n")


def test_ctrl_c_still_gives_a_result(env, proxy):
    called, released = threading.Event(), threading.Event()

    def hold(call):
        called.set()
        released.wait(60)

    proxy.hook = hold
    with subprocess.Popen([COMMAND, *ROLE], env=env, stdout=subprocess.PIPE, text=True) as process:
        assert called.wait(60)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    released.set()
    assert process.returncode == 1
    assert "interrupt" in result["msg"]
    assert proxy.writes == []
