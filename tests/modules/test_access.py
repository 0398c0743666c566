"""The access modules on moto, which applies a refused call in part, and through Ansible."""

import stat


def test_a_full_group_keeps_its_old_rules_when_the_new_ones_do_not_fit(aws, world, modules):
    ranges = [f"10.0.{number}.0/24" for number in range(50)]
    group = {"name": "full", "description": "full", "vpc_id": world.vpc_id}

    def run(ports):
        result = modules.call("ec2_security_group", group | {"rules": [{"ports": ports, "cidr_ip": ranges}]})
        found = aws.client("ec2").describe_security_groups(Filters=[{"Name": "group-name", "Values": ["full"]}])
        rules = [
            (p["FromPort"], p["ToPort"]) for p in found["SecurityGroups"][0]["IpPermissions"] for _ in p["IpRanges"]
        ]
        return result.get("msg", ""), rules

    assert run("80") == ("", [(80, 80)] * 50)
    assert run("443") == ("", [(443, 443)] * 50)
    message, rules = run("1,2")
    assert "all its old rules" in message
    assert rules == [(443, 443)] * 50


def test_a_private_key_goes_only_to_its_file(world, ansible, tmp_path):
    file = tmp_path / "deploy.pem"
    task = {"ansiblego.aws.ec2_key": {"name": "deploy", "file_name": str(file)}}
    run = ansible.tasks([{"name": "first", **task}, {"name": "second", **task}], "-vvv", "--diff")
    assert run.changed == ["first"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert file.read_text().splitlines()[1] not in repr(run)
