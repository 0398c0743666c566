"""The ways of running a task on the controller."""

import json
import threading
import time
from unittest.mock import ANY

import pytest

from tests.ansible.support import (
    binary,
    command_lines,
    files_holding,
    options,
    play,
    press_ctrl_c,
    release,
    running,
    says,
    wait_for,
    write,
)
from tests.harness import BIN

TRUST = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}],
}


def role_names(aws):
    return sorted(role["RoleName"] for role in aws.client("iam").list_roles()["Roles"])


def test_a_local_task_runs_the_binary_where_it_lies(spied, spies, tmp_path):
    (tmp_path / "plays").mkdir()
    task = {"ec2_asg": {"name": "web"}, "environment": [{"SPY_VARIABLE": "outer"}, {"SPY_VARIABLE": "{{ 1 == 1 }}"}]}
    (tmp_path / "plays/site.yml").write_text(json.dumps([play([task])]))
    run = spied.playbook(tmp_path / "plays/site.yml", "--check", "--diff", "-vvv")

    result = run.tasks[0].result
    assert result["ran"].startswith(str(spies))
    assert (result["variable"], result["cwd"]) == ("True", str(tmp_path / "plays"))
    assert (result["received"]["ansible:check_mode"], result["received"]["ansible:diff"]) == (True, True)
    assert " EXEC " not in run.output
    assert " PUT " not in run.output


def test_values_arrive_whole_in_place_and_through_async(spied, tmp_path):
    (tmp_path / "password").write_text("open sesame")
    vault = ("--vault-password-file", "password")
    encrypted = spied.command("ansible-vault", "encrypt_string", *vault, "hidden", "--output", "-").output
    vaulted = encrypted[encrypted.index("!vault") :].partition("Encryption successful")[0].replace("\n", "\n    ")
    run = spied.play(
        f"""
- hosts: localhost
  gather_facts: false
  tasks:
    - ec2_lc: &options
        vaulted: {vaulted}
        day: 2017-12-01
        awkward: !unsafe "it's \\"$HOME\\" `id` {{{{ x }}}} \\\\n %s\\n名前"
        large: "{{{{ 'x' * 300000 }}}}"
      register: in_place
    - ec2_lc: *options
      async: 60
      poll: 1
      register: detached
    # The newest Ansible hides a vaulted value from callbacks.
    - assert:
        that: in_place.received.vaulted == detached.received.vaulted == 'hid' ~ 'den'
""",
        *vault,
    )
    awkward = 'it\'s "$HOME" `id` {{ x }} \\n %s\n名前'
    expected = {"vaulted": ANY, "day": "2017-12-01", "awkward": awkward, "large": "x" * 300000}
    assert [options(task.result) for task in run.tasks[:2]] == [expected, expected]


CALLING_ACTION = """
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return self._execute_module(self._task.args["module"], {"data": "passed"}, task_vars=task_vars)
"""


def test_another_action_plugin_can_run_a_module(spied, tmp_path):
    write(tmp_path, {"action_plugins/call.py": CALLING_ACTION, "library/call.py": ""})
    ours = ["ec2_asg_facts", "amazon.aws.autoscaling_group_info", "ansiblego.aws.ec2_asg_facts"]
    tasks = [{"name": name, "call": {"module": name}, "environment": {"SPY_VARIABLE": "set"}} for name in ours]
    run = spied.tasks([*tasks, {"name": "ping", "call": {"module": "ping"}}], "--check")
    for name in ours:
        result = run.result(name)
        assert (result["module"], options(result), result["variable"]) == ("ec2_asg_facts", {"data": "passed"}, "set")
        assert result["received"]["ansible:module_name"] == name
        assert result["received"]["ansible:check_mode"]
    assert run.result("ping")["ping"] == "passed"


def test_loops_until_and_no_log(spied):
    run = spied.tasks(
        [
            {"name": "loop", "ec2_asg": {"name": "{{ item }}"}, "loop": ["a", "b"]},
            {
                "name": "until",
                "ec2_asg": {},
                "register": "seen",
                "until": "seen.attempts | default(0) == 2",
                "retries": 3,
                "delay": 0,
            },
            {"name": "quiet", "ec2_asg": {"name": "{{ 'un' ~ 'seen' }}"}, "no_log": True, "register": "quiet"},
            {"assert": {"that": "quiet.received['ansible:no_log']"}},
        ],
        "-vvvv",
    )
    assert [options(item) for item in run.result("loop")["results"]] == [{"name": "a"}, {"name": "b"}]
    assert (run.result("until")["attempts"], binary(run.result("until"))) == (2, "ec2_asg")
    assert "unseen" not in run.output


def test_check_mode_tells_a_module_that_until_runs_it_again(spied):
    task = {"ec2_instance_info": {}, "loop": ["a", "b"], "register": "seen", "retries": 3, "delay": 0}
    run = spied.tasks([{"name": "wait", **task, "until": "'ansible:retried' in seen.received"}], "--check")
    assert [item["attempts"] for item in run.result("wait")["results"]] == [2, 2]


def test_a_retried_async_task_keeps_its_aws_variables(ansible, proxy, tmp_path):
    task = {
        "iam_role_info": {},
        "environment": {"AWS_ACCESS_KEY_ID": "from-the-task", "AWS_SECRET_ACCESS_KEY": "its-own-secret"},
        "async": 60,
        "poll": 1,
        "register": "seen",
        "until": "seen.attempts | default(0) == 2",
        "delay": 0,
    }
    ansible.tasks([task], env={"ANSIBLE_ASYNC_DIR": str(tmp_path / "jobs")})
    assert ["=from-the-task/" in call.headers["Authorization"] for call in proxy.calls] == [True, True]


def test_ad_hoc_commands(ansible, aws):
    pairs = f"name=web assume_role_policy_document='{json.dumps(TRUST)}' max_session_duration=7200"
    preview = ansible.adhoc("iam_role", pairs, "--check", "--diff")
    assert preview.tasks[0].status == "changed"
    assert "+++ after" in preview.output
    assert role_names(aws) == []

    ansible.adhoc("amazon.aws.iam_role", pairs)
    # Ansible 2.9 takes no JSON after -a.
    query = json.dumps({"name": "web"}) if release(ansible) > (2, 9) else "name=web"
    assert ansible.adhoc("iam_role_facts", query).tasks[0].result["iam_roles"][0]["max_session_duration"] == 7200


def test_twenty_forks(ansible, aws):
    hosts = [f"node{number:02}" for number in range(20)]
    task = {"iam_role": {"name": "{{ inventory_hostname }}", "assume_role_policy_document": TRUST}}
    plays = [play([task], hosts="all", connection="local")]
    assert len(ansible.play(json.dumps(plays), "-i", ",".join(hosts), "--forks", "20").changed) == 20
    assert role_names(aws) == hosts


@pytest.mark.parametrize("keywords", [{}, {"async": 60, "poll": 1}], ids=["in place", "async"])
def test_secrets_reach_no_log_command_line_or_file(ansible, proxy, tmp_path, keywords):
    secret = "s3cr3t-" + "k3y"
    seen = []
    proxy.hook = lambda call: seen.append((command_lines(), files_holding(secret, tmp_path)))
    hidden = "{{ 's3cr3t-' ~ 'k3y' }}"
    tasks = [
        {"iam_role_info": {"access_key": "id", "secret_key": hidden}, **keywords},
        {"iam_role_info": {}, "environment": {"AWS_SECRET_ACCESS_KEY": hidden}, **keywords},
    ]
    directories = {"ANSIBLE_ASYNC_DIR": str(tmp_path / "jobs"), "ANSIBLE_REMOTE_TMP": str(tmp_path / "remote")}
    run = ansible.tasks(tasks, "-vvvv", env=directories)

    assert secret not in run.output
    assert len(seen) == 2
    for commands, files in seen:
        assert "/ansible-go-aws --module iam_role_facts -" in commands
        assert secret not in commands
        assert files == []
    assert files_holding(secret, tmp_path) == []


def test_polling_an_async_task_shows_none_of_its_environment(spied):
    task = {"ec2_asg": {}, "environment": {"SPY_VARIABLE": "{{ item }}"}, "async": 60, "poll": 1, "loop": ["1", "2"]}
    task["environment"]["TOKEN"] = "{{ 'hid' ~ 'den' }}-task"
    block = {"block": [task], "environment": "{{ {'https_proxy': 'hid' ~ 'den-block'} }}"}
    run = spied.play(json.dumps([play([block], environment={"VAULT_TOKEN": "hidden-play"})]), "-vvvv")
    assert [item["variable"] for item in run.tasks[0].result["results"]] == ["1", "2"]
    assert "hidden-" not in run.output


def test_ctrl_c_waits_for_the_clean_up(spied, tmp_path):
    progress = tmp_path / "progress"
    with running(spied, [play([{"ec2_asg": {}, "environment": {"SPY_PROGRESS": str(progress)}}])]) as process:
        wait_for(lambda: says(progress, "started"))
        press_ctrl_c(process)
    assert says(progress, "cleaned")
    assert "ec2_asg: put back" in (tmp_path / "output.txt").read_text()


def test_a_loop_of_quick_items_ends_when_ansible_is_killed(ansible, proxy):
    with running(ansible, [play([{"ec2_asg_info": {}, "loop": "{{ range(5000) | list }}"}])]):
        wait_for(lambda: proxy.calls)
    time.sleep(2)
    calls = len(proxy.calls)
    time.sleep(1)
    assert len(proxy.calls) == calls


def test_ctrl_c_cancels_a_real_module(ansible, proxy, tmp_path):
    finished = threading.Event()
    proxy.hook = lambda call: None if finished.wait(120) else call.forward()
    with running(ansible, [play([{"ec2_asg_info": {}}])]) as process:
        wait_for(lambda: proxy.calls)
        press_ctrl_c(process)
    finished.set()
    assert (tmp_path / "output.txt").read_text().count("ec2_asg_facts: ") >= 2


def test_the_filter(ansible):
    def group(name, serial):
        return {"auto_scaling_group_name": name, "tags": [{"key": "deployment_serial", "value": serial}]}

    variables = {"found": [group("a", "10"), group("b", "9")], "odd": [group("compute x", "x")]}
    variables["previewed"] = [group("a", "3") | {"auto_scaling_group_arn": "made-in-check-mode:group/a"}]
    expressions = {
        "previewed | scale_groups_serial": "3",
        "[] | scale_groups_serial(true)": "1",
        "found | scale_groups_serial": "9",
        "found | scale_groups_serial('yes')": "10",
        "found | selectattr('auto_scaling_group_name', 'eq', 'a') | ansiblego.aws.scale_groups_serial(true)": "11",
    }
    tasks = [{"name": text, "debug": {"msg": f"{{{{ {text} }}}}"}} for text in expressions]
    tasks += [
        {"name": "odd", "debug": {"msg": "{{ odd | scale_groups_serial }}"}, "ignore_errors": True},
        {"name": "unset", "debug": {"msg": "{{ mistyped | scale_groups_serial }}"}, "ignore_errors": True},
        {"name": "half set", "debug": {"msg": "{{ found | scale_groups_serial(mistyped) }}"}, "ignore_errors": True},
    ]
    run = ansible.tasks(tasks, variables=variables)
    assert {text: str(run.result(text)["msg"]) for text in expressions} == expressions
    assert "compute x" in run.result("odd")["msg"]
    assert "'mistyped' is undefined" in run.result("unset")["msg"]
    assert "'mistyped' is undefined" in run.result("half set")["msg"]


def test_a_binary_needs_no_plugin(unswitched):
    from_bin = {"ANSIBLE_LIBRARY": str(BIN)}
    assert unswitched.adhoc("iam_role_facts", env=from_bin).tasks[0].result["iam_roles"] == []
