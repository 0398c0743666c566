"""A module is started while Ansible still prepares its task."""

import os

from tests.ansible.support import options, wait_for, write

# Runs while Ansible templates the options. Returns once that many spies have started, and can change the environment.
LOOKUP = """
import os, pathlib, time
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **environment):
        starts, count = pathlib.Path(terms[0]), int(terms[1])
        deadline = time.monotonic() + 45
        while not (starts.exists() and len(starts.read_text().split()) >= count):
            assert time.monotonic() < deadline, "the module was not started early"
            time.sleep(0.01)
        os.environ.update(environment)
        return ["started"]
"""


def once_started(starts, count="1", more=""):
    return f"{{{{ lookup('started', '{starts}', {count}{more}) }}}}"


def is_gone(process):
    try:
        os.kill(int(process), 0)
    except ProcessLookupError:
        return True
    return False


def started(starts):
    """Returns how many spies have noted their start in a file. All must end."""
    processes = starts.read_text().split() if starts.exists() else []
    wait_for(lambda: all(map(is_gone, processes)))
    return len(processes)


def test_a_module_starts_early_and_is_used_only_if_it_fits(spied, tmp_path):
    write(tmp_path, {"lookup_plugins/started.py": LOOKUP, "library/ec2_lc": "#!/bin/sh\n# WANT_JSON\necho '{}'\n"})

    def task(name, value, module="ec2_asg", variable="", **keywords):
        environment = {"SPY_STARTS": str(tmp_path / name), "SPY_VARIABLE": variable}
        return {"name": name, module: {"name": value}, "environment": environment, **keywords}

    changed = task("changed", once_started(tmp_path / "changed", more=", SPY_VARIABLE='late'"))
    del changed["environment"]["SPY_VARIABLE"]
    variables = {"aws": {"profile": "live"}, "whole": {"SPY_STARTS": str(tmp_path / "whole")}}
    run = spied.tasks(
        [
            task("plain", once_started(tmp_path / "plain")),
            changed,
            task("failed", once_started(tmp_path / "failed") + "{{ undefined_name }}", ignore_errors=True),
            task("skipped", "web", when=False),
            task("foreign", "web", module="ec2_lc"),
            task("variable", once_started(tmp_path / "variable"), variable="{{ aws.profile }}", vars=variables),
            task("whole", once_started(tmp_path / "whole"), environment="{{ whole }}", vars=variables),
            task("loop", once_started(tmp_path / "loop", "item") + "{{ item }}", loop=[1, 2, 3]),
            task("each", "web", variable="{{ item }}", loop=["a", "a", "b", "c", "c"]),
        ]
    )

    assert options(run.result("plain")) == {"name": "started"}
    assert run.result("changed")["variable"] == "late"
    assert run.result("variable")["variable"] == "live"
    assert [options(item)["name"] for item in run.result("loop")["results"]] == ["started1", "started2", "started3"]
    assert [item["variable"] for item in run.result("each")["results"]] == ["a", "a", "b", "c", "c"]
    counts = {"plain": 1, "changed": 2, "failed": 1, "skipped": 0, "foreign": 0, "variable": 1, "whole": 1}
    assert {name: started(tmp_path / name) for name in counts} == counts
    assert started(tmp_path / "loop") in (3, 4)  # one more may be killed before it has noted its start
