"""Writes the figures between the marks in docs/performance.md, and the chart beside it."""

import os
import platform
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from tests.bench import chart
from tests.bench.areas import all_rows
from tests.bench.conditions import FAR, IN_A_PLAYBOOK, NEAR, SLOW
from tests.bench.timing import OURS, PYTHON, SET_FACT, Figure, Results, Series, times
from tests.bench.trust import output
from tests.compat.parity.pair import RELEASED
from tests.harness import ROOT

PAGE = ROOT / "docs/performance.md"


def duration(series: Series) -> str:
    ms = series.seconds * 1000
    if ms >= 1000:
        return f"{ms / 1000:.2f} s"
    return f"{ms:.0f} ms" if ms >= 100 else f"{ms:.1f} ms"


def with_spread(series: Series) -> str:
    return f"{duration(series)} ±{series.spread:.0%}"


def both(figure: Figure) -> list[Series]:
    return [figure.sides[side] for side in (PYTHON, OURS) if side in figure.sides]


def comparison(figure: Figure | None) -> str:
    if figure is None:
        return ""
    durations = " / ".join(duration(series) for series in both(figure))
    return f"{durations} = **{times(figure.ratio)}**" if PYTHON in figure.sides else durations


def memory(figure: Figure) -> str:
    return " / ".join(f"{series.mib:.0f}" for series in both(figure) if series.mib)


def calls(figure: Figure) -> str:
    return " / ".join(f"{series.median('calls'):.0f}" for series in both(figure) if series.median("calls"))


def title(figure: Figure) -> str:
    if PYTHON in figure.sides and (slept := figure.sides[PYTHON].median("slept")):
        return f"{figure.title} (Python pauses for {slept:.0f} s)"
    return figure.title


def line(figure: Figure) -> str:
    """One figure, for the terminal."""
    parts = [f"{side} {with_spread(series)}" for side, series in figure.sides.items()]
    if PYTHON in figure.sides:
        parts.append(times(figure.ratio))
    parts += [f"{name} {value}" for name, value in (("MiB", memory(figure)), ("calls", calls(figure))) if value]
    return f"{title(figure)}; {figure.condition}: {', '.join(parts)}"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def by_title(figures: list[Figure]) -> list[dict[str, Figure]]:
    """Returns each piece of work, as its figures by condition."""
    works: dict[str, dict[str, Figure]] = {}
    for figure in figures:
        works.setdefault(figure.title, {})[figure.condition] = figure
    return list(works.values())


def headline(figures: list[Figure]) -> str:
    rows = [[figure.condition, *map(with_spread, both(figure)), f"**{times(figure.ratio)}**"] for figure in figures]
    blocks = [table(["Each task", "Python", "ansible-go-aws", "Times as fast"], rows)]
    for figure in figures:
        if floor := figure.sides.get(SET_FACT):
            blocks.append(
                f"In the same run `set_fact`, which starts no process and calls nothing, takes {duration(floor)}. "
                f"Our task on loopback takes {figure.sides[OURS].seconds / floor.seconds:.1f} times that."
            )
    return "\n\n".join(blocks)


def interfaces_table(figures: list[Figure]) -> str:
    works = by_title(figures)
    rows = ([work[NEAR].title, comparison(work[NEAR]), comparison(work.get(FAR))] for work in works)
    return table(["Work", NEAR, FAR], rows)


def others_table(figures: list[Figure]) -> str:
    return table(["Work", "Time", "MiB"], ([title(figure), comparison(figure), memory(figure)] for figure in figures))


def modules_table(figures: list[Figure], columns: dict[str, str]) -> str:
    rows = []
    for work in by_title(figures):
        comparisons = [comparison(work.get(condition)) for condition in columns]
        rows.append([title(work[NEAR]), *comparisons, memory(work[NEAR]), calls(work[NEAR])])
    return table(["Work", *columns.values(), "MiB", "Calls"], sorted(rows, key=lambda row: row[0].split(",")[0]))


def machine(small: list[Figure]) -> str:
    model = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE) or [platform.machine()]
    gib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    pins = dict(line.split("==") for line in output(RELEASED / "pip", "list", "--format=freeze").splitlines())
    served = statistics.median(figure.sides[OURS].median("served") for figure in small if figure.condition == NEAR)
    return (
        f"Measured on {os.cpu_count()} cores ({model[0]}) with {gib:.0f} GiB, under Linux, "
        f"with Go {output('go', 'env', 'GOVERSION').removeprefix('go')}, {output(RELEASED / 'python', '-V')}, "
        f"ansible-core {pins['ansible-core']},\n"
        f"the collections of ansible {pins['ansible']} and boto3 {pins['boto3']}. The times include the replay "
        f"server's own work, which is mostly TLS:\n{served * 1000:.1f} ms for our median small case."
    )


def rewrite(results: Results) -> None:
    """The figures of a row that failed are left out."""

    def of(*rows: str) -> list[Figure]:
        return [figure for row in rows for figure in results.get(row, [])]

    small = of(*(name for name, row in all_rows().items() if not row.large))
    large = of(*(name for name, row in all_rows().items() if row.large))
    as_process = {NEAR: "As a process", SLOW: "As a process, 50 ms a call"}
    blocks = {
        "headline": headline(of("task")),
        "interfaces": interfaces_table(of("task", "large-task", "ssh", "unswitched", "adhoc", "command", "inventory")),
        "others": others_table(of("lifecycle", "check")),
        "machine": machine(small) if small else "",
        "large": modules_table(large, as_process),
        "small": modules_table(small, {IN_A_PLAYBOOK: "As a task"} | as_process),
    }
    page = PAGE.read_text()
    for name, block in blocks.items():
        opening, closing = f"<!-- {name}: written by make bench -->\n", f"<!-- end of {name} -->"
        page = f"{page[: page.index(opening)]}{opening}\n{block}\n\n{page[page.index(closing) :]}"
    PAGE.write_text(page)
    if "task" in results:
        PAGE.with_suffix(".svg").write_text(chart.draw(results["task"]))
