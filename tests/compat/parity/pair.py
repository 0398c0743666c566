"""Sends one task to the released Python module and to our binary, each in an account of its own."""

import json
import re
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from tests.compat.parity.compare import Claims, added, differences, objections
from tests.compat.parity.state import State
from tests.harness import ROOT
from tests.harness.aws import Emulator, environment
from tests.harness.declarations import DECLARED
from tests.harness.modules import Modules, Result
from tests.harness.proxy import Call, Hook, Proxy, Reply

RELEASED = ROOT / ".venv-full/bin"
MODULE_FILE = "lib/python*/site-packages/ansible_collections/{}/plugins/modules/{}.py"


def find_counterparts() -> dict[str, str]:
    """Returns today's name of the released module that each of ours replaces. Its older names are only redirects."""
    return {
        module: f"{collection}.{name}"
        for module, declared in DECLARED.items()
        for collection in declared.replaces
        for name in declared.names
        if any(RELEASED.parent.glob(MODULE_FILE.format(collection.replace(".", "/"), name)))
    }


COUNTERPARTS = find_counterparts()

# The released modules pause for seconds between polls, which no emulator needs.
LAUNCHER = """
import runpy, sys, time
sleep = time.sleep
time.sleep = lambda seconds: sleep(min(seconds, 0.2))
runpy.run_module(sys.argv.pop(), run_name="__main__", alter_sys=True)
"""

# What Ansible itself consumes, and what tells of Python or of one HTTP exchange.
UNCOMPARED = {"invocation", "warnings", "deprecations", "_ansible_new_secrets", "exception"}
UNCOMPARED |= {"boto3_version", "botocore_version"}

# Differences that any module may show.
STEPS = {"steps": added("steps")}
AWS_ERROR = {"failure-keys": added("error", "response_metadata")}
CRASH = {"failure-keys": ["result.crashed: * -> absent", *added("msg", "error", "response_metadata")]}

# A task that fails on one side only has a message there, and a result on the other.
WE_FAIL = ["result.failed: false -> true", "result.msg: absent -> 'text'", "result.*: * -> absent"]
THEY_FAIL = ["result.failed: true -> false", "result.*: * -> *"]

TIME = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(\.\d+)?")


@dataclass
class Account:
    moto: Emulator
    proxy: Proxy
    hook: Hook = lambda call: None
    made: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def aws(self) -> Emulator:
        """What the modules reach: moto, or the strict fake in front of it."""
        return Emulator(self.proxy.upstream)

    def begin(self, step: int) -> None:
        """Has moto's random ids depend only on the step and the write, so that both accounts draw the same ones."""

        def forward(call: Call) -> Reply:
            with self.lock:
                self.made[call.action] += 1
                if call.writes:
                    self.moto.seed_ids((step, call.action, self.made[call.action]))
                return self.hook(call) or call.forward()

        self.made.clear()
        self.proxy.calls.clear()
        self.proxy.hook = forward


def run_released(name: str, args: dict[str, Any], env: dict[str, str]) -> Result:
    collection, _, module = name.rpartition(".")
    command = [RELEASED / "python", "-c", LAUNCHER, f"ansible_collections.{collection}.plugins.modules.{module}"]
    sent = json.dumps({"ANSIBLE_MODULE_ARGS": args | {"_ansible_no_log": True}})
    process = subprocess.run(command, input=sent, env=env, cwd=env["HOME"], capture_output=True, text=True, timeout=120)
    if not process.stdout.strip():
        assert "Traceback" in process.stderr, f"{name} printed no result: {process.stderr}"
        return {"failed": True, "crashed": process.stderr.splitlines()[-1]}
    result: Result = json.loads(process.stdout)
    return result


def comparable(result: Result) -> Result:
    """Returns the result as a playbook sees it. Of a failure's prose, only its presence counts."""
    seen = {"changed": False, "failed": False} | {key: result[key] for key in result.keys() - UNCOMPARED}
    if seen["failed"] and "msg" in seen:
        seen["msg"] = "text"
    if "response_metadata" in seen:
        seen["response_metadata"] = seen["response_metadata"]["http_status_code"]
    return seen


def timeless(value: Any) -> Any:
    """Keeps the form of each timestamp, but not the moment."""
    return json.loads(TIME.sub(r"date\1time", json.dumps(value, default=str)))


@dataclass
class Pair:
    """Set `module`, `watched` (readers from state.py) and `usual` (differences that any step may show), then `run`."""

    released: Account
    ours: Account
    home: Path
    subtests: pytest.Subtests
    module: str = ""
    watched: Sequence[Callable[[Emulator], State]] = ()
    usual: Claims = field(default_factory=dict)
    step: int = 0

    def both(self, act: Callable[[Account], Any]) -> list[Any]:
        self.step += 1
        with ThreadPoolExecutor() as pool:
            return list(pool.map(act, (self.released, self.ours)))

    def prepare(self, build: Callable[[Emulator], Any]) -> Any:
        """Builds the same things, with the same ids, in both accounts."""
        self.step += 1
        built = []
        for account in (self.released, self.ours):
            account.moto.seed_ids(self.step)
            built.append(build(account.aws))
        return built[0]

    def deny(self, action: str) -> None:
        def hook(call: Call) -> Reply | None:
            return call.error("AccessDenied", "not authorized", 403) if call.action == action else None

        self.released.hook = self.ours.hook = hook

    def run(
        self,
        title: str,
        args: dict[str, Any],
        *,
        differs: Claims | None = None,
        check: bool = False,
        fails: str | None = None,
        env: dict[str, str] | None = None,
        **outcome: Any,
    ) -> Result:
        """Compares results and state, and returns our result.

        Agreement alone could be two failures or two empty lists. So ours must fail only with `fails`, a text that both
        messages hold, and must have the keys in `outcome`, where a number given for a list is its length.
        """
        name = COUNTERPARTS[self.module]
        sent = {"_ansible_module_name": name, "_ansible_check_mode": check, **args}

        def observe(account: Account) -> tuple[Result, Any]:
            account.begin(self.step)
            # With nothing to watch the task is a read, and in one account even timestamps must agree.
            variables = environment((account if self.watched else self.released).proxy.url, self.home) | (env or {})
            variables = {key: value for key, value in variables.items() if value}
            if account is self.released:
                result = run_released(name, sent, variables)
            else:
                result = Modules(variables).call(self.module, sent)
            seen = {"result": comparable(result)} | {read.__name__: read(account.aws) for read in self.watched}
            return result, timeless(seen) if self.watched else seen

        (theirs, their_view), (ours, our_view) = self.both(observe)
        problems = objections(list(differences(their_view, our_view)), differs or {}, STEPS | self.usual)
        if bool(ours.get("failed")) != (fails is not None):
            problems.append(f"ours {'failed' if fails is None else 'did not fail'}")
        if fails and any(result.get("failed") and fails not in result.get("msg", fails) for result in (theirs, ours)):
            problems.append(f"a message lacks {fails!r}")
        for key, wanted in outcome.items():
            got = ours.get(key)
            if wanted != (len(got) if isinstance(got, list) and isinstance(wanted, int) else got):
                problems.append(f"{key} is {got!r}, not {wanted!r}")
        if check and self.ours.proxy.writes:
            problems.append(f"check mode wrote: {self.ours.proxy.writes}")
        with self.subtests.test(title):
            if problems:
                messages = [f"released said: {theirs.get('msg')}", f"ours said: {ours.get('msg')}"]
                pytest.fail("\n".join(problems + messages), pytrace=False)
        return ours
