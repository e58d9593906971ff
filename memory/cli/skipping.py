"""Keeps a command from importing what LanceDB 0.42 needs only for a remote catalogue.

That client takes longer to import than all else that a command loads. Only yester's own process
may do without it: a program that imports yester may well use such a catalogue.
"""

import sys
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_UNUSED = "lance_namespace_urllib3_client"


class _EmptyModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        is_unused = name.partition(".")[0] == _UNUSED
        return ModuleSpec(name, self, is_package=True) if is_unused else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _placeholder


@cache
def _placeholder(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (), {})


def skip_unused_imports() -> None:
    sys.meta_path.insert(0, _EmptyModules())
