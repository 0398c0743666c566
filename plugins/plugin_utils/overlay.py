"""Lays our names over Ansible's routing, in memory, for one run.

Nothing on disk stands in for amazon.aws or community.aws. Whichever copies Ansible finds stay in use
for everything else, and ansible-galaxy still installs and upgrades them where it always did.
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

from ansible.playbook.loop_control import LoopControl
from ansible.plugins import loader
from ansible.plugins.action import ActionBase
from ansible.release import __version__
from ansible.utils import collection_loader

from . import catalog, early_start, other_actions, renamed

_REPLACED = ("amazon.aws", "community.aws")
_FILTER = "scale_groups_serial"


def switch_on() -> None:
    release = tuple(int(part) for part in __version__.split(".")[:2])
    if release >= (2, 13):
        _extend_routing()
    elif release == (2, 9):
        _wrap_loaders()
    else:
        raise RuntimeError("it needs Ansible 2.9, or 2.13 or later")
    _check_routes()
    other_actions.serve()
    early_start.serve()
    _preload(release)


def _check_routes() -> None:
    """A release that keeps its routing elsewhere would take our changes without an error, and ignore them."""
    for name in ("ansible.builtin.ec2_asg", "amazon.aws.autoscaling_group"):
        found = loader.module_loader.find_plugin(name)
        if not catalog.module_at(found):
            raise RuntimeError(f"{name} would run {found or 'nothing'}")


def _preload(release: tuple[int, ...]) -> None:
    """Ansible forks for each task. What is loaded before that is not loaded again for each."""
    for name in ("normal", f"{catalog.COLLECTION}.any_module"):
        loader.action_loader.get(name, class_only=True)
    loader.connection_loader.get("local", class_only=True)
    loader.shell_loader.get("sh", class_only=True)
    LoopControl().copy()  # a class lists its keywords at first use, and only workers use this one
    if release >= (2, 19):  # the first result that a process parses costs it two milliseconds of set-up
        ActionBase._parse_returned_data(None, {"stdout": "{}"}, "legacy")
    # Core 2.22 works out its result's fields from type hints, once a process. Other releases have no such table.
    with suppress(ImportError, AttributeError, TypeError):
        result = importlib.import_module("ansible._internal._task").UnifiedTaskResult
        for from_module in (True, False):
            result._from_result_dict({}, from_module).as_result_dict()


def _extend_routing() -> None:
    builtin = _metadata("ansible.builtin")
    _redirect(builtin, catalog.MODULES)
    builtin["plugin_routing"]["modules"].update(renamed.builtin_routes())
    builtin["plugin_routing"]["filter"][_FILTER] = {"redirect": f"{catalog.COLLECTION}.{_FILTER}"}

    # An installed collection is extended when Ansible loads it.
    collection_loader.AnsibleCollectionConfig.on_collection_load += _extend_collection
    for name in _REPLACED:
        package = f"ansible_collections.{name}"
        for missing in (package.rpartition(".")[0], package):
            if missing not in sys.modules and importlib.util.find_spec(missing) is None:
                _add_empty_package(missing)
                if missing == package:  # or each task would search for these four times
                    for part in ("plugins", "plugins.action", "plugins.modules"):
                        _add_empty_package(f"{package}.{part}")
        if package in sys.modules:
            _extend_collection(name)


def _extend_collection(collection_name: str, collection_path: str = "") -> None:
    if collection_name not in _REPLACED:
        return
    metadata = _metadata(collection_name)
    _redirect(metadata, [module for module in catalog.MODULES if not module.original])
    metadata["plugin_routing"]["modules"].update(renamed.collection_routes(collection_name, _REPLACED))
    group = metadata.setdefault("action_groups", {}).setdefault("aws", [])
    group.extend(f"{catalog.COLLECTION}.{module.name}" for module in catalog.MODULES if not module.offline)


def _metadata(collection: str) -> Any:
    return importlib.import_module(f"ansible_collections.{collection}")._collection_meta


def _redirect(metadata: dict[str, Any], modules: list[catalog.Module]) -> None:
    routes = metadata.setdefault("plugin_routing", {}).setdefault("modules", {})
    for module in modules:
        for name in (module.name, *module.aliases):
            routes[name] = {"redirect": f"{catalog.COLLECTION}.{module.name}"}


def _add_empty_package(name: str) -> None:
    nowhere = os.path.join(catalog.ROOT, "not-installed")
    package = sys.modules[name] = ModuleType(name)
    vars(package).update(__path__=[nowhere], __file__=os.path.join(nowhere, "__synthetic__"), _collection_meta={})


def _wrap_loaders() -> None:
    """Ansible 2.9 has no routing to extend, so its look-ups are wrapped."""
    find_module = loader.module_loader.find_plugin_with_name
    find_action = loader.action_loader.find_plugin_with_name
    ansible_root = os.path.dirname(os.path.dirname(loader.__file__)) + os.sep
    always_ours = (catalog.COLLECTION, "ansible.builtin", *_REPLACED)

    def our_name(name: str, collection_list: list[str] | None) -> str | None:
        collection, _, short = name.rpartition(".")
        module = catalog.BY_SHORT_NAME.get(short)
        if module is None or collection not in ("", "ansible.legacy", *always_ours):
            return None
        ours = f"{catalog.COLLECTION}.{module.name}"
        for searched in [collection] if collection else collection_list or ["ansible.legacy"]:
            if searched in always_ours:
                return ours
            found = find_module(f"{searched}.{short}", ignore_deprecated=True)[1]
            if found and not found.startswith(ansible_root):
                return None  # the user's own module of that name
        return ours

    def wrap(find: Any) -> Any:
        def find_ours_first(
            name: str,
            mod_type: str = "",
            ignore_deprecated: bool = False,
            check_aliases: bool = False,
            collection_list: list[str] | None = None,
        ) -> Any:
            name = our_name(name, collection_list) or name
            return find(name, mod_type, ignore_deprecated, check_aliases, collection_list)

        return find_ours_first

    loader.module_loader.find_plugin_with_name = wrap(find_module)
    loader.action_loader.find_plugin_with_name = wrap(find_action)
    loader.filter_loader.add_directory(os.path.join(catalog.ROOT, "plugins", "filter"))
