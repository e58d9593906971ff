"""Keeps a command from importing what LanceDB 0.42 is slowest to load, and does not need here.

That is the client of a remote catalogue, and on Python 3.11 a check of each method's signature,
which it drops itself from 3.12 on. Only yester's own process may do without them: a program that
imports yester may well use either.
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
    unchecked = ModuleType("overrides")
    vars(unchecked).update(EnforceOverrides=_placeholder("EnforceOverrides"), override=lambda f: f)
    sys.modules.setdefault("overrides", unchecked)
