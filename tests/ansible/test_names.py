"""Which implementation a name reaches, and that module_defaults comes with it."""

import json

from tests.ansible.support import (
    FROM_GROUPS,
    GROUP_DEFAULTS,
    MODULES,
    assert_every_name_gets_its_defaults,
    binary,
    collection_tarball,
    options,
    play,
    release,
    write,
)
from tests.harness import ROOT

THEIR_MODULE = """#!/bin/sh
# WANT_JSON
printf '{"module": "theirs", "received": %s}' "$(sed 's/"_ansible_/"ansible:/g' "$1")"
"""


def their_collection(modules, routes):
    runtime = {"action_groups": {"aws": modules}, "plugin_routing": {"modules": routes}}
    return {"meta/runtime.yml": json.dumps(runtime)} | {f"plugins/modules/{name}.py": THEIR_MODULE for name in modules}


def test_every_module_directory_has_its_names_tested():
    assert sorted(path.parent.name for path in ROOT.glob("modules/*/module.go")) == sorted(MODULES)


def test_every_name_runs_our_binary_with_its_defaults(spied):
    assert_every_name_gets_its_defaults(spied)


def test_collections_keyword(spied):
    searched = ["amazon.aws", "community.aws", "ansiblego.aws", "other.things"]
    tasks = [{"name": name, "autoscaling_group_info": {}, "collections": [name]} for name in searched]
    run = spied.play(json.dumps([play(tasks, module_defaults=GROUP_DEFAULTS)]))
    for name in searched:
        assert (binary(run.result(name)), options(run.result(name))) == ("ec2_asg_facts", FROM_GROUPS)


def test_defaults_rank_below_options_and_stay_with_their_module(spied):
    defaults = {"group/aws": {"a": "group", "b": "group", "c": "group"}, "ec2_asg": {"b": "name", "c": "name"}}
    tasks = [
        {"name": "asg", "ec2_asg": {"c": "task"}},
        {"name": "lc", "ec2_lc": {}},
        {"name": "new name", "autoscaling_group": {}, "module_defaults": {"autoscaling_group": {"b": "name"}}},
    ]
    run = spied.play(json.dumps([play(tasks, module_defaults=defaults)]))
    assert options(run.result("asg")) == {"a": "group", "b": "name", "c": "task"}
    assert options(run.result("lc")) == {"a": "group", "b": "group", "c": "group"}
    assert options(run.result("new name")).items() >= {"a": "group", "b": "name"}.items()


def test_collections_installed_and_upgraded_after_switching_on(spied, spies, tmp_path):
    def install(version, modules, routes):
        tarball = collection_tarball(
            tmp_path / f"{version}.tar.gz", "amazon.aws", version, their_collection(modules, routes)
        )
        spied.command("ansible-galaxy", "collection", "install", "--force", tarball)

    def assert_side_by_side(theirs):
        tasks = [{"name": "theirs", theirs: {}}, {"name": "ours", "amazon.aws.autoscaling_group": {}}]
        run = spied.play(json.dumps([play(tasks, module_defaults={"group/aws": {"region": "eu-west-1"}})]))
        assert (binary(run.result("ours")), options(run.result("ours"))) == ("ec2_asg", {"region": "eu-west-1"})
        assert binary(run.result("theirs")) == "theirs"
        return options(run.result("theirs"))

    before = sorted(path for path in spies.rglob("*") if "__pycache__" not in path.parts)
    # Ansible 2.9 gives group defaults to no collection's modules.
    expected = {"region": "eu-west-1"} if release(spied) > (2, 9) else {}

    install("1.0.0", ["autoscaling_group", "s3_bucket"], {})
    assert assert_side_by_side("amazon.aws.s3_bucket") == expected
    install("2.0.0", ["brand_new"], {"autoscaling_group": {"tombstone": {"removal_version": "2.0.0"}}})
    assert assert_side_by_side("amazon.aws.brand_new") == expected

    assert (tmp_path / "home/.ansible/collections/ansible_collections/amazon/aws/MANIFEST.json").exists()
    assert sorted(path for path in spies.rglob("*") if "__pycache__" not in path.parts) == before


def test_a_projects_own_collections_and_library_keep_working(spied, tmp_path):
    """The project's ansible.cfg did not exist when the shell was switched."""
    (tmp_path / "ansible.cfg").write_text("[defaults]\nlibrary = mine\n")
    write(tmp_path, {"mine/helper.py": THEIR_MODULE})
    theirs = their_collection(["autoscaling_group", "s3_bucket"], {})
    write(tmp_path / "collections/ansible_collections/amazon/aws", theirs)
    run = spied.tasks([{name: {}} for name in ("helper", "amazon.aws.s3_bucket", "amazon.aws.autoscaling_group")])
    assert [binary(task.result) for task in run.tasks] == ["theirs", "theirs", "ec2_asg"]


def test_a_library_module_keeps_its_short_name_and_status_says_so(spied, spies, tmp_path):
    write(tmp_path, {"library/ec2_asg.py": THEIR_MODULE, "roles/old/library/ec2_lc.py": THEIR_MODULE})
    run = spied.tasks([{"ec2_asg": {}}, {"amazon.aws.ec2_asg": {}}])
    assert [binary(task.result) for task in run.tasks] == ["theirs", "ec2_asg"]

    status = spied.command(spies / "bin/ansible-go-aws", "status", fails=True).output
    advice = status.partition("Remove or rename")[2]
    assert f"{tmp_path}/library/ec2_asg.py" in advice
    assert f"{tmp_path}/roles/old/library/ec2_lc.py" in advice
    assert ": 2 of " in status


def test_the_collection_alone_keeps_group_defaults(unswitched, spies):
    """As after `ansible-galaxy collection install`, with nothing switched on."""
    variable = "ANSIBLE_COLLECTIONS_PATH" if release(unswitched) > (2, 9) else "ANSIBLE_COLLECTIONS_PATHS"
    tasks = [
        {"ansiblego.aws.ec2_asg": {"profile": "mine"}},
        {"ec2_lc_info": {}, "collections": ["ansiblego.aws"]},
        {"ansiblego.aws.scale_groups_serial": {}},
    ]
    defaults = {"group/aws": GROUP_DEFAULTS["group/aws"], "group/ansiblego.aws.aws": {"profile": "shared"}}
    run = unswitched.play(
        json.dumps([play(tasks, module_defaults=defaults)]), env={variable: str(spies / "build/collections")}
    )
    assert [(binary(task.result), options(task.result)) for task in run.tasks] == [
        ("ec2_asg", {"region": "eu-west-1", "profile": "mine"}),
        ("ec2_lc_facts", {"region": "eu-west-1", "profile": "shared"}),
        ("scale_groups_serial", {}),
    ]
