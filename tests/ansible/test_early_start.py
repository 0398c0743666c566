"""A module is started while Ansible still prepares its task."""

import os

import pytest

from tests.ansible.support import options, write

# Runs while Ansible templates the options. Returns once the spy has started, and can then change the environment.
LOOKUP = """
import os, time
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **environment):
        deadline = time.monotonic() + 45
        while not (os.path.exists(terms[0]) and os.path.getsize(terms[0])):
            assert time.monotonic() < deadline, "the module was not started early"
            time.sleep(0.01)
        os.environ.update(environment)
        return ["started"]
"""


def test_a_module_starts_early_and_is_used_only_if_it_fits(spied, tmp_path):
    write(tmp_path, {"lookup_plugins/started.py": LOOKUP, "library/ec2_lc": "#!/bin/sh\n# WANT_JSON\necho '{}'\n"})

    def task(name, value, module="ec2_asg", **keywords):
        return {"name": name, module: {"name": value}, "environment": {"SPY_STARTS": str(tmp_path / name)}, **keywords}

    def once_started(name, more=""):
        return f"{{{{ lookup('started', '{tmp_path / name}'{more}) }}}}"

    run = spied.tasks(
        [
            task("plain", once_started("plain")),
            task("changed", once_started("changed", ", SPY_VARIABLE='late'")),
            task("failed", once_started("failed") + "{{ undefined_name }}", ignore_errors=True),
            task("skipped", "web", when=False),
            task("foreign", "web", module="ec2_lc"),
        ]
    )

    def started(name):
        return (tmp_path / name).read_text().split() if (tmp_path / name).exists() else []

    assert options(run.result("plain")) == {"name": "started"}
    assert run.result("changed")["variable"] == "late"
    counts = {name: len(started(name)) for name in ("plain", "changed", "failed", "skipped", "foreign")}
    assert counts == {"plain": 1, "changed": 2, "failed": 1, "skipped": 0, "foreign": 0}
    for process in (*started("plain"), *started("changed"), *started("failed")):
        with pytest.raises(ProcessLookupError):
            os.kill(int(process), 0)
