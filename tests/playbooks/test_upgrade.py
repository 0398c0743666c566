import pytest

from tests.harness.cluster import PLAYBOOKS
from tests.harness.world import add_newer_image


def test_ninth_generation_gives_way_to_the_tenth(cluster, proxy):
    cluster.add_generations(9)
    cluster.run("upgrade")
    assert set(cluster.groups) == {"demo.web.9", "demo.worker.9", "demo.web.10", "demo.worker.10"}

    proxy.calls.clear()
    assert (cluster.run("upgrade").changed, proxy.writes) == ([], [])

    # A variable that happens to be set has no say in which generation goes.
    cluster.run("retire", "-e", "generation=9")
    assert set(cluster.groups) == set(cluster.configs) == {"demo.web.10", "demo.worker.10"}


def test_resumed_upgrade_keeps_its_image_and_the_old_generation(cluster, aws, proxy):
    cluster.add_generations(1)
    old = cluster.groups
    image = add_newer_image(aws, "node-1.1")

    def refuse_workers(call):
        if call.action == "CreateAutoScalingGroup" and "worker" in call.params["AutoScalingGroupName"]:
            return call.error("LimitExceeded", "You have too many groups.")
        return None

    proxy.hook = refuse_workers
    assert "LimitExceeded" in cluster.run("upgrade", fails=True).failure
    started = cluster.instance_ids("demo.web.2")
    assert "demo.worker.2 is missing" in cluster.run("retire", fails=True).failure

    proxy.hook = lambda call: None
    add_newer_image(aws, "node-1.2")
    cluster.run("upgrade")

    assert cluster.instance_ids("demo.web.2") == started
    assert cluster.configs["demo.web.2"]["ImageId"] == cluster.configs["demo.worker.2"]["ImageId"] == image
    assert {name: cluster.groups[name] for name in old} == old


def test_node_group_held_on_an_old_image_does_not_hold_back_the_others(cluster, aws):
    cluster.settings["node_groups"]["web"]["image"] = {"name": "node-1.0"}
    cluster.add_generations(1)
    cluster.add_group("demo.web.2")
    image = add_newer_image(aws, "node-1.1")
    cluster.run("upgrade")
    assert cluster.configs["demo.worker.2"]["ImageId"] == image


def test_new_generation_takes_over_the_load_and_the_target_groups(cluster, target_group):
    cluster.add_group("demo.web.1", size=8, TargetGroupARNs=[target_group])
    cluster.add_group("demo.worker.1", size=0)

    cluster.run("upgrade")

    # Within the sizes that the variables file allows.
    assert (cluster.sizes["demo.web.2"], cluster.sizes["demo.worker.2"]) == (6, 1)
    web = cluster.groups["demo.web.2"]
    assert (web["TargetGroupARNs"], web["HealthCheckType"]) == ([target_group], "ELB")


@pytest.mark.parametrize(
    ("playbook", "serials", "message"),
    [
        ("upgrade", [], "Run provision.yml first"),
        ("upgrade", [1, 2, 3], "The state is ambiguous"),
        ("retire", [1, 3], "The state is ambiguous"),
        ("provision", [1, 2], "An upgrade is under way"),
    ],
)
def test_state_that_is_refused(cluster, proxy, playbook, serials, message):
    cluster.add_generations(*serials)
    assert message in cluster.run(playbook, fails=True).failure
    assert proxy.writes == []


@pytest.mark.parametrize("playbook", ["upgrade", "inventory"])
def test_later_plays_see_new_and_current_nodes(cluster, tmp_path, playbook):
    cluster.add_generations(1, 2)
    cluster.add_group("demo-2.web.1")
    cluster.add_group("demo.undeclared.1")
    cluster.settings["hostnames"] = ["instance_id"]
    (tmp_path / "site.yml").write_text(f"""
- import_playbook: {PLAYBOOKS / playbook}.yml
- hosts: localhost
  gather_facts: false
  tasks:
    - name: show
      debug: {{msg: "{{{{ groups }}}}"}}
""")

    groups = cluster.run(str(tmp_path / "site")).result("show")["msg"]

    assert sorted(groups["current_nodes"]) == cluster.instance_ids("demo.web.1", "demo.worker.1")
    assert sorted(groups["new_nodes"]) == cluster.instance_ids("demo.web.2", "demo.worker.2")
    assert sorted(groups["nodes_web"]) == cluster.instance_ids("demo.web.1", "demo.web.2")
    assert len(groups["all"]) == 8
