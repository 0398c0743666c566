"""Routes the retired *_facts names that are not ours to their successors in the user's own collections."""

from __future__ import annotations

import importlib
import os
from typing import Any

from . import catalog

# The release in which both collections dropped the *_facts names.
_REMOVED_IN = "3.0.0"


def builtin_routes() -> dict[str, Any]:
    """Ansible sends most short names on to a collection by itself, but not all."""
    return {old: {"redirect": f"amazon.aws.{old}"} for old in catalog.RENAMED}


def collection_routes(collection: str, searched: tuple[str, ...]) -> dict[str, Any]:
    """Return the routes to add to a collection. A successor may be in any of the searched ones."""
    installed = {f"{holder}.{module}" for holder in searched for module in _modules_of(holder)}
    routes = {}
    for old, today in catalog.RENAMED.items():
        if f"{collection}.{old}" in installed:
            continue
        # Old releases of the collections have the name itself, or the *_info name that came next.
        names = (old, today.rpartition(".")[2], old.replace("_facts", "_info"))
        candidates = [f"{holder}.{name}" for name in names for holder in searched]
        found = [candidate for candidate in candidates if candidate in installed]
        routes[old] = {"redirect": found[0]} if found else _refusal(today)
    return routes


def _refusal(successor: str) -> dict[str, Any]:
    """Stops a playbook while it is parsed, before any task has run."""
    collection = successor.rpartition(".")[0]
    advice = f"It runs as {successor}, so install that: ansible-galaxy collection install {collection}"
    return {"tombstone": {"removal_version": _REMOVED_IN, "warning_text": advice}}


def _modules_of(collection: str) -> list[str]:
    """Lists the copy that Ansible uses without loading it, since reading its routing file is slow."""
    for root in importlib.import_module("ansible_collections").__path__:
        folder = os.path.join(root, *collection.split("."), "plugins", "modules")
        if os.path.isdir(folder):
            return [os.path.splitext(name)[0] for name in os.listdir(folder)]
    return []
