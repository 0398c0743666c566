"""Times commands, and has the two sides take turns."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

GNU_TIME = "/usr/bin/time"
PYTHON, OURS = "python", "ours"


@dataclass
class Sample:
    seconds: float
    mib: float | None = None
    calls: float | None = None
    slept: float = 0
    """What a Python module paused for, or would have."""
    served: float = 0
    """The replay server's own time."""


@dataclass
class Series:
    samples: list[Sample] = field(default_factory=list)

    def median(self, measure: str) -> float | None:
        values = [value for sample in self.samples if (value := getattr(sample, measure)) is not None]
        return statistics.median(values) if values else None

    @property
    def seconds(self) -> float:
        return statistics.median(sample.seconds for sample in self.samples)

    @property
    def mib(self) -> float:
        return max(sample.mib or 0 for sample in self.samples)

    @property
    def spread(self) -> float:
        """Half the interquartile range, as a share of the median."""
        low, _, high = statistics.quantiles([sample.seconds for sample in self.samples], method="inclusive")
        return (high - low) / 2 / self.seconds


@dataclass
class Figure:
    """One piece of work at one delay, as done by each side."""

    row: str
    title: str
    delay: float
    sides: dict[str, Series]

    @property
    def ratio(self) -> float:
        return self.sides[PYTHON].seconds / self.sides[OURS].seconds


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
        return Sample(seconds, int(weight.read_text()) / 1024 if weigh else None)


def alternate(sides: dict[str, Callable[[bool], Sample]], rounds: int) -> dict[str, Series]:
    """Runs each side once a round, in an order that reverses. The first round also weighs."""
    series = {name: Series() for name in sides}
    for number in range(rounds):
        for name in reversed(sides) if number % 2 else sides:
            series[name].samples.append(sides[name](number == 0))
    return series
