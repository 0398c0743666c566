from tests.harness.cluster import PLAYBOOKS
from tests.harness.world import add_image


def test_template_to_group_to_refresh(ansible, aws, strict, world):
    def roll_out(image):
        variables = {
            "region": "us-east-1",
            "group_name": "web",
            "image_id": image,
            "subnet_ids": ",".join(world.subnet_ids),
            "security_group_ids": world.security_group_ids["web"],
            "warmup_seconds": 0,
        }
        return ansible.playbook(PLAYBOOKS / "examples/instance_refresh.yml", variables=variables)

    def versions():
        (group,) = strict.client("autoscaling").describe_auto_scaling_groups()["AutoScalingGroups"]
        return [i["LaunchTemplate"]["Version"] for i in group["Instances"] if i["LifecycleState"] == "InService"]

    assert len(roll_out(world.image_id).changed) == 2
    assert versions() == ["1", "1"]

    image = add_image(aws, "node-1.1")
    assert roll_out(image).tasks[-1].result["instance_refreshes"]["status"] == "Successful"
    assert versions() == ["2", "2"]
    found = aws.client("ec2").describe_launch_template_versions(LaunchTemplateName="web", Versions=["2"])
    data = found["LaunchTemplateVersions"][0]["LaunchTemplateData"]
    assert (data["ImageId"], data["MetadataOptions"]["HttpTokens"]) == (image, "required")

    assert roll_out(image).changed == []
