"""Times commands, and has the two sides take turns."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

GNU_TIME = "/usr/bin/time"
PYTHON, OURS = "python", "ours"
SET_FACT = "set_fact"
"""A third side: the least that Ansible spends on any task."""


@dataclass
class Sample:
    seconds: float
    calls: float = 0
    mib: float = 0
    slept: float = 0
    """What a Python module paused for, or would have."""
    served: float = 0
    """The replay server's processor time."""


@dataclass
class Series:
    samples: list[Sample] = field(default_factory=list)

    def median(self, measure: str) -> float:
        return statistics.median(float(getattr(sample, measure)) for sample in self.samples)

    @property
    def seconds(self) -> float:
        return self.median("seconds")

    @property
    def mib(self) -> float:
        return max(sample.mib for sample in self.samples)

    @property
    def spread(self) -> float:
        """Half the interquartile range, as a share of the median."""
        if len(self.samples) < 2:
            return 0
        low, _, high = statistics.quantiles([sample.seconds for sample in self.samples], method="inclusive")
        return (high - low) / 2 / self.seconds


@dataclass
class Figure:
    """One piece of work under one condition, as done by each side."""

    title: str
    condition: str
    sides: dict[str, Series]
    changes: bool = False

    @property
    def ratio(self) -> float:
        return self.sides[PYTHON].seconds / self.sides[OURS].seconds

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Figure":
        sides = {
            side: Series([Sample(**sample) for sample in series["samples"]]) for side, series in stored["sides"].items()
        }
        return Figure(stored["title"], stored["condition"], sides, stored["changes"])


Results = dict[str, list[Figure]]
"""By the name of the row."""


def times(ratio: float) -> str:
    """Rounds down, so that a figure never shows as better than it is."""
    return f"{int(ratio)}x" if ratio >= 20 else f"{int(ratio * 10) / 10}x"


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    env: dict[str, str]
    output: Path
    """Gets standard output. The command runs in its directory."""

    def run(self, weigh: bool = False) -> Sample:
        """A child's peak memory starts at its parent's, so to weigh one takes a small parent: GNU time."""
        weight, errors = self.output.with_suffix(".kib"), self.output.with_suffix(".errors")
        argv = [GNU_TIME, "-f", "%M", "-o", weight, *self.argv] if weigh else self.argv
        with self.output.open("wb") as stdout, errors.open("wb") as stderr:
            started = time.perf_counter()
            status = subprocess.call(
                argv, env=self.env, cwd=self.output.parent, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
            seconds = time.perf_counter() - started
        if status:
            raise RuntimeError(f"{self.argv} failed:\n{self.output.read_text()[-3000:]}\n{errors.read_text()[-3000:]}")
        return Sample(seconds, mib=int(weight.read_text()) / 1024 if weigh else 0)


Timer = Callable[[bool], Sample]
"""Does the work once. With True, it also weighs its memory."""


def alternate(timers: Mapping[str, Timer], rounds: int, our_turns: int = 1) -> dict[str, Series]:
    """Runs each side in each round, in an order that reverses. A side's first run also weighs."""
    series = {side: Series() for side in timers}
    for number in range(rounds):
        for side in reversed(list(timers)) if number % 2 else timers:
            samples = series[side].samples
            for _ in range(our_turns if side == OURS else 1):
                samples.append(timers[side](not samples))
    return series
