"""What we set out to reach, and what a run reached."""

from dataclasses import dataclass

from tests.bench.areas import all_rows
from tests.bench.playbooks import SET_FACT
from tests.bench.timing import OURS, PYTHON, Figure


@dataclass(frozen=True)
class Target:
    title: str
    goal: str
    reached: str
    met: bool
    ratios: tuple[float, ...] = ()
    """For a target of speed against Python: the ratio of each case that it covers."""
    factor: float = 0


def times(ratio: float) -> str:
    """Rounds down, so that a miss never shows as the target itself."""
    return f"{int(ratio)}x" if ratio >= 20 else f"{int(ratio * 10) / 10}x"


def faster(title: str, figures: list[Figure], factor: float) -> Target:
    ratios = tuple(sorted(figure.ratio for figure in figures))
    reached = times(ratios[0])
    if len(ratios) > 1:
        reached += f" to {times(ratios[-1])}; {sum(ratio >= factor for ratio in ratios)} of {len(ratios)} cases meet it"
    return Target(title, f"{factor}x", reached, ratios[0] >= factor, ratios, factor)


def at_most(title: str, value: float, limit: float, unit: str) -> Target:
    return Target(title, f"at most {limit}{unit}", f"{value:.2f}{unit}", value <= limit)


def growth(figures: list[Figure]) -> list[Target]:
    """Compares each case at ten times the usual size with the same case at that size."""
    undelayed = [figure for figure in figures if not figure.delay]
    found = []
    for name, row in all_rows().items():
        if not row.tenfold_of:
            continue
        usual = [figure.sides[OURS] for figure in undelayed if figure.row == row.tenfold_of]
        large = [figure for figure in undelayed if figure.row == name]
        for base, figure in zip(usual, large, strict=True):
            grown = figure.sides[OURS]
            factor = max(grown.seconds / base.seconds, grown.mib / base.mib)
            found.append(at_most(f"{figure.title}, time and memory against a tenth of that", factor, 10, "x"))
    return found


def targets(figures: list[Figure]) -> list[Target]:
    def of(*rows: str, delayed: bool = False) -> list[Figure]:
        return [f for f in figures if f.row in rows and bool(f.delay) == delayed and PYTHON in f.sides]

    (task, bare), (instances,), (fleet,) = of("task"), of("instances"), of("fleet")
    small_rows = [name for name, row in all_rows().items() if not row.large]
    small = [figure.sides[OURS] for figure in figures if figure.row in small_rows]
    some, many = instances.sides[OURS], fleet.sides[OURS]
    return [
        faster("One more task, local", [task], 25),
        at_most("The same, against `set_fact`", task.sides[OURS].seconds / task.sides[SET_FACT].seconds, 1.4, "x"),
        faster("One more task, with no action plugin", [bare], 9),
        faster("One more task over SSH", of("ssh"), 4),
        faster("One process, a small read", of("reads"), 50),
        faster("One process, every module", of(*small_rows), 25),
        at_most("The same, peak memory", max(series.mib for series in small), 20, " MiB"),
        faster("2,000 instances", [instances], 8),
        at_most("The same, memory against Python's", some.mib / instances.sides[PYTHON].mib, 0.5, "x"),
        at_most("20,000 instances, time against 2,000", many.seconds / some.seconds, 10, "x"),
        at_most("The same, memory", many.mib / some.mib, 10, "x"),
        faster("2 of 500 groups by tag, 50 ms a call", of("groups", delayed=True), 15),
        faster("100 roles, 50 ms a call", of("roles", delayed=True), 8),
        faster("50 VPCs, 50 ms a call", of("vpcs", delayed=True), 8),
        faster("Inventory of 2,000 hosts", of("inventory"), 3),
        faster("A cluster's lifecycle on moto", of("lifecycle"), 5),
        *growth(figures),
    ]
