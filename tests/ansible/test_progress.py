"""Progress and trace lines on their way through Ansible. pkg/ansiblemod tests what they say, and when."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.ansible.rollout import AT_REST, Rollout
from tests.ansible.support import play, wait_for
from tests.harness import BIN

WAITING = "web: 0 of 3 replaced; waiting for i-"
TRACED = "ec2_asg_facts: autoscaling:DescribeAutoScalingGroups time="


@pytest.fixture
def become(tmp_path):
    """Keywords for a `become` that needs no privileges: its sudo only runs the command."""
    sudo = tmp_path / "sudo"
    sudo.write_text('#!/bin/sh\nwhile [ "$1" != /bin/sh ]; do shift; done\nexec "$@"\n')
    sudo.chmod(0o755)
    return {"become": True, "become_exe": str(sudo)}


def pipe_without_a_reader():
    reader, writer = os.pipe()
    os.close(reader)
    return open(writer, "wb")


@pytest.mark.parametrize("with_become", [False, True])
def test_a_rollout_reports_as_it_waits_and_as_it_cleans_up(ansible, strict, proxy, become, with_become):
    rollout = Rollout(strict, proxy)
    output = ansible.cwd / "output.txt"
    with rollout.started(ansible, become if with_become else {}) as process:
        wait_for(lambda: WAITING in output.read_text())
        os.killpg(process.pid, signal.SIGINT)
        process.wait(45)
    assert "web: stopped with 0 of 3 replaced, cleaning up" in output.read_text()
    assert "\x1e" not in output.read_text()


def test_lines_name_the_host_keep_off_standard_output_and_respect_no_log(ansible, aws):
    tasks = [
        {"ec2_asg_facts": {}},
        {"ec2_lc_info": {}, "no_log": True},
        {"ec2_vpc_net_info": {}, "async": 60, "poll": 1, "run_once": True},
    ]
    plays = [
        play(tasks, hosts="all", vars={"ansible_python_interpreter": sys.executable}),
        play([{"ec2_group_facts": {}}], hosts="a", no_log=True),
    ]
    (ansible.cwd / "playbook.yml").write_text(json.dumps(plays))
    command = ["ansible-playbook", "playbook.yml", "-i", "a,b", "-c", "local", "-vvvv"]
    run = subprocess.run(
        command, env=ansible.env, cwd=ansible.cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    traced = sorted(line.partition("time=")[0] for line in run.stderr.splitlines() if "request_id=" in line)
    assert traced == [f"[{host}] {TRACED}".removesuffix("time=") for host in "ab"]
    assert TRACED not in run.stdout
    assert "ec2:DescribeVpcs time=" in run.stdout  # in the result of the async task
    assert "DescribeLaunchConfigurations" not in run.stdout
    assert "DescribeSecurityGroups" not in run.stdout


def test_a_standalone_binary_writes_nothing_to_standard_error(env):
    command = [BIN / "ansible-go-aws", "--module", "ec2_asg_facts", "-"]
    run = subprocess.run(command, input='{"_ansible_verbosity": 4}', env=env, capture_output=True, text=True)
    assert run.stderr == ""
    assert json.loads(run.stdout)["trace"][0].startswith(TRACED)


def test_the_command_outlives_the_reader_of_its_lines(env, strict, proxy):
    rollout = Rollout(strict, proxy)
    strict.client("autoscaling").create_launch_configuration(LaunchConfigurationName="new", ImageId="ami-new")
    options = ["name=web", "launch_config_name=new", "replace_all_instances=true", "replace_batch_size=3"]
    command = [BIN / "ansible-go-aws", "ec2_asg", "--trace", *options]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout.readline().startswith("web: ")
        process.stdout.close()  # as `2>&1 | head -1` does
    (group,) = strict.client("autoscaling").describe_auto_scaling_groups()["AutoScalingGroups"]
    assert {instance["LaunchConfigurationName"] for instance in group["Instances"]} == {"new"}
    assert rollout.state() == AT_REST


CALLER = """
import subprocess, sys
command = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
print(command.stdout.readline(), flush=True)
command.communicate()
"""


def test_the_command_stops_when_a_caller_that_reads_both_streams_dies(env, strict, proxy):
    rollout = Rollout(strict, proxy)
    options = ["name=web", "launch_config_name=stuck", "replace_all_instances=true"]
    command = [sys.executable, "-c", CALLER, BIN / "ansible-go-aws", "ec2_asg", "--trace", *options]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as caller:
        try:
            caller.stdout.readline()
            wait_for(rollout.under_way)
        finally:
            caller.kill()
    wait_for(lambda: rollout.state() == AT_REST)


def test_the_command_stops_when_the_reader_of_both_streams_has_gone_before_any_line(env, strict, proxy):
    rollout = Rollout(strict, proxy)
    options = ["name=web", "launch_config_name=stuck", "replace_all_instances=true"]
    command = [BIN / "ansible-go-aws", "ec2_asg", *options]
    with pipe_without_a_reader() as closed:  # as in `2>&1 | jq MISTYPED`
        subprocess.run(command, env=env, stdout=closed, stderr=closed, timeout=120)
    assert rollout.state() == AT_REST


def test_a_play_goes_on_when_nobody_reads_its_lines(ansible):
    (ansible.cwd / "playbook.yml").write_text(json.dumps([play([{"ec2_asg_facts": {}}] * 2)]))
    command = ["ansible-playbook", "playbook.yml", "-i", "localhost,", "-c", "local", "-vvvv"]
    env = ansible.env | {"PYTHONWARNINGS": "ignore"}
    with pipe_without_a_reader() as closed:
        run = subprocess.run(
            command,
            env=env,
            cwd=ansible.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=closed,
            timeout=120,
        )
    assert run.returncode == 0, run.stdout
    assert b"ok=2" in run.stdout


@pytest.mark.parametrize("with_become", [False, True])
def test_check_mode_says_when_a_change_is_not_carried(ansible, become, with_become):
    task = {"ec2_key": {"name": "shop"}} | (become if with_become else {})
    preview = ansible.play(json.dumps([play([task])]), "--check")
    assert ("Check mode does not carry changes" in preview.output) == with_become
