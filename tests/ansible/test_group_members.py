"""A group's instances, and the look-ups beside them, through real Ansible."""

import json


def test_maintenance_and_clearing_up(ansible, aws, world):
    scaling = aws.client("autoscaling")
    for name in ("web-1", "web-2", "web-3"):
        scaling.create_launch_configuration(
            LaunchConfigurationName=name, ImageId=world.image_id, InstanceType="t3.small"
        )
    scaling.create_auto_scaling_group(
        AutoScalingGroupName="web",
        LaunchConfigurationName="web-3",
        VPCZoneIdentifier=world.subnet_ids[0],
        MinSize=0,
        DesiredCapacity=3,
        MaxSize=3,
    )
    aws.client("ec2").create_launch_template(LaunchTemplateName="api", LaunchTemplateData={"ImageId": world.image_id})

    def move(name, ids, **options):
        options |= {"group_name": "web", "instance_ids": ids, "decrement_desired_capacity": "yes"}
        return {"name": name, "amazon.aws.autoscaling_instance": options}

    by_name = {"filters": {"launch-template-name": "api"}}
    tasks = [
        {"amazon.aws.autoscaling_instance_info": {"group_name": "web"}, "register": "web"},
        {"set_fact": {"ids": "{{ web.auto_scaling_instances | map(attribute='instance_id') | list }}"}},
        move("preview", "{{ ids }}", state="terminated") | {"check_mode": True},
        move("standby", "{{ ids[0] }}", state="standby"),
        move("back", "{{ ids[:1] }}", protection="{{ 1 == 1 }}"),
        move("no match", "{{ ids | select('match', 'none') | list }}", state="terminated"),
        move("purge", "{{ ids[:2] | join(',') }}", purge_instances=True),
        {"name": "old", "ec2_lc_find": "name_regex=web-.* sort_order=descending limit={{ 1 + 1 }}"},
        {"name": "template", "amazon.aws.ec2_launch_template_info": by_name},
    ]
    run = ansible.play(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    assert run.result("preview")["auto_scaling_instances"] == []
    assert run.result("standby")["auto_scaling_instances"][0]["lifecycle_state"] == "Standby"
    assert not run.result("no match")["changed"]
    left = run.result("purge")["auto_scaling_instances"]
    assert [instance["protected_from_scale_in"] for instance in left] == [True, False]
    assert [found["name"] for found in run.result("old")["results"]] == ["web-3", "web-2"]
    assert run.result("template")["launch_templates"][0]["versions"][0]["version_number"] == 1
