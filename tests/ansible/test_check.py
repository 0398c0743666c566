"""`ansible-go-aws check` against real Ansible. The Go tests in internal/check cover the findings themselves."""

import json

from tests.ansible.support import release
from tests.harness import BIN, ROOT

COMMAND = BIN / "ansible-go-aws"

# Ansible takes or refuses each of these while it loads a playbook, some only from a certain release.
TASKS = {
    "fine": "[ec2_asg: name=web, yum: name=a, ansible.builtin.include_vars: a.yml, meta: noop]",
    "include": "- include: empty.yml",
    "sudo": "- {ping: , sudo: true}",
    "vars": "- {ping: , vars: [a: 1]}",
    "unknown": "- no_such_module:",
    "collection": "- s3_bucket:",
    "defaults": "- {ping: , module_defaults: {no_such_module: {}}}",
}


def test_it_refuses_the_playbooks_that_ansible_refuses(ansible, tmp_path):
    (tmp_path / "empty.yml").write_text("[]")
    for name, tasks in TASKS.items():
        (tmp_path / f"{name}.yml").write_text(f"- hosts: localhost\n  tasks:\n    {tasks}\n")
    output = ansible.command(COMMAND, "check", "--json", *(f"{name}.yml" for name in TASKS), fails=True).output
    report = json.loads(output)
    assert report["ansible"].startswith("{}.{}.".format(*release(ansible)))

    refused = {finding["file"] for finding in report["findings"] if finding["level"] == "error"}
    assert {"sudo.yml", "unknown.yml"} <= refused
    for file in refused:
        ansible.command("ansible-playbook", "--syntax-check", file, fails=True)
    accepted = {f"{name}.yml" for name in TASKS} - refused
    assert "fine.yml" in accepted
    ansible.command("ansible-playbook", "--syntax-check", *sorted(accepted))


def test_our_playbooks_are_clean(ansible):
    output = ansible.command(COMMAND, "check", ROOT / "playbooks").output
    assert "0 errors, 0 warnings" in output
    assert "0 on Python" in output
