"""A run that was told to use the binaries uses them or stops, and keeps the user's own settings."""

import json
import shutil

import pytest

from tests.ansible.support import COLLECTION, binary, play, release, spy_installation, switched_to, write

VARS_PLUGIN = """
from ansible.plugins.vars import BaseVarsPlugin

class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities):
        return {"colour": "teal"}
"""
INVENTORY_PLUGIN = """
from ansible.plugins.inventory import BaseInventoryPlugin

class InventoryModule(BaseInventoryPlugin):
    def verify_file(self, path):
        return True

    def parse(self, inventory, loader, path, cache=True):
        inventory.add_host("listed", inventory.add_group("mine"))
"""
BECOME_PLUGIN = """
from ansible.plugins.become import BecomeBase

class BecomeModule(BecomeBase):
    name = "pretend"

    def build_become_command(self, cmd, shell):
        return "SPY_VARIABLE=became " + cmd

    def get_option(self, option, *args, **kwargs):
        return None
"""
PROJECT = {
    "my vars/colour.py": VARS_PLUGIN,
    "lists/roster.py": INVENTORY_PLUGIN,
    "ways/pretend.py": BECOME_PLUGIN,
    "ansible.cfg": (
        "[defaults]\nvars_plugins = my vars ; ours\ninventory_plugins = lists\nbecome_plugins = ways\n"
        "[inventory]\nenable_plugins = roster,\n  ini\n"
    ),
}
TASK = {"amazon.aws.ec2_asg": {}}
# What would otherwise run.
SHADOWED = {"collections/ansible_collections/amazon/aws/plugins/modules/ec2_asg.py": "#!/bin/sh\n# WANT_JSON\necho {}"}


def switch_project(ansible, root):
    settings = ansible.command(root / "bin/ansible-go-aws", "env", "--cfg").output
    (ansible.cwd / "ansible.cfg").write_text(settings)
    return settings


def assert_the_projects_plugins_apply(ansible):
    task = {
        "amazon.aws.ec2_asg": {"name": "{{ colour }} {{ groups.mine.0 }}"},
        "become": True,
        "become_method": "pretend",
        "become_user": "another",
    }
    env = {"ANSIBLE_PIPELINING": "true", "ANSIBLE_REMOTE_TMP": str(ansible.cwd / "remote")}
    result = ansible.tasks([task], env=env).tasks[0].result
    assert (binary(result), result["received"]["name"], result["variable"]) == ("ec2_asg", "teal listed", "became")


def assert_nothing_runs(ansible, reason):
    for run in (ansible.tasks([TASK], fails=True), ansible.adhoc("ping", fails=True)):
        assert run.tasks == []
        assert reason in run.output


def test_env_keeps_the_settings_of_a_project_that_is_found_later(spied, spies, tmp_path):
    write(tmp_path, PROJECT)
    assert switched_to(spies, spied.env, tmp_path).env == spied.env
    assert_the_projects_plugins_apply(spied)


def test_the_ansible_cfg_form_keeps_them_too(unswitched, spies, tmp_path):
    write(tmp_path, PROJECT)
    assert switch_project(unswitched, spies) == switch_project(unswitched, spies)
    assert_the_projects_plugins_apply(unswitched)
    assert binary(unswitched.adhoc("ec2_remote_facts").tasks[0].result) == "ec2_remote_facts"


def test_an_inventory_that_loads_no_plugin_is_switched_all_the_same(spied, tmp_path):
    write(tmp_path, PROJECT | {"inventory/group_vars/all.yml": "size: small"})
    arguments = "name='{{ colour }} {{ size }}'"
    for run in (
        spied.tasks([{"amazon.aws.ec2_asg": arguments}], "-i", "inventory"),
        spied.adhoc("amazon.aws.ec2_asg", arguments, "-i", "inventory"),
    ):
        result = run.tasks[0].result
        assert (binary(result), result["received"]["name"]) == ("ec2_asg", "teal small")


@pytest.mark.parametrize("form", ["env", "env --cfg"])
def test_a_missing_installation_stops_the_run(unswitched, spies, tmp_path, form):
    root = spy_installation(tmp_path)
    ansible = unswitched
    if form == "env":
        ansible = switched_to(root, unswitched.env, tmp_path)
    else:
        switch_project(ansible, root)
    shutil.rmtree(root)
    write(tmp_path, SHADOWED)
    assert_nothing_runs(ansible, "No inventory plugins available")
    assert "moved or is missing" in ansible.command(spies / "bin/ansible-go-aws", "status", fails=True).output


def test_status_names_a_variable_that_hides_the_switch(unswitched, spies):
    switch_project(unswitched, spies)
    unswitched.env["ANSIBLE_INVENTORY_PLUGINS"] = "lists"
    assert_nothing_runs(unswitched, "No inventory plugins available")
    status = unswitched.command(spies / "bin/ansible-go-aws", "status", fails=True).output
    assert "ANSIBLE_INVENTORY_PLUGINS hides the plugin ansible_go_aws" in status
    assert binary(switched_to(spies, unswitched.env, unswitched.cwd).tasks([TASK]).tasks[0].result) == "ec2_asg"


# Each stands for a release of Ansible, and is run just before the switch.
OTHER_RELEASES = {
    "it needs Ansible 2.9, or 2.13": "import ansible.release; ansible.release.__version__ = '2.11.0'",
    "would run theirs": "import ansible.plugins.loader as l; l.module_loader.find_plugin = lambda _: 'theirs'",
}


@pytest.mark.parametrize("reason", OTHER_RELEASES)
def test_a_release_that_cannot_be_switched_stops_the_run(unswitched, tmp_path, reason):
    root = spy_installation(tmp_path)
    switch = root / COLLECTION / "plugins/switch/ansible_go_aws.py"
    switch.write_text(switch.read_text().replace("\nimport os\n", f"\nimport os\n{OTHER_RELEASES[reason]}\n"))
    write(tmp_path, SHADOWED)
    assert_nothing_runs(switched_to(root, unswitched.env, tmp_path), reason)


def test_the_lines_of_the_first_release_work_and_status_flags_them(unswitched, spies, tmp_path):
    switch = spies / COLLECTION / "plugins/switch"
    (tmp_path / "ansible.cfg").write_text(f"[defaults]\nbecome_plugins = {switch}\nvars_plugins = {switch}\n")
    assert binary(unswitched.tasks([TASK]).tasks[0].result) == "ec2_asg"
    assert binary(unswitched.adhoc("ec2_asg").tasks[0].result) == "ec2_asg"
    assert "with no warning" in unswitched.command(spies / "bin/ansible-go-aws", "status").output


def test_a_playbook_named_by_its_collection_comes_from_the_switched_installation(spied, tmp_path):
    """An older copy, as ansible-galaxy installed it, comes first on the collections path."""
    older = {"playbooks/status.yml": json.dumps([play([{"fail": {}}])]), "plugins/plugin_utils/catalog.py": ""}
    write(tmp_path / "home/.ansible/collections/ansible_collections/ansiblego/aws", older)
    only_by_path = release(spied) == (2, 9)
    run = spied.playbook("ansiblego.aws.status", "--list-tasks", "-vv", fails=only_by_path)
    assert ("could not be found" if only_by_path else f"{COLLECTION}/playbooks/status.yml") in run.output
