"""The real binaries behind a proxy that misbehaves as AWS can: the faults that need a socket or a process."""

import base64
import json
import resource
import subprocess
import threading

import pytest

from tests.harness import BIN
from tests.harness.faults import Faults, throttle
from tests.harness.proxy import REQUEST_ID, Reply, refuse_launch_configurations

TRUST = {"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}
POLICY = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "ec2:DescribeTags", "Resource": "*"}]}
INLINE = {"iam_type": "role", "iam_name": "thing", "policy_name": "p"}
ABSENT = {"name": "thing", "state": "absent"}

# A task for each form of AWS's errors. tests/cases denies each call of every module, in process.
DENIED_TASKS = {"ec2_asg": ABSENT, "ec2_launch_template": ABSENT, "iam_role_facts": {"name": "thing"}}


def lifecycle(modules, strict, world):
    """Runs every kind of write, and returns what each task reported and left behind."""
    source = {"image_id": world.image_id, "instance_type": "t3.small"}
    config = source | {"security_groups": "nodes", "vpc_id": world.vpc_id, "instance_profile_name": "thing"}
    group = {"name": "thing", "min_size": 1, "max_size": 3, "vpc_zone_identifier": world.subnet_ids}
    history = []
    for name, args in [
        ("iam_role", {"name": "thing", "assume_role_policy_document": TRUST, "tags": {"a": "b"}}),
        ("iam_policy", INLINE | {"policy_json": POLICY}),
        ("ec2_lc", config | {"name": "first"}),
        ("ec2_lc", config | {"name": "second"}),
        ("ec2_asg", group | {"launch_config_name": "first", "desired_capacity": 2, "load_balancers": "front"}),
        ("ec2_asg", group | {"launch_config_name": "second", "replace_all_instances": True, "load_balancers": []}),
        ("ec2_launch_template", source | {"name": "thing"}),
        ("ec2_launch_template", source | {"name": "thing", "instance_type": "t3.large"}),
        ("ec2_asg", {"name": "thing", "launch_template": {"launch_template_name": "thing"}}),
        ("ec2_asg_instance_refresh", {"name": "thing", "state": "started", "wait": True}),
        ("ec2_asg", ABSENT),
        ("ec2_launch_template", ABSENT),
        ("ec2_lc", ABSENT | {"name": "first"}),
        ("ec2_lc", ABSENT | {"name": "second"}),
        ("iam_policy", INLINE | {"state": "absent"}),
        ("iam_role", ABSENT | {"delete_instance_profile": True}),
    ]:
        history.append((name, modules.run(name, args)["changed"], state(strict)))
    return history


def state(aws):
    autoscaling, iam = aws.client("autoscaling"), aws.client("iam")
    activities = autoscaling.describe_scaling_activities(AutoScalingGroupName="thing").get("Activities", [])
    return {
        "groups": [
            (g["MinSize"], g["DesiredCapacity"], g["MaxSize"], g["Tags"], g["LoadBalancerNames"])
            for g in autoscaling.describe_auto_scaling_groups().get("AutoScalingGroups", [])
        ],
        "launches and terminations": sorted(activity["Description"].split()[0] for activity in activities),
        "configurations": len(autoscaling.describe_launch_configurations().get("LaunchConfigurations", [])),
        "versions": [
            t["LatestVersionNumber"] for t in aws.client("ec2").describe_launch_templates()["LaunchTemplates"]
        ],
        "policies": [iam.list_role_policies(RoleName=r["RoleName"])["PolicyNames"] for r in iam.list_roles()["Roles"]],
        "profiles": [len(profile["Roles"]) for profile in iam.list_instance_profiles()["InstanceProfiles"]],
    }


@pytest.mark.parametrize(("seed", "account"), [(1, lambda call: None), (2, refuse_launch_configurations)])
def test_lifecycle_is_the_same_with_30_percent_of_calls_failing(modules, proxy, strict, world, seed, account):
    proxy.hook = account
    clean = lifecycle(modules, strict, world)
    faults = Faults(seed)
    proxy.hook = lambda call: account(call) or faults(call)
    assert lifecycle(modules, strict, world) == clean
    assert faults.dealt.total() > 20
    assert all(changed for _, changed, _ in clean)
    assert not any(clean[-1][2].values())


@pytest.mark.parametrize("name", DENIED_TASKS)
def test_denied_fails_with_details_and_without_secrets(modules, proxy, name):
    keys = {"access_key": "AKIAEXAMPLEKEYID", "secret_key": "the/secret+key", "session_token": "the-session-token"}
    # AWS quotes a request's headers when it objects to the signature.
    proxy.hook = lambda call: call.error("AccessDenied", f"Not authorized: {call.headers}", 403)
    result = modules.fail(name, DENIED_TASKS[name] | keys)
    assert (result["changed"], result["error"]["code"]) == (False, "AccessDenied")
    metadata = result["response_metadata"]
    assert (metadata["request_id"], metadata["http_status_code"]) == (REQUEST_ID, 403)
    assert any(f"needs the IAM permission {call.service}:{call.action}" in result["msg"] for call in proxy.calls)
    assert "thing" in result["msg"]
    output = json.dumps(result)
    assert not [key for key in keys.values() if key in output or base64.b64encode(key.encode()).decode() in output]

    proxy.hook = lambda call: Reply(200, b"<html><body>Please log in</body></html>")
    assert "not one of AWS's" in modules.fail(name, DENIED_TASKS[name])["msg"]


@pytest.mark.parametrize(
    ("settings", "variables", "attempts"),
    [
        ({}, {"AWS_MAX_ATTEMPTS": "2"}, 2),
        ({"retries": {"max_attempts": 2, "mode": "legacy"}}, {"AWS_MAX_ATTEMPTS": "9"}, 3),
        ({"retries": {"max_attempts": 5, "total_max_attempts": "1", "mode": "adaptive"}}, {}, 1),
    ],
)
def test_retry_limits(modules, proxy, settings, variables, attempts):
    proxy.hook = throttle
    result = modules.fail("ec2_group_facts", {"aws_config": settings}, env=variables)
    assert len(proxy.calls) == result["response_metadata"]["retry_attempts"] + 1 == attempts


def test_server_that_never_answers(modules, proxy):
    over = threading.Event()
    proxy.hook = lambda call: over.wait() and None
    try:
        result = modules.fail("ec2_group_facts", {"aws_config": {"read_timeout": 0.2}})
    finally:
        over.set()
    assert "after 3 attempts" in result["msg"]
    assert "read_timeout" in result["msg"]


@pytest.mark.parametrize(
    ("piece", "millions", "message"),
    [
        ("[", 10, "nested more than 100 levels"),
        ("0,", 30, "more than 5000000 values"),
        (" ", 100, "larger than 64 MiB"),
    ],
)
def test_oversized_arguments_are_refused_under_a_memory_cap(env, piece, millions, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))

    command, text = [BIN / "ec2_group_facts", "-"], '{"filters": [' + piece * millions * 1_000_000
    process = subprocess.run(command, input=text, env=env, capture_output=True, text=True, preexec_fn=cap)
    assert message in json.loads(process.stdout)["msg"]
