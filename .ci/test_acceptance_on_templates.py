"""The acceptance playbook in an account that refuses launch configurations.

Its own check.py reads real launch configurations, so the templates that stand in for them are checked here.
"""

import base64
import subprocess
import sys

from tests.harness import ROOT
from tests.harness.proxy import refuse_launch_configurations

ACCEPTANCE = ROOT.parent / "shared/acceptance"
NODE_GROUPS = {
    "compute": ("m5.large", {"/dev/sda1": (40, "gp2", True), "/dev/sdb": (120, "gp2", False)}, 3),
    "infra": ("m5.xlarge", {"/dev/sda1": (50, "gp2", True)}, 2),
}


def test_site_passes_and_leaves_equivalent_templates(ansible, aws, proxy, env):
    subprocess.run([sys.executable, "-B", ACCEPTANCE / "world.py"], env=env | {"AWS_ENDPOINT_URL": aws.url}, check=True)
    proxy.hook = refuse_launch_configurations

    ansible.playbook(ACCEPTANCE / "site.yml", env={"AWS_URL": proxy.url})

    ec2, autoscaling = aws.client("ec2"), aws.client("autoscaling")
    configs = autoscaling.describe_launch_configurations()["LaunchConfigurations"]
    assert [config["LaunchConfigurationName"] for config in configs] == ["other"]
    # Two node groups in each of three runs: provision, rerun and upgrade.
    assert len(ec2.describe_launch_templates()["LaunchTemplates"]) == 6

    (image,) = ec2.describe_images(Filters=[{"Name": "name", "Values": ["acme-gi-3.10-new"]}])["Images"]
    (vpc,) = ec2.describe_vpcs(Filters=[{"Name": "tag:Name", "Values": ["acme"]}])["Vpcs"]
    in_vpc = ec2.describe_security_groups(Filters=[{"Name": "vpc-id", "Values": [vpc["VpcId"]]}])["SecurityGroups"]
    group_ids = {group["GroupName"]: group["GroupId"] for group in in_vpc}
    for kind, (instance_type, volumes, size) in NODE_GROUPS.items():
        found = autoscaling.describe_auto_scaling_groups(AutoScalingGroupNames=[f"acme {kind} 1", f"acme {kind} 2"])
        (group,) = found["AutoScalingGroups"]
        assert (group["AutoScalingGroupName"], len(group["Instances"])) == (f"acme {kind} 2", size)
        found = ec2.describe_launch_template_versions(LaunchTemplateId=group["LaunchTemplate"]["LaunchTemplateId"])
        (data,) = (version["LaunchTemplateData"] for version in found["LaunchTemplateVersions"])
        assert (data["ImageId"], data["InstanceType"], data["KeyName"]) == (image["ImageId"], instance_type, "acme-key")
        assert data["IamInstanceProfile"] == {"Name": f"acme-{kind}"}
        assert data["Monitoring"] == {"Enabled": False}
        (interface,) = data["NetworkInterfaces"]
        assert interface["AssociatePublicIpAddress"] is True
        assert sorted(interface["Groups"]) == sorted([group_ids["acme"], group_ids[f"acme_{kind}"]])
        assert "SecurityGroupIds" not in data
        disks = {mapping["DeviceName"]: mapping["Ebs"] for mapping in data["BlockDeviceMappings"]}
        assert {
            name: (d["VolumeSize"], d["VolumeType"], d["DeleteOnTermination"]) for name, d in disks.items()
        } == volumes
        user_data = base64.b64decode(data["UserData"]).decode()
        assert "Zürich → acme" in user_data
        assert f'"{kind} 2"' in user_data
