"""Security groups, key pairs, server certificates and instance profiles."""

from typing import Any

import yaml

from tests.bench.cases import Case, Row, Scenario
from tests.harness import ROOT
from tests.harness.aws import Emulator
from tests.harness.world import seed


def first_case(module: str) -> dict[str, Any]:
    args: dict[str, Any] = yaml.safe_load((ROOT / "modules" / module / "testdata/cases.yml").read_text())[0]["args"]
    return args


def add_security_group(aws: Emulator, count: int) -> dict[str, Any]:
    """Returns the task that describes the group. Its rules name prefix lists, as moto then sets no quota."""
    ec2, vpc = aws.client("ec2"), seed(aws).vpc_id
    lists = [f"pl-{number:08x}" for number in range(count)]
    group = ec2.create_security_group(GroupName="front", Description="Front ends", VpcId=vpc)["GroupId"]
    sources = [{"PrefixListId": source} for source in lists]
    permissions = [{"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "PrefixListIds": sources}]
    ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=permissions)
    rules = [{"ports": [443], "ip_prefix": source} for source in lists]
    return {"name": "front", "description": "Front ends", "vpc_id": vpc, "rules": rules}


def access(aws: Emulator) -> list[Case]:
    group = add_security_group(aws, 3)
    key, certificate = first_case("ec2_key"), first_case("iam_server_certificate")
    certificate["cert"] = certificate["cert"].strip()  # the Python module fails on a final line end
    tags = [{"ResourceType": "key-pair", "Tags": [{"Key": k, "Value": v} for k, v in key["tags"].items()]}]
    aws.client("ec2").import_key_pair(
        KeyName=key["name"], PublicKeyMaterial=key["key_material"], TagSpecifications=tags
    )
    iam = aws.client("iam")
    iam.upload_server_certificate(
        ServerCertificateName=certificate["name"],
        Path="/",
        CertificateBody=certificate["cert"],
        PrivateKey=certificate["key"],
    )
    iam.create_instance_profile(InstanceProfileName="front", Path="/")
    new = {"name": "new"}
    return [
        Case("ec2_security_group", "no change", group, lists=("ip_permissions", 1)),
        Case("ec2_key", "no change", key | {"force": False}),
        Case("iam_server_certificate", "no change", certificate),
        Case("iam_instance_profile", "no change", {"name": "front"}),
        Case("ec2_security_group", "create", group | new, changes=True),
        Case("ec2_key", "import", key | new, changes=True),
        Case("iam_server_certificate", "upload", certificate | new, changes=True),
        Case("iam_instance_profile", "create", new, changes=True, differs=["diff.*"]),
    ]


def rules(count: int) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        group = add_security_group(aws, count)
        return [Case("ec2_security_group", f"{count} rules", group, lists=("ip_permissions", 1))]

    return scenario


ROWS = {
    "access": Row(access),
    "security-rules": Row(rules(60), large=True),
    "many-security-rules": Row(rules(600), large=True, tenfold_of="security-rules"),
}
