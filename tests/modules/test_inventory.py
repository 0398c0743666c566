"""ec2_inventory_groups through real Ansible, as an inventory and as a module."""

import json

import pytest

from tests.harness import BIN

TEXTS = {
    "Name": "{{ 6 * 7 }}",
    "block": "{% if true %}x{% endif %}",
    "comment": "a{# b #}",
    "list": "[1, 2]",
    "a.b *": "\"é\" 'x'",
}
ODD_NAMES = {"{{ 5 * 5 }}": "v", "__ansible_unsafe": "v"}
OPTIONS = {
    "filters": {"tag-key": "Name"},
    "hostnames": ["tag:Name", "instance_id"],
    "addresses": ["private_ip_address"],
    "groups": [{"name": "nodes", "tags": {"list": "[1, 2]"}}, {"name": "none", "scaling_groups": []}],
}
# Each further pass through a variable would evaluate text that Ansible trusts.
REPORT = [
    {"set_fact": {"copy": "{{ ec2_tags }}", "keys": "{{ ec2_tags | list }}"}},
    {
        "name": "report",
        "debug": {"msg": {"tags": "{{ copy }}", "keys": "{{ keys | sort }}", "address": "{{ ansible_host }}"}},
    },
]


@pytest.fixture
def instance(aws, world):
    """The one running instance of two."""
    ec2 = aws.client("ec2")
    tags = [{"Key": key, "Value": value} for key, value in (TEXTS | ODD_NAMES).items()]
    running, stopped = ec2.run_instances(
        ImageId=world.image_id, MinCount=2, MaxCount=2, TagSpecifications=[{"ResourceType": "instance", "Tags": tags}]
    )["Instances"]
    ec2.stop_instances(InstanceIds=[stopped["InstanceId"]])
    return running


def check(run, instance, tags):
    reports = [(task.host, task.result["msg"]) for task in run.tasks if task.name == "report"]
    expected = {"tags": tags, "keys": sorted(tags, key=str.lower), "address": instance["PrivateIpAddress"]}
    assert reports == [(instance["InstanceId"], expected)]


def test_as_an_inventory(ansible, instance, tmp_path):
    config = tmp_path / "fleet.yml"
    config.write_text(json.dumps(OPTIONS))
    other = {"name": "other", "debug": {"msg": "{{ ec2_other_tags | items2dict }}"}}
    play = {"hosts": "nodes", "connection": "local", "gather_facts": False, "tasks": [*REPORT, other]}
    run = ansible.play(json.dumps([play]), "-i", BIN / "ec2_inventory_groups", env={"ANSIBLEGO_INVENTORY": str(config)})
    check(run, instance, TEXTS)
    assert run.result("other")["msg"] == ODD_NAMES


def test_as_a_module(ansible, instance):
    keys = ("name", "groups", "ansible_host", "ec2_tags")
    tasks = [
        {"ec2_inventory_groups": OPTIONS, "register": "found"},
        {"add_host": {key: f"{{{{ item.{key} }}}}" for key in keys}, "loop": "{{ found.hosts }}"},
    ]
    plays = [
        {"hosts": "localhost", "gather_facts": False, "tasks": tasks},
        {"hosts": "nodes", "connection": "local", "gather_facts": False, "tasks": REPORT},
    ]
    check(ansible.play(json.dumps(plays)), instance, TEXTS | ODD_NAMES)


def test_every_source_gives_the_same_hosts(modules, instance):
    fetched = modules.run("ec2_inventory_groups", {"filters": {}})["hosts"]
    assert [host["instance_id"] for host in fetched] == [instance["InstanceId"]]
    for module, lacking in (("ec2_instance_facts", {}), ("ec2_remote_facts", {"instance_type": "", "subnet_id": ""})):
        instances = modules.run(module, {"filters": {"instance-state-name": "running"}})["instances"]
        assert modules.run("ec2_inventory_groups", {"instances": instances})["hosts"] == [fetched[0] | lacking]
