"""Says which of our modules a task's action means. For anyone else's module the answer is None."""

from __future__ import annotations

import functools

from ansible.plugins import loader

from . import catalog


def our_module(name: str, collections: list[str] | None) -> catalog.Module | None:
    """Spare most tasks the search, by looking only for names of ours."""
    if name.rpartition(".")[2] not in catalog.BY_SHORT_NAME:
        return None
    return search(name, *collections or ())


@functools.lru_cache(maxsize=None)  # noqa: UP033 (functools.cache needs Python 3.9)
def search(name: str, *collections: str) -> catalog.Module | None:
    """Ask Ansible. Only workers call this, so an answer is kept for one task."""
    return catalog.module_at(loader.module_loader.find_plugin(name, collection_list=list(collections) or None))
