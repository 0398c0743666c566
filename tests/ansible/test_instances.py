"""Single instances through real Ansible, with the types that its templates make."""

import json


def test_loops_launch_and_empty_variables_terminate_nothing(ansible, aws, world):
    place = {"vpc_subnet_id": world.subnet_ids[0], "instance_type": "t3.small"}
    old = place | {"image": world.image_id, "instance_tags": {"Name": "{{ item }}"}}
    counted = old | {"count_tag": "{'Name': '{{ item }}'}", "exact_count": "{{ 1 + 1 }}"}
    web = {"name": "web", "vpc_subnet_id": world.subnet_ids[0]}
    unmatched = place | {"name": "odd", "image_id": world.image_id, "filters": {"instance-type": "m5.large"}}
    tasks = [
        {"ec2": old, "with_items": ["job", "job"]},
        {"ec2": counted, "with_items": ["web", "web"]},
        {"ec2_instance": unmatched},
        {"name": "resize", "ec2_instance": web | {"instance_type": "t3.large"}},
        {
            "name": "empty",
            "ec2_instance": web | {"state": "absent", "image": {"id": "{{ old_image | default('') }}"}},
            "ignore_errors": True,
        },
    ]
    run = ansible.play(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    assert [instance["tags"] for instance in run.result("resize")["instances"]] == [{"Name": "web"}] * 2
    assert "image.id is empty" in run.result("empty")["msg"]
    ours = [
        {"Name": "tag:Name", "Values": ["job", "odd", "web"]},
        {"Name": "instance-state-name", "Values": ["running"]},
    ]
    reservations = aws.client("ec2").describe_instances(Filters=ours)["Reservations"]
    names = [instance["Tags"][0]["Value"] for reservation in reservations for instance in reservation["Instances"]]
    assert sorted(names) == ["job", "job", "odd", "web", "web"]
