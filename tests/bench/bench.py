"""What every row needs: the two accounts, the replayed AWS and a directory to work in."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.bench.cases import Scenario
from tests.bench.conditions import ReplayedAWS, replayed_aws
from tests.bench.recording import Recorder, Recording, Sleeps
from tests.bench.replay import Tape
from tests.bench.timing import OURS, PYTHON, Command, Sample
from tests.compat.parity.pair import RELEASED, Account
from tests.harness.ansible import switched, with_ansible
from tests.harness.aws import emulator, forget_caller_settings
from tests.harness.proxy import serve

ANSIBLE_SETTINGS = {
    "ANSIBLE_PIPELINING": "true",
    "ANSIBLE_PYTHON_INTERPRETER": str(RELEASED / "python"),
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
}


@dataclass
class Bench:
    recorder: Recorder
    aws: ReplayedAWS
    home: Path
    quick: bool

    def repeats(self, usual: int) -> int:
        return 1 if self.quick else usual

    def record(self, scenario: Scenario) -> Recording:
        """Records a scenario that has one case."""
        (case,) = self.recorder.prepare(scenario)
        return self.recorder.record(case)

    def for_ansible(self, side: str, env: dict[str, str]) -> dict[str, str]:
        """Both sides use the one installation of Ansible. Ours switches it as a user would."""
        env = with_ansible(env, RELEASED.parent) | ANSIBLE_SETTINGS
        return env if side == PYTHON else switched(env, self.home)

    def replayed(self, command: Command, tape: Tape, condition: str, weigh: bool = False) -> Sample:
        """Times a command, which must succeed and make the writes that are on the tape."""
        sleeps = Sleeps(self.home)
        sleeps.take()
        playback = self.aws.play(tape, condition)
        try:
            sample = command.run(weigh)
        except RuntimeError as error:
            raise RuntimeError(f"{error}\nCalls with no recorded reply: {playback.unrecorded[:3]}") from None
        playback.verify()
        sample.calls = playback.calls
        sample.served = playback.busy
        sample.slept = sleeps.take()
        return sample


@contextmanager
def started(quick: bool) -> Iterator[Bench]:
    forget_caller_settings()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        accounts = {}
        for side in (PYTHON, OURS):
            moto = stack.enter_context(emulator(home / f"moto-{side}.log"))
            accounts[side] = Account(moto, stack.enter_context(serve(moto.url)))
        yield Bench(Recorder(accounts, home), stack.enter_context(replayed_aws(home)), home, quick)
