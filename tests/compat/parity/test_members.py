"""autoscaling_instance, and the look-ups of instances, refreshes and launch sources."""

import pytest

from tests.ansible.support import wait_for
from tests.compat.parity import state
from tests.compat.parity.pair import WE_FAIL
from tests.compat.parity.test_reads import none_for_all
from tests.harness.launch_fields import send_empty_fields
from tests.harness.world import seed

WEB = {"group_name": "web"}

OPTIONS_DIFFER = {"autoscaling_instance": {"instance-standby": ["state.default: 'present' -> null"]}}


def add_web(aws):
    world, scaling = seed(aws), aws.client("autoscaling")
    volumes = [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 20, "VolumeType": "gp3"}}]
    for name in ("web-9", "web-10", "old-web"):
        scaling.create_launch_configuration(
            LaunchConfigurationName=name, ImageId=world.image_id, InstanceType="t3.small", BlockDeviceMappings=volumes
        )
    scaling.create_auto_scaling_group(
        AutoScalingGroupName="web",
        LaunchConfigurationName="web-9",
        VPCZoneIdentifier=world.subnet_ids[0],
        MinSize=0,
        DesiredCapacity=4,
        MaxSize=6,
    )
    return world


def member_ids(aws):
    return sorted(state.groups(aws)["web"]["Instances"])


@pytest.fixture
def ids(pair):
    pair.prepare(add_web)
    return pair.prepare(member_ids)


def test_instances(pair, ids):
    pair.watched = (state.groups,)
    pair.module = "autoscaling_instance"
    first = WEB | {"instance_ids": ids[:1], "decrement_desired_capacity": True}
    pair.run("protect all", WEB | {"protection": True}, changed_protection=True)
    pair.run("protect again", WEB | {"protection": "yes"}, changed=False)
    pair.run("check standby", first | {"state": "standby"}, check=True, changed_pool=True)
    pair.run("standby", first | {"state": "standby"}, changed_pool=True)
    pair.run("attached", first | {"state": "attached"}, changed=False)
    pair.run("end standby", first, changed_pool=True)
    pair.run("detach", first | {"state": "detached"}, auto_scaling_instances=3)
    pair.run("terminate an outsider", first | {"state": "terminated"}, changed=False)
    pair.run("attach", first | {"protection": False}, auto_scaling_instances=4)
    pair.run("terminate", first | {"state": "terminated"}, auto_scaling_instances=3)
    pair.run("purge", first | {"instance_ids": ids[1:3], "purge_instances": True}, auto_scaling_instances=2)
    pair.run("standby outside", first | {"state": "standby"}, fails="")
    pair.run("standby of the second", first | {"instance_ids": ids[1:2], "state": "standby"}, changed_pool=True)
    pair.run("protection alone", WEB | {"protection": False}, changed_pool=False, differs={"instance-standby": ["*"]})
    everything = first | {"instance_ids": [], "purge_instances": True}
    pair.run(
        "purge all",
        everything,
        fails="",
        differs={"instance-purge": [*WE_FAIL, "result.changed: true -> false", "groups.*"]},
    )


def test_instance_list(pair, ids):
    pair.module = "autoscaling_instance_info"
    pair.run("all", {}, auto_scaling_instances=4)
    pair.run("group", WEB, auto_scaling_instances=4)
    pair.run("ids", {"instance_ids": [ids[2], ids[0]]}, check=True, auto_scaling_instances=2)
    empty = {"instance-info-group": ["result.auto_scaling_instances: null -> []"]}
    pair.run("unknown group", {"group_name": "we"}, auto_scaling_instances=0, differs=empty)
    pair.run("no ids", {"instance_ids": []}, differs=none_for_all("auto_scaling_instances"))


def test_finder(pair, ids):
    pair.module = "autoscaling_launch_config_find"
    pair.run("keys that AWS omits", {"name_regex": "old"}, results=1, differs={"finder-keys": ["result.*"]})
    pair.released.hook = send_empty_fields
    pair.run("start of the name", {"name_regex": "web"}, results=2)
    pair.run("last", {"name_regex": "web|old", "sort_order": "descending", "limit": 1}, results=1)
    pair.run("all but one", {"name_regex": ".*", "limit": -1}, results=2)
    pair.run("empty", {"name_regex": ""}, differs=none_for_all("results"))


def test_templates(pair):
    def build(aws):
        ec2, data = aws.client("ec2"), {"ImageId": seed(aws).image_id, "UserData": "IyEvYmluL3No"}
        tags = [{"ResourceType": "launch-template", "Tags": [{"Key": "CostCentre", "Value": "1"}]}]
        ec2.create_launch_template(LaunchTemplateName="db", LaunchTemplateData=data)
        web = ec2.create_launch_template(LaunchTemplateName="web", LaunchTemplateData=data, TagSpecifications=tags)
        ec2.create_launch_template_version(LaunchTemplateName="web", LaunchTemplateData={"InstanceType": "m5.large"})
        return web["LaunchTemplate"]["LaunchTemplateId"]

    web = pair.prepare(build)
    pair.module = "ec2_launch_template_info"
    pair.run("all", {}, launch_templates=2)
    pair.run("id", {"launch_template_ids": web}, launch_templates=1)
    pair.run("name", {"filters": {"launch-template-name": "db"}}, check=True, launch_templates=1)
    pair.run("unknown id", {"launch_template_ids": ["lt-00000000000000000"]}, launch_templates=0)


def test_refreshes(strict_pair):
    def build(aws):
        add_web(aws)
        aws.client("autoscaling").start_instance_refresh(AutoScalingGroupName="web")
        # Two reads of a running refresh would differ.
        wait_for(lambda: state.refreshes(aws)["web"][0]["Status"] == "Successful")

    strict_pair.prepare(build)
    strict_pair.module = "autoscaling_instance_refresh_info"
    strict_pair.run("all", {"name": "web"}, instance_refreshes=1)
    strict_pair.run("one page", WEB | {"max_records": 1}, check=True, instance_refreshes=1)
    strict_pair.run("unknown id", WEB | {"ids": ["none"]}, instance_refreshes=0)
