"""Security groups, key pairs, server certificates and instance profiles."""

import json

import yaml

from tests.compat.parity import state
from tests.compat.parity.compare import added
from tests.compat.parity.pair import THEY_FAIL, WE_FAIL
from tests.harness import ROOT
from tests.harness.world import seed

OPTIONS_DIFFER = {
    "ec2_key": {"key-replace": ["force.default: true -> null"]},
    "ec2_security_group": {"group-input": ["rules*.elements: 'str' -> 'raw'", "rules*_port.type: 'int' -> 'str'"]},
}

SAME_IN_EFFECT = {"purge_rules.default: 'true' -> true", "purge_rules_egress.default: 'true' -> true"}


def case_args(module, index=0):
    return yaml.safe_load((ROOT / "modules" / module / "testdata/cases.yml").read_text())[index]["args"]


def security_groups(aws):
    ec2 = aws.client("ec2")
    found = {}
    for group in ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["front"]}])["SecurityGroups"]:
        for side in ("IpPermissions", "IpPermissionsEgress"):
            found[side] = sorted(json.dumps(permission, sort_keys=True) for permission in group[side])
        found["Tags"] = state.tags(group)
    return found


def key_pairs(aws):
    found = aws.client("ec2").describe_key_pairs()["KeyPairs"]
    return {pair["KeyName"]: [pair["KeyFingerprint"], state.tags(pair)] for pair in found}


def certificates(aws):
    found = aws.client("iam").list_server_certificates()["ServerCertificateMetadataList"]
    return {item["ServerCertificateName"]: item["Arn"] for item in found}


def test_security_group(pair):
    world = pair.prepare(seed)
    pair.module = "ec2_security_group"
    pair.watched = (security_groups,)
    ssh = {"ports": [22], "cidr_ip": "10.0.0.0/8"}
    front = {"name": "front", "description": "Front ends", "vpc_id": world.vpc_id, "rules": [ssh], "tags": {"a": "1"}}
    pair.run("check", front, check=True, changed=True, differs={"check-result": ["result.*"]})
    pair.run("create", front, changed=True)
    edited = front | {"rules": [{"proto": "all", "group_name": "front"}], "rules_egress": [ssh]}
    pair.run("edit", edited, changed=True)
    pair.run("again", edited, changed=False)
    refused = front | {"rules": [{"ports": [22], "cidr_ip": "10.0.0.300/32"}]}
    kept = [*WE_FAIL, "result.changed: true -> false", "security_groups.IpPermissions*"]
    pair.run("refused rule", refused, fails="", differs={"group-order": kept})
    pair.run("delete", {"name": "front", "state": "absent"}, changed=True)


def test_key(pair):
    pair.module = "ec2_key"
    pair.watched = (key_pairs,)
    first, second = case_args("ec2_key", 0), case_args("ec2_key", 1)
    with_type = {"key-result": added("key.type")}
    pair.run("import", first, changed=True, differs=with_type)
    pair.run("check", first, check=True, changed=False, differs={"key-result": ["result.*"]})
    pair.run("keep", second | {"force": False}, changed=False)
    pair.run("replace", second, changed=True, differs=with_type)
    pair.run("delete", {"name": first["name"], "state": "absent"}, changed=True)


def test_certificate(pair):
    pair.module = "iam_server_certificate"
    pair.watched = (certificates,)
    shop = case_args("iam_server_certificate")
    pair.run("upload", shop, changed=True)
    pair.run(
        "name alone",
        {"name": shop["name"], "state": "present"},
        changed=False,
        differs={"certificate-compare": THEY_FAIL},
    )
    null = {"certificate-result": added("server_certificate")}
    pair.run("delete", {"name": shop["name"], "state": "absent"}, changed=True, differs=null)


def test_instance_profile(pair):
    trust = json.dumps(case_args("iam_role")["assume_role_policy_document"])
    pair.prepare(lambda aws: aws.client("iam").create_role(RoleName="blue", AssumeRolePolicyDocument=trust))
    pair.module = "iam_instance_profile"
    pair.watched = (state.profiles,)
    pair.usual = {"profile-result": ["result.diff.*", *added("*.assume_role_policy_document_raw")]}
    nodes = {"name": "nodes", "role": "blue", "tags": {"team": "web"}}
    pair.run("create", nodes, changed=True)
    pair.run("again", nodes, changed=False)
    pair.run("delete", {"name": "nodes", "state": "absent"}, changed=True)
