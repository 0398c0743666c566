"""ec2_lc and ec2_lc_facts on the wire, with both kinds of launch configuration. Their rules are tested in Go."""

import base64
import json

import pytest

from tests.harness.proxy import refuse_launch_configurations

NAME = "acme compute 1"
TEMPLATE = "ec2_lc.v1.acme(20)compute(20)1.3a955c3a15fc933cf781e3ea"
SECRET = "#!/bin/sh\njoin --token s3cr3t-bootstrap\n"
ABSENT = {"name": NAME, "state": "absent"}
KINDS = ["launch_configuration", "launch_template"]


@pytest.fixture
def args(aws):
    image = aws.client("ec2").register_image(Name="node")["ImageId"]
    return {"name": NAME, "image_id": image, "instance_type": "m5.large", "user_data": SECRET}


@pytest.fixture(params=KINDS)
def kind(request, proxy):
    """An account that allows launch configurations, and one that does not."""
    if request.param == "launch_template":
        proxy.hook = refuse_launch_configurations
    return request.param


def templates(aws):
    return aws.client("ec2").describe_launch_templates()["LaunchTemplates"]


def template_data(aws):
    (version,) = aws.client("ec2").describe_launch_template_versions(LaunchTemplateName=TEMPLATE)[
        "LaunchTemplateVersions"
    ]
    return version["LaunchTemplateData"]


def configurations(aws):
    return aws.client("autoscaling").describe_launch_configurations()["LaunchConfigurations"]


def assert_no_secret(*results):
    text = json.dumps(results)
    assert "s3cr3t" not in text
    assert base64.b64encode(SECRET.encode()).decode()[:24] not in text


def test_lifecycle(modules, aws, proxy, world, args, kind):
    args |= {
        "security_groups": ["nodes", world.security_group_ids["web"]],
        "vpc_id": world.vpc_id,
        "key_name": world.key_name,
        "instance_profile_name": "nodes",
        "assign_public_ip": "yes",
        "spot_price": "0.25",
        "metadata_options": {"http_tokens": "required", "http_put_response_hop_limit": "2"},
        "volumes": [{"device_name": "/dev/sda1", "volume_size": "40", "device_type": "gp2"}],
    }
    predicted = modules.run("ec2_lc", args, check=True, diff=True)
    assert (predicted["changed"], proxy.writes) == (True, [])
    assert predicted["arn"] == "made-in-check-mode:launch-configuration/acme compute 1"

    created = modules.run("ec2_lc", args, diff=True)
    assert (created["changed"], created["kind"], created["name"]) == (True, kind, NAME)
    assert created["diff"] == predicted["diff"]
    assert len(created.get("warnings", [])) == len(templates(aws)) == 1 - len(configurations(aws))
    assert sorted(created["security_groups"]) == sorted(world.security_group_ids.values())
    assert created["arn"].startswith("arn:aws:")
    assert created["created_time"][10] == " "
    stored = created["result"]
    assert stored["instance_monitoring"] is False
    assert stored["metadata_options"]["http_tokens"] == "required"
    assert stored["block_device_mappings"][0]["ebs"].items() >= {"snapshot_id": None, "volume_type": "gp2"}.items()

    proxy.calls.clear()
    again = modules.run("ec2_lc", args)
    assert (again["changed"], again["drift"], again.get("warnings"), again["result"]) == (False, [], None, stored)
    drifted = modules.run("ec2_lc", args | {"instance_type": "m5.xlarge", "user_data": "other", "volumes": []})
    assert (drifted["changed"], drifted["instance_type"]) == (False, "m5.large")
    assert drifted["drift"] == ["instance_type", "user_data", "volumes"]
    assert "instance_type, user_data, volumes" in drifted["warnings"][0]

    (listed,) = modules.run("ec2_lc_facts")["launch_configurations"]
    assert listed["launch_configuration_name"] == NAME
    assert listed["instance_monitoring"] == {"enabled": False}
    assert base64.b64decode(listed["user_data"]).decode() == SECRET

    assert modules.run("ec2_lc", ABSENT, check=True)["changed"]
    assert proxy.writes == []
    deleted = modules.run("ec2_lc", ABSENT, diff=True)
    assert (deleted["changed"], deleted["diff"]["after"], templates(aws), configurations(aws)) == (True, {}, [], [])
    assert not modules.run("ec2_lc", ABSENT)["changed"]
    assert_no_secret(predicted, created, again, drifted, deleted)


def test_the_template_launches_what_the_configuration_would(modules, aws, args):
    args |= {
        "kind": "launch_template",
        "security_groups": "sg-1, sg-2",
        "assign_public_ip": False,
        "instance_profile_name": "arn:aws:iam::123456789012:instance-profile/nodes",
        "spot_price": 0.05,
        "placement_tenancy": "dedicated",
        "ramdisk_id": "ari-1",
        "metadata_options": {"http_tokens": "required"},
        "volumes": [
            {"device_name": "/dev/sda1", "volume_size": 40},
            {"device_name": "/dev/sdb", "ephemeral": "ephemeral0"},
            {"device_name": "/dev/sdc", "no_device": True},
            {"device_name": "/dev/sdd", "volume_size": 0},
        ],
    }
    assert "warnings" not in modules.run("ec2_lc", args)
    assert templates(aws)[0]["Tags"] == [{"Key": "ansiblego:launch-configuration", "Value": NAME}]
    assert template_data(aws) == {
        "ImageId": args["image_id"],
        "InstanceType": "m5.large",
        "RamDiskId": "ari-1",
        "UserData": base64.b64encode(SECRET.encode()).decode(),
        "EbsOptimized": False,
        "Monitoring": {"Enabled": False},
        "IamInstanceProfile": {"Arn": args["instance_profile_name"]},
        "Placement": {"Tenancy": "dedicated"},
        "MetadataOptions": {"HttpTokens": "required"},
        "InstanceMarketOptions": {
            "MarketType": "spot",
            "SpotOptions": {"MaxPrice": "0.05", "SpotInstanceType": "one-time"},
        },
        "NetworkInterfaces": [
            {
                "DeviceIndex": 0,
                "AssociatePublicIpAddress": False,
                "DeleteOnTermination": True,
                "Groups": ["sg-1", "sg-2"],
            }
        ],
        "BlockDeviceMappings": [
            {"DeviceName": "/dev/sda1", "Ebs": {"VolumeSize": 40, "DeleteOnTermination": True}},
            {"DeviceName": "/dev/sdb", "VirtualName": "ephemeral0"},
            {"DeviceName": "/dev/sdc", "NoDevice": ""},
        ],
    }
    assert modules.run("ec2_lc", args)["drift"] == []


def test_a_template_takes_its_settings_from_an_instance(modules, aws, world):
    group = world.security_group_ids["web"]
    (instance,) = aws.client("ec2").run_instances(
        ImageId=world.image_id,
        InstanceType="m5.large",
        KeyName=world.key_name,
        SubnetId=world.subnet_ids[0],
        SecurityGroupIds=[group],
        UserData=SECRET,
        MinCount=1,
        MaxCount=1,
    )["Instances"]
    args = {"name": NAME, "kind": "launch_template", "instance_id": instance["InstanceId"], "instance_type": "c5.large"}
    assert_no_secret(modules.run("ec2_lc", args, diff=True))
    data = template_data(aws)
    assert (data["ImageId"], data["InstanceType"], data["KeyName"]) == (world.image_id, "c5.large", world.key_name)
    assert (data["SecurityGroupIds"], base64.b64decode(data["UserData"]).decode()) == ([group], SECRET)
    assert modules.run("ec2_lc", args)["drift"] == []


def test_an_older_account_migrates_by_the_environment(modules, aws, args):
    assert modules.run("ec2_lc", args, env={"ANSIBLEGO_LC_KIND": ""})["kind"] == "launch_configuration"
    assert "ANSIBLEGO_LC_KIND" in modules.fail("ec2_lc", args, env={"ANSIBLEGO_LC_KIND": "template"})["msg"]
    forced = {"ANSIBLEGO_LC_KIND": "launch_template"}
    migrated = modules.run("ec2_lc", args, env=forced, diff=True)
    assert [migrated["diff"][side]["kind"] for side in ("before", "after")] == KINDS
    assert not modules.run("ec2_lc", args, env=forced)["changed"]
    assert modules.run("ec2_lc", args)["kind"] == "launch_template"
    assert modules.run("ec2_lc", args | {"kind": "launch_configuration"}, env=forced)["drift"] == ["kind"]
    (listed,) = modules.run("ec2_lc_facts", {"name": NAME})["launch_configurations"]
    assert listed["launch_template"]["launch_template_name"] == TEMPLATE
    modules.run("ec2_lc", ABSENT)
    assert (templates(aws), configurations(aws)) == ([], [])
