"""Rollouts through the real binary. The Go tests beside the module cover the rest on a fake clock."""

import json
import signal
import subprocess

import pytest

from tests.harness import BIN

ROLLOUT = {"name": "web", "replace_all_instances": True, "replace_batch_size": 2}


@pytest.fixture
def web(modules, strict):
    """Makes a group of three behind a target group, and returns a function that reads it."""
    autoscaling = strict.client("autoscaling")
    for name in ("old", "new", "stuck"):
        autoscaling.create_launch_configuration(LaunchConfigurationName=name, ImageId=f"ami-{name}")
    sizes = {"min_size": 2, "desired_capacity": 3, "max_size": 3}
    balanced = {"health_check_type": "ELB", "target_group_arns": "arn:aws:elasticloadbalancing:::targetgroup/web/1"}
    modules.run("ec2_asg", {"name": "web", "launch_config_name": "old", "vpc_zone_identifier": "a"} | sizes | balanced)

    def read():
        (group,) = autoscaling.describe_auto_scaling_groups()["AutoScalingGroups"]
        instances = {i["InstanceId"]: i["LaunchConfigurationName"] for i in group["Instances"]}
        return (group["MinSize"], group["DesiredCapacity"], group["MaxSize"]), group["Tags"], instances

    return read


def interrupt(env, proxy, sent):
    """Starts a rollout to an image that never boots, and signals it as it raises the capacity."""
    pipe = subprocess.PIPE
    with subprocess.Popen([BIN / "ec2_asg", "-"], env=env, stdin=pipe, stdout=pipe, text=True) as process:
        proxy.hook = lambda call: process.send_signal(sent) if call.params.get("DesiredCapacity") == "5" else None
        output, _ = process.communicate(json.dumps(ROLLOUT | {"launch_config_name": "stuck"}), timeout=120)
    proxy.hook = lambda call: None
    return output


def test_rollout(modules, web):
    _, _, old = web()
    result = modules.run("ec2_asg", ROLLOUT | {"launch_config_name": "new"})
    assert result["replaced_instances"] == sorted(old)
    assert web() == ((2, 3, 3), [], dict.fromkeys(result["instances"], "new"))
    assert result["viable_instances"] == 3


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT])
def test_signal_cleans_up(env, proxy, web, sent):
    before = web()
    result = json.loads(interrupt(env, proxy, sent))
    assert (result["failed"], result["changed"]) == (True, True)
    assert "signal received" in result["msg"]
    assert "back at min 2, desired 3, max 3" in result["msg"]
    assert web() == before


def test_rerun_after_a_kill(modules, env, proxy, web):
    assert interrupt(env, proxy, signal.SIGKILL) == ""
    assert [tag["Key"] for tag in web()[1]] == ["ansiblego:rollout"]
    result = modules.run("ec2_asg", ROLLOUT | {"launch_config_name": "new"})
    assert web() == ((2, 3, 3), [], dict.fromkeys(result["instances"], "new"))
