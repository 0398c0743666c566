import json

from tests.harness import BIN
from tests.harness.cluster import PLAYBOOKS
from tests.harness.world import add_image
from tools.demo_web_tier import web_tier_variables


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


def web_tier(ansible, world, image, *args):
    return ansible.playbook(PLAYBOOKS / "examples/web_tier.yml", *args, variables=web_tier_variables(world, image))


def allow_only_the_policy_of(playbook, ansible, proxy):
    """Has the proxy deny what `check --policy` leaves out. Returns the list to which it adds each denied action."""
    ansible.command("sh", "-c", '"$0" check --policy "$1" > policy.json', BIN / "ansible-go-aws", playbook)
    policy = json.loads((ansible.cwd / "policy.json").read_text())
    allowed = {action for statement in policy["Statement"] for action in statement["Action"]}
    denied = []

    def enforce(call):
        action = f"{call.service}:{call.action}"
        if action in allowed:
            return None
        denied.append(action)
        return call.error("AccessDenied", "No.", 403)

    proxy.hook = enforce
    return denied


def test_web_tier(ansible, aws, strict, world, proxy):
    denied = allow_only_the_policy_of(PLAYBOOKS / "examples/web_tier.yml", ansible, proxy)
    autoscaling = strict.client("autoscaling")
    elbv2 = strict.client("elbv2")

    def serving_versions():
        (group,) = autoscaling.describe_auto_scaling_groups()["AutoScalingGroups"]
        (balancer,) = elbv2.describe_load_balancers()["LoadBalancers"]
        (listener,) = elbv2.describe_listeners(LoadBalancerArn=balancer["LoadBalancerArn"])["Listeners"]
        targets = elbv2.describe_target_health(TargetGroupArn=listener["DefaultActions"][0]["TargetGroupArn"])
        states = {each["Target"]["Id"]: each["TargetHealth"]["State"] for each in targets["TargetHealthDescriptions"]}
        return [i["LaunchTemplate"]["Version"] for i in group["Instances"] if states.get(i["InstanceId"]) == "healthy"]

    assert len(web_tier(ansible, world, world.image_id).changed) == 5
    assert serving_versions() == ["1", "1"]
    (policy,) = autoscaling.describe_policies(AutoScalingGroupName="web")["ScalingPolicies"]
    assert policy["TargetTrackingConfiguration"]["TargetValue"] == 60
    assert web_tier(ansible, world, world.image_id).changed == []

    web_tier(ansible, world, add_image(aws, "node-1.1"))
    assert serving_versions() == ["2", "2"]
    assert denied == []


def test_web_tier_in_check_mode_on_an_empty_account(ansible, aws, strict, world):
    assert len(web_tier(ansible, world, world.image_id, "--check", "--diff").changed) == 5
    assert strict.client("autoscaling").describe_auto_scaling_groups()["AutoScalingGroups"] == []
    assert strict.client("elbv2").describe_load_balancers()["LoadBalancers"] == []
    assert strict.client("elbv2").describe_target_groups()["TargetGroups"] == []
    assert aws.client("ec2").describe_launch_templates()["LaunchTemplates"] == []
