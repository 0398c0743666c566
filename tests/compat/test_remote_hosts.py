"""Tasks that run over SSH or as another user. They need sshd, and root or sudo without a password."""

import json
import os
import pwd
import shutil
import time
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGKILL, SIGTERM

import pytest

from tests.ansible.rollout import AT_REST, Rollout
from tests.ansible.support import (
    COLLECTION,
    SPY,
    add_spy,
    command_lines,
    files_holding,
    options,
    play,
    press_ctrl_c,
    running,
    says,
    spy_installation,
    switched_to,
    wait_for,
    write,
)
from tests.harness import BIN, ROOT
from tests.harness.ansible import with_ansible
from tests.harness.sshd import aws_settings, ssh_host

every_version = pytest.mark.parametrize("venv", [".venv-2.9", ".venv-2.16", ".venv-newest"], indirect=True)
both_ways = pytest.mark.parametrize("pipelining", ["true", "false"], indirect=True)


@pytest.fixture
def host(env):
    with ssh_host(env) as running_host:
        yield running_host


@pytest.fixture
def venv(request):
    return ROOT / getattr(request, "param", ".venv-newest")


@pytest.fixture
def pipelining(request):
    return getattr(request, "param", "true")


@pytest.fixture
def settings(env, venv, pipelining, host, tmp_path):
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": {"bastion": host.variables}}}))
    return with_ansible(env, venv) | {
        "ANSIBLE_INVENTORY": str(tmp_path / "hosts.json"),
        "ANSIBLE_PIPELINING": pipelining,
        "ANSIBLE_REMOTE_TMP": str(host.tmp),
        "ANSIBLE_ASYNC_DIR": str(host.tmp / "jobs"),
        "ANSIBLE_SSH_CONTROL_PATH_DIR": str(host.directory / "control"),
    }


@pytest.fixture
def real(settings, tmp_path):
    return switched_to(ROOT, settings, tmp_path)


@pytest.fixture
def spies(tmp_path):
    return spy_installation(tmp_path)


@pytest.fixture
def spied(spies, settings, tmp_path):
    return switched_to(spies, settings, tmp_path)


def uploads(run):
    return len([line for line in run.output.splitlines() if "> PUT " in line and "/ansible-go-aws TO " in line])


def remotely(name="ec2_asg", arguments=None, **keywords):
    return {name: arguments or {}, "delegate_to": "bastion", **keywords}


@every_version
@both_ways
def test_one_file_is_copied_once_for_all_modules_and_shows_no_secret(real, host, env, proxy):
    secret = env["AWS_SECRET_ACCESS_KEY"]
    seen = []
    proxy.hook = lambda call: seen.append((command_lines(), files_holding(secret, host.tmp)))
    tasks = [
        remotely("iam_role_info", **{"async": 60, "poll": 1}),
        remotely("iam_role_info", become=True),
        remotely("iam_role_facts", {"access_key": "id", "secret_key": secret}),
        remotely("scale_groups_serial", {"groups": []}),
    ]
    run = real.play(json.dumps([play(tasks, environment=aws_settings(env))]), "-vvvv")

    assert [task.result["iam_roles"] for task in run.tasks[:3]] == [[], [], []]
    assert run.tasks[3].result["serial"] == 1
    (copy,) = host.store.iterdir()
    assert copy.read_bytes() == (BIN / "ansible-go-aws").read_bytes()
    assert host.store.stat().st_mode & 0o077 == 0
    assert uploads(run) == 1

    assert secret not in run.output
    assert len(seen) == 3
    for commands, files in seen:
        assert f"{copy} --module iam_role_facts -" in commands
        assert (secret in commands, files) == (False, [])
    assert files_holding(secret, host.tmp) == []


@every_version
def test_a_later_task_is_one_round_trip(spied):
    spied.tasks([remotely()])
    task = remotely(arguments={"name": "it's $HOME"}, environment={"SPY_VARIABLE": "a 'b' $c"})
    run = spied.tasks([task], "-vvv", "--check")
    result = run.tasks[0].result
    assert (options(result), result["variable"]) == ({"name": "it's $HOME"}, "a 'b' $c")
    assert result["received"]["ansible:check_mode"]
    assert run.output.count("SSH: EXEC") == 1


def test_a_damaged_or_outdated_copy_is_replaced(spied, spies, host):
    spied.tasks([remotely()])
    (copy,) = host.store.iterdir()
    copy.write_text("#!/bin/sh\necho '{}'\n".ljust(len(SPY)))  # the same size
    assert spied.tasks([remotely()]).tasks[0].result["ran"] == str(copy)

    checked = copy.stat()
    copy.write_text("")
    os.utime(copy, (checked.st_atime, checked.st_mtime))  # the same date, as after a crash
    assert spied.tasks([remotely()]).tasks[0].result["ran"] == str(copy)

    checked = copy.stat()
    copy.write_bytes(bytes(checked.st_size))
    os.utime(copy, (checked.st_atime, checked.st_mtime))  # the same size and date, so one task fails
    run = spied.tasks([remotely(ignore_errors=True), remotely()])
    assert run.tasks[-1].result["ran"] == str(copy)

    (platform,) = os.listdir(spies / COLLECTION / "bin")
    (host.store / f"ec2_asg-{platform}-123").touch()  # as 0.1.0 left it
    releases = [f"{SPY}# release {number}\n" for number in (2, 3)]
    for release in releases:
        add_spy(spies / COLLECTION, platform, release)
        spied.tasks([remotely()])
    assert sorted(path.read_text() for path in host.store.iterdir()) == releases


STAGING_ACTION = """
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        directory = self._make_tmp_path()
        result = self._execute_module("ec2_asg", {}, task_vars=task_vars)
        return dict(result, kept=self._remote_file_exists(directory))
"""


def test_another_action_plugin_runs_a_module_and_keeps_its_files(spied, host):
    write(spied.cwd, {"action_plugins/stage.py": STAGING_ACTION, "library/stage.py": ""})
    task = {"stage": {}, "delegate_to": "bastion"}
    result = spied.tasks([task]).tasks[0].result
    (copy,) = host.store.iterdir()
    assert (result["ran"], result["kept"]) == (str(copy), True)


def test_a_later_task_computes_no_checksum(spied, host):
    spied.tasks([remotely()])
    (copy,) = host.store.iterdir()
    copy.touch()  # the next task checks it, and later ones trust it again
    spied.tasks([remotely()])
    for name in ("sha256sum", "shasum"):
        (host.path / name).symlink_to("/bin/false")
    assert uploads(spied.tasks([remotely()], "-vvv")) == 0


def test_a_copy_that_arrives_damaged_is_never_run(spied, spies, host):
    (source,) = (spies / COLLECTION).glob("bin/*/ansible-go-aws")
    source.write_text(SPY + "# not what was checksummed\n")
    assert "SHA-256" in spied.tasks([remotely()], fails=True).failure
    assert list(host.store.iterdir()) == []


def test_a_directory_that_others_can_write_is_refused(spied, host):
    spied.tasks([remotely()])
    host.store.chmod(0o770)
    assert f"refusing to run a binary from {host.store}" in spied.tasks([remotely()], fails=True).failure


def test_another_platform_gets_its_own_binary_or_is_told_what_to_install(spied, spies, host):
    host.pretend_to_be("Darwin arm64")
    shutil.rmtree(spies / COLLECTION / "bin/darwin_arm64", ignore_errors=True)
    assert "make install PLATFORMS=darwin_arm64" in spied.tasks([remotely()], fails=True).failure

    add_spy(spies / COLLECTION, "darwin_arm64", SPY + "# for a Mac\n")
    assert Path(spied.tasks([remotely()]).tasks[0].result["ran"]).read_text().endswith("# for a Mac\n")

    build = spies / COLLECTION / "bin/darwin_arm64/build.json"
    build.write_text(json.dumps(json.loads(build.read_text()) | {"version": "0.0.1"}))
    assert "make install PLATFORMS=darwin_arm64" in spied.tasks([remotely()], fails=True).failure


def test_forks_that_share_a_host_install_one_copy(spied, host):
    plays = [play([remotely()], hosts="all:!bastion")]
    others = ",".join(f"node{number}" for number in range(8))
    run = spied.play(json.dumps(plays), "-i", "hosts.json", "-i", others, "--forks", "8", "-vvv")
    assert uploads(run) == 1
    assert [task.status for task in run.tasks] == ["ok"] * 8
    assert len(list(host.store.iterdir())) == 1


@every_version
@both_ways
def test_ctrl_c_cancels_a_remote_module(spied, host):
    progress = host.tmp / "progress"
    with running(spied, [play([remotely(environment={"SPY_PROGRESS": str(progress)})])]) as process:
        wait_for(lambda: says(progress, "started"))
        press_ctrl_c(process)
    assert says(progress, "cleaned")


@every_version
@both_ways
def test_become(spied, host):
    """nobody cannot read the installation, so even on the controller it gets a copy of its own."""
    nobody = {"become": True, "become_user": "nobody", "environment": {"SPY_VARIABLE": "kept"}}
    tasks = [{"ec2_asg": {}, **nobody}, remotely("ec2_lc", **nobody), {"ec2_asg": {}, "become": True}]
    run = spied.tasks(tasks)
    uid = pwd.getpwnam("nobody").pw_uid
    assert [(task.result["uid"], task.result["variable"]) for task in run.tasks] == [
        (uid, "kept"),
        (uid, "kept"),
        (0, ""),
    ]
    assert [Path(task.result["ran"]).parent for task in run.tasks[:2]] == [host.tmp / f"ansible-go-aws-{uid}"] * 2


@every_version
@pytest.mark.parametrize(
    ("way", "pipelining", "number", "whom"),
    [
        ("ssh", "true", SIGTERM, "main"),
        ("ssh", "false", SIGTERM, "group"),
        ("ssh", "true", SIGKILL, "main"),
        ("ssh", "false", SIGHUP, "group"),
        ("become", "false", SIGTERM, "main"),
        ("become", "true", SIGINT, "group"),
        ("become", "true", SIGKILL, "group"),
    ],
    indirect=["pipelining"],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_signal_undoes_a_rollout(real, env, strict, proxy, way, number, whom):
    keywords = {"delegate_to": "bastion"} if way == "ssh" else {"become": True, "become_user": "nobody"}
    Rollout(strict, proxy).assert_undone_by(number, whom, real, keywords | {"environment": aws_settings(env)})


@pytest.mark.parametrize("venv", [".venv-2.16"], indirect=True)  # later workers are outside the process group
@pytest.mark.parametrize(
    "keywords", [{"delegate_to": "bastion"}, {"become": True, "become_user": "nobody"}], ids=["ssh", "become"]
)
def test_a_second_signal_does_not_end_the_wait(real, env, strict, proxy, keywords):
    rollout = Rollout(strict, proxy)
    with rollout.started(real, keywords | {"environment": aws_settings(env)}) as process:
        os.killpg(process.pid, SIGINT)
        time.sleep(0.3)
        os.killpg(process.pid, SIGTERM)
        process.wait(45)
        assert rollout.state() == AT_REST
