"""Beside the released amazon.aws and community.aws, and under ansible-runner."""

import json

import pytest

from tests.ansible.support import assert_every_name_gets_its_defaults, play, spy_installation, switched_to
from tests.harness import BIN, ROOT
from tests.harness.ansible import Ansible, with_ansible


@pytest.fixture
def full(env, tmp_path):
    return Ansible(with_ansible(env, ROOT / ".venv-full"), tmp_path)


def regions(proxy):
    return {call.headers["Authorization"].split("/")[2] for call in proxy.calls}


def test_every_name_is_still_ours(full, tmp_path):
    assert_every_name_gets_its_defaults(switched_to(spy_installation(tmp_path), full.env, tmp_path))


def test_their_modules_lookups_and_inventory_work_in_the_same_play(full, aws, proxy, tmp_path):
    ec2 = aws.client("ec2", "eu-west-1")
    image = ec2.register_image(Name="node")["ImageId"]
    (instance,) = ec2.run_instances(ImageId=image, MinCount=1, MaxCount=1)["Instances"]
    aws.client("ssm", "eu-west-1").put_parameter(Name="colour", Value="teal", Type="String")
    inventory = {"plugin": "amazon.aws.aws_ec2", "regions": ["eu-west-1"], "hostnames": ["instance-id"]}
    (tmp_path / "hosts.aws_ec2.yml").write_text(json.dumps(inventory))
    tasks = [
        {"name": "amazon", "amazon.aws.ec2_vpc_net": {"name": "made", "cidr_block": "10.1.0.0/16"}},
        {"name": "community", "community.aws.sqs_queue": {"name": "jobs"}},
        {"name": "ours", "amazon.aws.ec2_vpc_net_info": {"filters": {"tag:Name": "made"}}},
        {"name": "lookup", "debug": {"msg": "{{ lookup('amazon.aws.ssm_parameter', 'colour', region='eu-west-1') }}"}},
        {"name": "inventory", "debug": {"msg": "{{ groups.aws_ec2 }}"}},
    ]
    plays = [play(tasks, module_defaults={"group/aws": {"region": "eu-west-1"}})]
    run = switched_to(ROOT, full.env, tmp_path).play(json.dumps(plays), "-i", "hosts.aws_ec2.yml", "-vvv")

    assert [vpc["id"] for vpc in run.result("ours")["vpcs"]] == [run.result("amazon")["vpc"]["id"]]
    assert ":eu-west-1:" in run.result("community")["queue_arn"]
    assert (run.result("lookup")["msg"], run.result("inventory")["msg"]) == ("teal", [instance["InstanceId"]])
    assert regions(proxy) == {"eu-west-1"}
    assert "/ansible-go-aws\n" in run.output
    assert "/ec2_vpc_net_info.py" not in run.output


def test_status_names_their_files_until_switched(full):
    status = full.command(BIN / "ansible-go-aws", "status", "--all", fails=True).output
    assert "ansible_collections/amazon/aws/plugins/modules/autoscaling_group.py" in status


def test_the_ansible_cfg_form_under_ansible_runner(full, proxy, tmp_path):
    """As in AWX, which puts the project's required collections ahead of what ansible.cfg names."""
    project = tmp_path / "job/project"
    project.mkdir(parents=True)
    (project / "ansible.cfg").write_text(full.command(BIN / "ansible-go-aws", "env", "--cfg").output)
    tasks = [
        {"ec2_remote_facts": {}},
        {"amazon.aws.autoscaling_group_info": {}, "register": "asgs"},
        {"assert": {"that": "asgs.results | scale_groups_serial == 1"}},
    ]
    (project / "site.yml").write_text(json.dumps([play(tasks, module_defaults={"group/aws": {"region": "eu-west-1"}})]))
    (required,) = (ROOT / ".venv-full").glob("lib/python*/site-packages")

    run = full.command(
        "ansible-runner", "run", "job", "-p", "site.yml", env={"ANSIBLE_COLLECTIONS_PATH": str(required)}
    )
    assert [task.status for task in run.tasks] == ["ok"] * 3
    assert all("aws-sdk-go" in call.headers["User-Agent"] for call in proxy.calls)
    assert regions(proxy) == {"eu-west-1"}


def test_every_retired_name_reaches_their_module(full, proxy, tmp_path):
    catalog = ROOT / "build/collections/ansible_collections/ansiblego/aws/plugins/plugin_utils/catalog.json"
    renamed = json.loads(catalog.read_text())["renamed"]
    # A name that does not resolve stops the play even in a skipped task.
    tasks = [{name: {}, "when": False} for name in renamed]
    tasks += [{"name": "volumes", "ec2_vol_facts": {}}, {"name": "keys", "aws_kms_facts": {}}]
    plays = [play(tasks, module_defaults={"group/aws": {"region": "eu-west-1"}})]
    run = switched_to(ROOT, full.env, tmp_path).play(json.dumps(plays))

    assert (run.result("volumes")["volumes"], run.result("keys")["kms_keys"]) == ([], [])
    assert regions(proxy) == {"eu-west-1"}
