"""What every row needs: the two accounts, the replay server and a directory to work in."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.bench.cases import Case, Scenario
from tests.bench.recording import Recorder, Sleeps, assert_same_answer
from tests.bench.replay import Replay, Tape, replaying
from tests.bench.timing import OURS, PYTHON, Command, Figure, Sample, alternate
from tests.compat.parity.pair import Account
from tests.harness.aws import emulator, forget_caller_settings
from tests.harness.proxy import serve


@dataclass
class Bench:
    recorder: Recorder
    replay: Replay
    home: Path

    def replayed(self, command: Command, tape: Tape, delay: float, weigh: bool = False) -> Sample:
        sleeps = Sleeps(self.home)
        sleeps.take()
        self.replay.play(tape, delay)
        sample = command.run(weigh)
        assert not self.replay.unrecorded, f"no reply was recorded for {self.replay.unrecorded}"
        sample.calls, sample.served, sample.slept = self.replay.asked.total(), self.replay.busy, sleeps.take()
        return sample

    def processes(self, row: str, scenario: Scenario) -> Iterator[Figure]:
        """Times each case of a scenario as a process of its own, with no Ansible."""
        for case in self.recorder.prepare(scenario):
            tapes = self.recorder.record(case)
            if case.rounds:
                yield from (self._process(row, case, tapes, delay) for delay in case.delays)

    def _process(self, row: str, case: Case, tapes: dict[str, Tape], delay: float) -> Figure:
        commands = {side: self.recorder.command(side, case, self.replay.url) for side in tapes}
        sides = {side: partial(self.replayed, commands[side], tapes[side], delay) for side in tapes}
        # The delay is most of a small case's time, and does not vary.
        series = alternate(dict(sides), min(case.rounds, 3) if delay else case.rounds)
        assert_same_answer(case, {side: json.loads(command.output.read_bytes()) for side, command in commands.items()})
        return Figure(row, case.title, delay, series)


@contextmanager
def started() -> Iterator[Bench]:
    forget_caller_settings()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        accounts = {}
        for side in (PYTHON, OURS):
            moto = stack.enter_context(emulator(home / f"moto-{side}.log"))
            accounts[side] = Account(moto, stack.enter_context(serve(moto.url)))
        yield Bench(Recorder(accounts, home), stack.enter_context(replaying()), home)
