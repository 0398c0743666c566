"""A group's instances and refreshes, and the look-ups of what it launches from."""

from dataclasses import replace

from tests.bench import scale
from tests.bench.areas.groups import STAND_IN
from tests.bench.cases import Case, Row, Scenario, add_group
from tests.harness.aws import Emulator
from tests.harness.launch_fields import send_empty_fields
from tests.harness.proxy import Call, Reply

GROUP = {"group_name": scale.GROUP}
MEMBERS = "auto_scaling_instances"


def add_templates(aws: Emulator, image: str, count: int) -> None:
    for number in range(count):
        data = {"ImageId": image, "InstanceType": "m5.large"}
        aws.client("ec2").create_launch_template(LaunchTemplateName=f"web-{number}", LaunchTemplateData=data)


def members(aws: Emulator) -> list[Case]:
    add_templates(aws, add_group(aws, 3).image_id, 1)
    protect, hook = GROUP | {"protection": True}, send_empty_fields
    return [
        Case("autoscaling_instance", "protect three", protect, True, (MEMBERS, 3)),
        Case("autoscaling_instance", "no change", protect, lists=(MEMBERS, 3)),
        Case("autoscaling_instance_info", "three instances", GROUP, lists=(MEMBERS, 3)),
        Case("autoscaling_launch_config_find", "one match", {"name_regex": "no"}, lists=("results", 1), hook=hook),
        Case("ec2_launch_template_info", "one template", {}, lists=("launch_templates", 1)),
    ]


def refreshes(aws: Emulator) -> list[Case]:
    add_group(aws, 0)
    aws.client("autoscaling").start_instance_refresh(AutoScalingGroupName=scale.GROUP)
    return [Case("autoscaling_instance_refresh_info", "one refresh", GROUP, lists=("instance_refreshes", 1))]


def list_all(call: Call) -> Reply | None:
    """A hook. Asked for no page size, as by the Python module, moto stops at 15 templates and gives no token."""
    if call.action != "DescribeLaunchTemplates" or "MaxResults" in call.params:
        return None
    body = call.body + b"&MaxResults=200"
    return replace(call, body=body, headers=call.headers | {"Content-Length": str(len(body))}).forward()


def templates(count: int) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        add_templates(aws, add_group(aws, 0).image_id, count)
        listed = ("launch_templates", count)
        return [Case("ec2_launch_template_info", f"{count} templates", {}, lists=listed, hook=list_all)]

    return scenario


ROWS = {
    "members": Row(members, extra_calls={"`autoscaling_launch_config_find`, one match": STAND_IN}),
    "refresh-list": Row(refreshes, needs_fake=True),
    "templates": Row(templates(20), large=True),
    "many-templates": Row(templates(200), large=True, tenfold_of="templates"),
}
