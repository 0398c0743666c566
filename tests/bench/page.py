"""Writes the figures between the marks in docs/performance.md, and the chart beside it."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from tests.bench import chart
from tests.bench.areas import all_rows
from tests.bench.playbooks import SET_FACT
from tests.bench.targets import targets, times
from tests.bench.timing import OURS, PYTHON, Figure, Series
from tests.compat.parity.pair import RELEASED
from tests.harness import ROOT

PAGE = ROOT / "docs/performance.md"

SECTIONS = {
    "ansible": ["task", "ssh", "inventory", "lifecycle"],
    "small": [name for name, row in all_rows().items() if not row.large],
    "large": [name for name, row in all_rows().items() if row.large],
}


def duration(series: Series | None) -> str:
    if series is None:
        return "none"
    ms = series.seconds * 1000
    value = f"{ms / 1000:.2f} s" if ms >= 1000 else f"{ms:.0f} ms" if ms >= 100 else f"{ms:.1f} ms"
    return f"{value} ±{series.spread:.0%}"


def cells(figure: Figure) -> list[str]:
    theirs = figure.sides.get(PYTHON)
    return [duration(theirs), duration(figure.sides[OURS]), times(figure.ratio) if theirs else ""]


def costs(figure: Figure) -> list[str]:
    both = [figure.sides[side] for side in (PYTHON, OURS) if side in figure.sides]
    return [
        " / ".join(f"{series.mib:.0f}" for series in both if series.mib),
        " / ".join(f"{calls:.0f}" for series in both if (calls := series.median("calls")) is not None),
    ]


def title(figure: Figure) -> str:
    if SET_FACT in figure.sides:
        return f"{figure.title} (`set_fact` takes {duration(figure.sides[SET_FACT])})"
    if PYTHON in figure.sides and (slept := figure.sides[PYTHON].median("slept")):
        counted = "included" if figure.row == "lifecycle" else "not included"
        return f"{figure.title} (Python sleeps {slept:.0f} s of its own accord, {counted})"
    return figure.title


def line(figure: Figure) -> str:
    theirs, ours, ratio = cells(figure)
    mib, calls = costs(figure)
    details = [f"{name} {value}" for name, value in (("MiB", mib), ("calls", calls)) if value]
    parts = [f"Python {theirs}", f"ours {ours}", ratio, *details]
    return f"{title(figure)}, {figure.delay * 1000:.0f} ms a call: {', '.join(filter(None, parts))}"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def figures_table(figures: list[Figure]) -> str:
    delayed = {figure.title: cells(figure) for figure in figures if figure.delay}
    head = ["Work", "Python", "Ours", "Ratio", "Python, 50 ms", "Ours, 50 ms", "Ratio", "MiB", "Calls"]
    rows = ([title(f), *cells(f), *delayed.get(f.title, [""] * 3), *costs(f)] for f in figures if not f.delay)
    return table(head, rows)


def machine(figures: list[Figure]) -> str:
    def output(*command: str | Path) -> str:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    model = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE) or [platform.machine()]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    pins = dict(line.split("==") for line in output(RELEASED / "pip", "list", "--format=freeze").splitlines())
    ours = [figure.sides[OURS] for figure in figures if not figure.delay]
    share = max((series.median("served") or 0) / series.seconds for series in ours)
    return (
        f"Measured on {os.cpu_count()} cores ({model[0]}) with {memory:.0f} GiB, under Linux, "
        f"with Go {output('go', 'env', 'GOVERSION').removeprefix('go')}, {output(RELEASED / 'python', '-V')}, "
        f"ansible-core {pins['ansible-core']},\n"
        f"the collections of ansible {pins['ansible']} and boto3 {pins['boto3']}. "
        f"The replay server took at most {share:.0%} of any of our times."
    )


def rewrite(figures: list[Figure]) -> str:
    """Returns the table of targets."""
    goals = targets(figures)
    rows = ([goal.title, goal.goal, goal.reached, "yes" if goal.met else "**no**"] for goal in goals)
    blocks = {"targets": table(["Work", "Target", "Reached", "Met"], rows), "machine": machine(figures)}
    blocks |= {name: figures_table([f for f in figures if f.row in wanted]) for name, wanted in SECTIONS.items()}
    page = PAGE.read_text()
    for name, block in blocks.items():
        opening, closing = f"<!-- {name}: written by make bench -->\n", f"<!-- end of {name} -->"
        page = f"{page[: page.index(opening)]}{opening}\n{block}\n\n{page[page.index(closing) :]}"
    PAGE.write_text(page)
    PAGE.with_suffix(".svg").write_text(chart.draw(goals))
    return blocks["targets"]
