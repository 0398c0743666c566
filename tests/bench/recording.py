"""Runs a case on both sides, each in an emulated account of its own, and keeps the replies."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.bench.cases import Case, Scenario
from tests.bench.replay import Tape
from tests.bench.timing import OURS, PYTHON, Command
from tests.compat.parity.compare import differences, matching
from tests.compat.parity.pair import COUNTERPARTS, RELEASED, Account, comparable, timeless
from tests.harness import BIN
from tests.harness.aws import environment, strict_autoscaling
from tests.harness.modules import Result
from tests.harness.proxy import Call, Hook, Reply


class Sleeps:
    """The pauses that the released modules make of their own accord."""

    def __init__(self, home: Path) -> None:
        self.log = home / "sleeps"
        self.log.touch()
        self.noted = {"PYTHONPATH": str(Path(__file__).with_name("sleeps")), "BENCH_SLEEPS": str(self.log)}
        self.skipped = self.noted | {"BENCH_SKIP_SLEEPS": "1"}

    def take(self) -> float:
        """Returns their sum since the last call."""
        total = sum(map(float, self.log.read_text().split()))
        self.log.write_text("")
        return total


def assert_same_answer(case: Case, results: dict[str, Result]) -> None:
    ours = results[OURS]
    assert ours["changed"] == case.changes, f"{case.title}: changed is {ours['changed']}"
    if case.lists:
        key, length = case.lists
        assert len(ours[key]) == length, f"{case.title}: {len(ours[key])} {key}"
    if PYTHON in results:
        theirs, ours = (timeless(comparable(results[side])) for side in (PYTHON, OURS))
        found = [] if theirs == ours else list(differences(theirs, ours))
        known = set().union(*(matching(pattern, found) for pattern in ("*: absent -> *", *case.differs)))
        unknown = [line for line in found if line not in known]
        assert not unknown, f"{case.title}: the answers differ: {unknown[:10]}"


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

    def command(self, side: str, case: Case, endpoint: str) -> Command:
        """The module as a process of its own. Python's is spared Ansible's wrapper, and finds its bytecode ready."""
        name = COUNTERPARTS.get(case.module, case.module)
        args = case.args | {"_ansible_module_name": name, "_ansible_no_log": True}
        env, file = environment(endpoint, self.home), self.home / f"{side}.json"
        file.write_text(json.dumps(args if side == OURS else {"ANSIBLE_MODULE_ARGS": args}))
        if side == OURS:
            return Command([BIN / case.module, file], env, file.with_suffix(".out"))
        collection, _, module = name.rpartition(".")
        argv: list[str | Path] = [
            RELEASED / "python",
            "-m",
            f"ansible_collections.{collection}.plugins.modules.{module}",
        ]
        # With a fixed seed its sets, and so its requests, keep their order.
        env |= Sleeps(self.home).skipped | {"PYTHONHASHSEED": "0"}
        return Command([*argv, file], env, file.with_suffix(".out"))

    def listen(self, side: str, hook: Hook = lambda call: None) -> Tape:
        """Returns a tape that gets the side's calls from now on."""
        account, tape = self.accounts[side], Tape()

        def keep(call: Call) -> Reply:
            request = call.body
            reply = hook(call) or call.forward()
            tape.add(request, reply)
            return reply

        account.hook = keep
        account.begin(self.step)
        return tape

    def record(self, case: Case) -> dict[str, Tape]:
        """Returns each side's tape, once their answers agree."""
        self.step += 1
        tapes, results = {}, {}
        for side in (PYTHON, OURS) if case.module in COUNTERPARTS else (OURS,):
            tapes[side] = self.listen(side, case.hook)
            command = self.command(side, case, self.accounts[side].proxy.url)
            command.run()
            results[side] = json.loads(command.output.read_bytes())
        assert_same_answer(case, results)
        return tapes
