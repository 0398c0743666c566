"""ec2_asg_facts, as a binary against moto."""

import pytest

from tests.harness.proxy import refuse_launch_configurations


@pytest.fixture
def add_group(aws, world):
    client = aws.client("autoscaling")
    client.create_launch_configuration(LaunchConfigurationName="lc", ImageId=world.image_id, InstanceType="t2.micro")

    def add(name, size=0, tags=None, **more):
        client.create_auto_scaling_group(
            AutoScalingGroupName=name,
            LaunchConfigurationName="lc",
            MinSize=size,
            MaxSize=size,
            VPCZoneIdentifier=world.subnet_ids[0],
            Tags=[{"Key": key, "Value": value} for key, value in (tags or {}).items()],
            **more,
        )

    return add


def names(modules, **args):
    return [group["auto_scaling_group_name"] for group in modules.run("ec2_asg_facts", args)["results"]]


def test_selection(modules, proxy, add_group):
    many = dict.fromkeys("abcd", "x")
    add_group("compute 10", tags=many | {"serial": "10", "spot": "True"})
    add_group("compute 9", tags=many | {"serial": "9"})
    add_group("compute")
    assert names(modules) == names(modules, name="comp", tags={}) == ["compute", "compute 9", "compute 10"]
    assert names(modules, tags=many | {"serial": 9}) == ["compute 9"]
    assert names(modules, tags={"spot": True}) == ["compute 10"]
    assert names(modules, tags={"serial": "*"}) == names(modules, tags={"serial": ""}) == []

    proxy.calls.clear()
    assert names(modules, name=r"^compute\ 9$") == ["compute 9"]
    assert proxy.calls[0].params["AutoScalingGroupNames.member.1"] == "compute 9"

    proxy.hook = lambda call: call.error("ValidationError", "no") if "Filters.member.1.Name" in call.params else None
    assert names(modules, tags={"serial": "9"}) == ["compute 9"]


def test_result(aws, modules, proxy, world, add_group):
    target = aws.client("elbv2").create_target_group(Name="web", Protocol="HTTP", Port=80, VpcId=world.vpc_id)
    add_group("g", 2, {"Team.Name": "a b"}, TargetGroupARNs=[target["TargetGroups"][0]["TargetGroupArn"]])
    aws.client("autoscaling").put_lifecycle_hook(
        AutoScalingGroupName="g", LifecycleHookName="drain", LifecycleTransition="autoscaling:EC2_INSTANCE_TERMINATING"
    )
    [group] = modules.run("ec2_asg_facts")["results"]
    assert proxy.actions == ["DescribeAutoScalingGroups", "DescribeLifecycleHooks"]
    assert (group["launch_config_name"], group["target_group_names"], group["viable_instances"]) == ("lc", ["web"], 2)
    assert [(tag["key"], tag["value"]) for tag in group["tags"]] == [("Team.Name", "a b")]
    assert [instance["health_status"] for instance in group["instances"]] == ["Healthy"] * 2
    assert group["instance_ids"] == [instance["instance_id"] for instance in group["instances"]]
    assert group["lifecycle_hooks"][0]["lifecycle_hook_name"] == "drain"

    proxy.hook = lambda call: call.error("AccessDenied", "no", 403) if call.action == "DescribeLifecycleHooks" else None
    result = modules.run("ec2_asg_facts", {"_ansible_module_name": "ec2_asg_info"})
    assert "lifecycle_hooks" not in result["results"][0]
    assert "DescribeLifecycleHooks" in result["warnings"][0]


def test_a_stand_in_template_has_its_original_name(modules, proxy, world):
    proxy.hook = refuse_launch_configurations
    modules.run("ec2_lc", {"name": "my lc", "image_id": world.image_id, "instance_type": "t2.micro"})
    sizes = {"min_size": 1, "max_size": 1, "vpc_zone_identifier": world.subnet_ids}
    modules.run("ec2_asg", {"name": "g", "launch_config_name": "my lc"} | sizes)
    [group] = modules.run("ec2_asg_facts")["results"]
    assert group["launch_config_name"] == group["instances"][0]["launch_configuration_name"] == "my lc"
    assert "launch_template" not in group
