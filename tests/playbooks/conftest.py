import pytest

from tests.harness.aws import Emulator, strict_autoscaling
from tests.harness.cluster import Cluster


@pytest.fixture
def cluster(ansible, aws, world):
    return Cluster(ansible, aws, world)


@pytest.fixture
def strict(fakeaws_binary, aws, proxy, boot_time):
    """As in tests/conftest.py, but with every fake, since the playbooks read a group's scaling rules."""
    with strict_autoscaling(fakeaws_binary, aws, boot_time, every_fake=True) as url:
        proxy.upstream = url
        yield Emulator(url)
