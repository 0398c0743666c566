"""The ec2_launch_template binary on the wire. Its rules are tested in Go, against a stricter fake than moto."""

import base64
import json

USER_DATA = base64.b64encode(b"join --token s3cr3t-bootstrap").decode()

SETTINGS = {
    "image_id": "ami-0123456789abcdef0",
    "instance_type": "m5.large",
    "key_name": "operator",
    "kernel_id": "aki-1",
    "ram_disk_id": "ari-1",
    "disable_api_termination": False,
    "ebs_optimized": True,
    "instance_initiated_shutdown_behavior": "terminate",
    "block_device_mappings": [
        {"device_name": "/dev/sda1", "ebs": {"volume_size": 40, "encrypted": True, "kms_key_id": "key"}},
        {"device_name": "/dev/sdb", "no_device": ""},
    ],
    "network_interfaces": [{"device_index": 0, "groups": ["sg-2"], "associate_public_ip_address": False}],
    "cpu_options": {"core_count": 1, "threads_per_core": 2},
    "credit_specification": {"cpu_credits": "standard"},
    "instance_market_options": {"market_type": "spot", "spot_options": {"max_price": "0.5"}},
    "monitoring": {"enabled": True},
    "placement": {"tenancy": "dedicated", "group_name": "near"},
}


def test_lifecycle(modules, aws, proxy):
    profile = aws.client("iam").create_instance_profile(InstanceProfileName="nodes")["InstanceProfile"]["Arn"]
    args = {"name": "web", "user_data": USER_DATA, "iam_instance_profile": "nodes", "tags": {"Team": "a"}, **SETTINGS}
    predicted = modules.run("ec2_launch_template", args, check=True, diff=True)
    assert (predicted["changed"], predicted["latest_version"], proxy.writes) == (True, 1, [])

    created = modules.run("ec2_launch_template", args, diff=True)
    assert (created["diff"], created["template"]["tags"]) == (predicted["diff"], {"Team": "a"})
    assert created["latest_template"]["launch_template_data"] == SETTINGS | {
        "iam_instance_profile": {"arn": profile},
        "user_data": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER",
    }
    proxy.calls.clear()
    assert not modules.run("ec2_launch_template", args)["changed"]
    assert sorted(proxy.actions) == ["DescribeLaunchTemplateVersions", "DescribeLaunchTemplates"]

    by_id = {"id": created["template"]["launch_template_id"], "instance_type": "c5.large"}
    updated = modules.run("ec2_launch_template", by_id, diff=True)
    assert (updated["default_version"], len(updated["versions"])) == (2, 2)
    stored = aws.client("ec2").describe_launch_template_versions(LaunchTemplateName="web", Versions=["2"])
    assert stored["LaunchTemplateVersions"][0]["LaunchTemplateData"]["UserData"] == USER_DATA

    absent = {"name": "web", "state": "absent"}
    deleted = modules.run("ec2_launch_template", absent, diff=True)
    assert deleted["deleted_template"]["launch_template_id"] == by_id["id"]
    assert not modules.run("ec2_launch_template", absent)["changed"]
    assert USER_DATA not in json.dumps([predicted, created, updated, deleted])


def test_a_retried_version_repeats_its_token(modules, proxy):
    def fail_once(call):
        if call.action == "CreateLaunchTemplateVersion" and proxy.actions.count(call.action) == 1:
            return call.error("InternalError", "Try again.", 500)
        return None

    proxy.hook = fail_once
    for key in ("one", "two"):
        modules.run("ec2_launch_template", {"name": "web", "key_name": key})
    first, second = [call.params["ClientToken"] for call in proxy.calls if call.action == "CreateLaunchTemplateVersion"]
    assert first == second
