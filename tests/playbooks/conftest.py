import pytest

from tests.harness.cluster import Cluster


@pytest.fixture
def cluster(ansible, aws, world):
    return Cluster(ansible, aws, world)


@pytest.fixture
def target_group(aws, world):
    made = aws.client("elbv2").create_target_group(Name="web", Protocol="HTTP", Port=80, VpcId=world.vpc_id)
    return made["TargetGroups"][0]["TargetGroupArn"]
