"""Retired *_facts names that are not ours. Ansible 2.9 has these modules itself, so nothing is routed there."""

import json

from tests.ansible.support import binary, options, play, release, write
from tests.ansible.test_names import their_collection

AMAZON = "collections/ansible_collections/amazon/aws"
REGION = {"region": "eu-west-1"}


def test_a_retired_name_runs_its_successor_with_its_defaults(spied, tmp_path):
    # One successor has today's name, one an older release's, and one has not replaced the old module yet.
    write(tmp_path / AMAZON, their_collection(["ec2_vol_info", "aws_kms_info", "ec2_eni_facts"], {}))
    names = ["ec2_vol_facts", "amazon.aws.ec2_vol_facts", "community.aws.aws_kms_facts", "ec2_eni_facts"]
    tasks = [{"name": name, name: {}} for name in names]
    plays = json.dumps([play(tasks, module_defaults={"group/aws": REGION})])
    if release(spied) == (2, 9):
        spied.play(json.dumps([play([{"ec2_vol_facts": {}, "when": False}])]))
        return
    run = spied.play(plays)
    for name in names:
        assert (binary(run.result(name)), options(run.result(name))) == ("theirs", REGION)


def test_a_missing_collection_is_named_before_any_task_runs(spied, tmp_path):
    old = release(spied) == (2, 9)
    for name, needed in (("ec2_vol_facts", "amazon.aws"), ("redshift_facts", "community.aws")):
        tasks = [{"file": {"path": str(tmp_path / name), "state": "touch"}}, {name: {}, "when": False}]
        output = " ".join(spied.play(json.dumps([play(tasks)]), fails=not old).output.split())
        assert (f"ansible-galaxy collection install {needed}" in output) != old
        assert (tmp_path / name).exists() == old
