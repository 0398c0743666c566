"""Faults that take real time, or the whole playbooks."""

import time

from tests.harness.cluster import Cluster
from tests.harness.faults import Faults, throttle
from tests.harness.world import add_newer_image


def test_a_minute_of_throttling(modules, proxy, world):
    until = time.monotonic() + 60
    proxy.hook = lambda call: throttle(call) if time.monotonic() < until else None
    assert modules.run("ec2_vpc_subnet_facts", {"subnet_ids": world.subnet_ids})["subnets"] != []
    assert len(proxy.calls) > 5


def test_playbooks_with_30_percent_of_calls_failing(ansible, aws, world, proxy):
    cluster, proxy.hook = Cluster(ansible, aws, world), Faults(seed=3)
    cluster.run("provision")
    add_newer_image(aws, "node-1.1")
    cluster.run("upgrade")
    cluster.run("retire")
    assert cluster.sizes == {"demo.web.2": 2, "demo.worker.2": 3}
    assert set(cluster.configs) == set(cluster.groups)
    cluster.run("destroy", "-e", "destroy=demo")
    assert (cluster.groups, cluster.configs, cluster.roles) == ({}, {}, set())
    assert cluster.iam.list_instance_profiles()["InstanceProfiles"] == []
    assert proxy.hook.dealt.total() > 20
