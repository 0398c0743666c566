"""Runs a case on both sides, each in an emulated account of its own, and keeps the replies."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.bench.cases import Case, Scenario
from tests.bench.replay import Exchange, Tape, key_of, on_the_wire
from tests.bench.timing import OURS, PYTHON, Command
from tests.bench.trust import PYTHONPATH
from tests.compat.parity.compare import differences, matching
from tests.compat.parity.pair import COUNTERPARTS, RELEASED, Account, comparable, timeless
from tests.harness import BIN
from tests.harness.aws import environment, strict_autoscaling
from tests.harness.modules import Result
from tests.harness.proxy import Call, Hook, Reply

EXECUTABLE = BIN / "ansible-go-aws"


class Sleeps:
    """The pauses that the released modules make of their own accord."""

    def __init__(self, home: Path) -> None:
        self.log = home / "sleeps"
        self.log.touch()
        self.noted = {"PYTHONPATH": PYTHONPATH, "BENCH_SLEEPS": str(self.log)}
        # With a fixed seed its sets, and so its requests, keep their order.
        self.skipped = self.noted | {"BENCH_SKIP_SLEEPS": "1", "PYTHONHASHSEED": "0"}

    def take(self) -> float:
        """Returns their sum since the last call."""
        total = sum(map(float, self.log.read_text().split()))
        self.log.write_text("")
        return total


def without_internals(result: Result) -> Result:
    return {key: value for key, value in result.items() if not key.startswith("_ansible_")}


def assert_same_answer(case: Case, results: dict[str, Result]) -> None:
    ours = results[OURS]
    assert ours["changed"] == case.changes, f"{case.title}: changed is {ours['changed']}"
    if case.lists:
        key, length = case.lists
        assert len(ours[key]) == length, f"{case.title}: {len(ours[key])} {key}"
    if PYTHON in results:
        theirs, ours = (timeless(comparable(without_internals(results[side]))) for side in (PYTHON, OURS))
        found = [] if theirs == ours else list(differences(theirs, ours))
        known = set().union(*(matching(pattern, found) for pattern in ("*: absent -> *", *case.differs)))
        unknown = [line for line in found if line not in known]
        assert not unknown, f"{case.title}: the answers differ: {unknown[:10]}"


def name_of(case: Case) -> str:
    """The name by which a playbook calls the module today."""
    return COUNTERPARTS.get(case.module, case.module)


@dataclass(frozen=True)
class Recording:
    case: Case
    tapes: dict[str, Tape]
    results: dict[str, Result]

    def verify(self, side: str, result: Result) -> None:
        """Fails unless a side's result agrees with what the other side got while recording."""
        assert_same_answer(self.case, self.results | {side: result})


@dataclass
class Recorder:
    accounts: dict[str, Account]
    home: Path
    step: int = 0

    def prepare(self, scenario: Scenario) -> list[Case]:
        """Empties both accounts, and fills them with the same things under the same ids."""
        for account in self.accounts.values():
            account.moto.reset()
            account.moto.seed_ids(0)
            cases = scenario(account.aws)
        return cases

    @contextmanager
    def on_the_fake(self, binary: Path) -> Iterator[None]:
        """Has our strict fake answer for groups and balancers. Nothing boots, so a refresh stays under way."""
        with ExitStack() as stack:
            for account in self.accounts.values():
                fake = strict_autoscaling(binary, account.moto, "100h", every_fake=True)
                account.proxy.upstream = stack.enter_context(fake)
                stack.callback(setattr, account.proxy, "upstream", account.moto.url)
            yield

    def command(self, side: str, case: Case, env: dict[str, str]) -> Command:
        """The module as a process of its own. Python's is spared Ansible's wrapper, and finds its bytecode ready."""
        name = name_of(case)
        args = case.args | {"_ansible_module_name": name, "_ansible_no_log": True}
        file = self.home / f"{side}.json"
        file.write_text(json.dumps(args if side == OURS else {"ANSIBLE_MODULE_ARGS": args}))
        if side == OURS:
            return Command([EXECUTABLE, "--module", case.module, file], env, file.with_suffix(".out"))
        collection, _, module = name.rpartition(".")
        argv: list[str | Path] = [
            RELEASED / "python",
            "-m",
            f"ansible_collections.{collection}.plugins.modules.{module}",
        ]
        return Command([*argv, file], env | Sleeps(self.home).skipped, file.with_suffix(".out"))

    def environment(self, side: str) -> dict[str, str]:
        return environment(self.accounts[side].proxy.url, self.home)

    def listen(self, side: str, hook: Hook = lambda call: None) -> Tape:
        """Returns a tape that gets the side's calls from now on."""
        account = self.accounts[side]
        tape: Tape = []

        def keep(call: Call) -> Reply:
            request = key_of(call.body)
            reply = hook(call) or call.forward()
            tape.append(Exchange(request, on_the_wire(reply)))
            return reply

        account.hook = keep
        account.begin(self.step)
        return tape

    def record(self, case: Case) -> Recording:
        """Fails unless the two sides' answers agree."""
        self.step += 1
        tapes, results = {}, {}
        for side in (PYTHON, OURS) if case.module in COUNTERPARTS else (OURS,):
            tapes[side] = self.listen(side, case.hook)
            command = self.command(side, case, self.environment(side))
            command.run()
            results[side] = json.loads(command.output.read_bytes())
        assert_same_answer(case, results)
        return Recording(case, tapes, results)
