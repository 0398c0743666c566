"""Rows of processes, by area. Each file here has `ROWS: dict[str, Row]`, and is found without being listed."""

import importlib
import pkgutil

from tests.bench.cases import Row


def all_rows() -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for area in pkgutil.iter_modules(__path__):
        found = importlib.import_module(f"{__name__}.{area.name}").ROWS
        assert not rows.keys() & found.keys(), f"{area.name} repeats the name of a row"
        rows |= found
    return rows
