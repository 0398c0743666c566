"""`ansible-go-aws` and ansible-doc, against real Ansible. The Go tests cover how settings are merged."""

import json
import re

from tests.ansible.support import BUILT, MODULES, NAMES, release
from tests.harness import BIN


def test_status_when_switched_on(ansible):
    status = ansible.command(BIN / "ansible-go-aws", "status").output
    assert re.search(r"Ansible: +{}\.{}\.".format(*release(ansible)), status)
    assert len(status.splitlines()) == 6
    status = ansible.command(BIN / "ansible-go-aws", "status", "--all").output
    assert dict(re.findall(r"^(\S+) +Go: (\S+)$", status, re.MULTILINE)) == NAMES


def test_status_when_off_or_on_another_installation(unswitched, spied):
    off = unswitched.command(BIN / "ansible-go-aws", "status", "--all", fails=True).output
    assert "not set up to use the Go modules" in off
    assert 'eval "$(ansible-go-aws env)"' in off
    assert re.search(r"^ansiblego.aws.ec2_asg +nothing$", off, re.MULTILINE)
    assert "another installation" in spied.command(BIN / "ansible-go-aws", "status", fails=True).output


def test_ansible_doc_lists_and_shows_every_module(ansible):
    # Ansible 2.9 neither lists collections nor looks for them on PYTHONPATH.
    if release(ansible) > (2, 9):
        listing, where, names = ["ansiblego.aws"], [], [f"ansiblego.aws.{name}" for name in MODULES]
    else:
        listing, where, names = [], ["-M", BUILT / "plugins/modules"], MODULES

    shown = ansible.command("ansible-doc", "--json", *where, *names).output
    docs, _ = json.JSONDecoder().raw_decode(shown, shown.index("{\n"))
    for name in names:
        assert docs[name]["doc"]["author"] == "The ansible-go-aws authors"
        assert docs[name]["doc"]["options"]
        assert docs[name]["examples"].strip()
        assert docs[name]["return"]
    assert "WARNING" not in ansible.command("ansible-doc", *where, *names).output
    if listing:
        listed = ansible.command("ansible-doc", "--list", *listing).output
        assert sorted(re.findall(r"^(ansiblego\S+)", listed, re.MULTILINE)) == sorted(names)
        assert "WARNING" not in listed
