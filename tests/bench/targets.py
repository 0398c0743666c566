"""What we set out to reach, and what a run reached. A target is left out if its rows were not run."""

from collections.abc import Iterator

from tests.bench.areas import all_rows
from tests.bench.conditions import FAR, IN_A_PLAYBOOK, NEAR, SLOW
from tests.bench.timing import OURS, PYTHON, SET_FACT, Figure, Results, times


def verdict(met: bool, words: str) -> str:
    return f"{'met   ' if met else 'MISSED'}  {words}"


def faster(title: str, figures: list[Figure], factor: float) -> Iterator[str]:
    ranked = sorted((figure for figure in figures if PYTHON in figure.sides), key=lambda figure: figure.ratio)
    if not ranked:
        return
    missed = [figure for figure in ranked if figure.ratio < factor]
    reached = times(ranked[0].ratio)
    if len(ranked) == 1:
        yield verdict(not missed, f"{title}: {reached} (target {factor}x)")
        return
    reached += f" to {times(ranked[-1].ratio)}, {len(ranked) - len(missed)} of {len(ranked)} cases"
    yield verdict(not missed, f"{title}: {reached} (target {factor}x)")
    for figure in missed:
        yield f"          {times(figure.ratio)} {figure.title}"


def at_most(title: str, value: float, limit: float, unit: str) -> str:
    return verdict(value <= limit, f"{title}: {value:.2f}{unit} (target at most {limit}{unit})")


def figures_of(results: Results, condition: str, *rows: str) -> list[Figure]:
    return [figure for row in rows for figure in results.get(row, []) if figure.condition == condition]


def interfaces(results: Results) -> Iterator[str]:
    yield from faster(f"Each task, {NEAR}", figures_of(results, NEAR, "task"), 25)
    yield from faster(f"Each task, {FAR}", figures_of(results, FAR, "task"), 8)
    for task in figures_of(results, NEAR, "task"):
        yield at_most("Each task, against set_fact", task.sides[OURS].seconds / task.sides[SET_FACT].seconds, 1.4, "x")
    yield from faster("Each task, with no switch", figures_of(results, NEAR, "unswitched"), 9)
    yield from faster("Each task on a remote host", figures_of(results, NEAR, "ssh")[:1], 4)
    yield from faster("The inventory, 2,000 hosts", figures_of(results, NEAR, "inventory")[1:], 3)
    yield from faster("A cluster's lifecycle", results.get("lifecycle", []), 5)
    for check in results.get("check", [])[1:]:
        yield at_most(check.title, check.sides[OURS].seconds, 2, " s")


def small_inputs(results: Results) -> Iterator[str]:
    rows = [name for name, row in all_rows().items() if not row.large]
    slow, near = figures_of(results, SLOW, *rows), figures_of(results, NEAR, *rows)
    yield from faster(f"Every module that writes, {SLOW}", [figure for figure in slow if figure.changes], 2.5)
    yield from faster(f"Every module with no change, {SLOW}", [figure for figure in slow if not figure.changes], 5)
    yield from faster(f"Every module {IN_A_PLAYBOOK}", figures_of(results, IN_A_PLAYBOOK, *rows), 25)
    yield from faster(f"Every module as a process, {NEAR}", near, 25)
    yield from faster(f"A small read as a process, {NEAR}", figures_of(results, NEAR, "reads"), 50)
    if near:
        yield at_most("Every module's peak memory", max(figure.sides[OURS].mib for figure in near), 20, " MiB")


def large_inputs(results: Results) -> Iterator[str]:
    yield from faster("2,000 instances", figures_of(results, NEAR, "instances"), 8)
    for figure in figures_of(results, NEAR, "instances"):
        share = figure.sides[OURS].mib / figure.sides[PYTHON].mib
        yield at_most("2,000 instances, memory against Python's", share, 0.5, "x")
    yield from faster(f"2 of 500 groups by tag, {SLOW}", figures_of(results, SLOW, "groups"), 15)
    yield from faster(f"100 roles, {SLOW}", figures_of(results, SLOW, "roles"), 8)
    yield from faster(f"50 VPCs, {SLOW}", figures_of(results, SLOW, "vpcs"), 8)


def growth(results: Results) -> Iterator[str]:
    """Compares each case at ten times the usual size with the same case at that size."""
    for name, row in all_rows().items():
        if name not in results or row.tenfold_of not in results:
            continue
        pairs = zip(figures_of(results, NEAR, row.tenfold_of), figures_of(results, NEAR, name), strict=True)
        for usual, large in pairs:
            base, grown = usual.sides[OURS], large.sides[OURS]
            factor = max(grown.seconds / base.seconds, grown.mib / base.mib)
            yield at_most(f"{large.title}, time and memory against a tenth of that", factor, 10, "x")


def report(results: Results) -> list[str]:
    return [*interfaces(results), *small_inputs(results), *large_inputs(results), *growth(results)]
