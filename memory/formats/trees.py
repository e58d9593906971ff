"""The branch of a conversation that its owner last saw."""

from collections.abc import Mapping

from yester.errors import InputError


def branch(parents: Mapping[str, str | None], leaf: str | None) -> list[str]:
    """Ids from the root to the leaf; with no such leaf, to the last node that has no child."""
    if leaf not in parents:
        inner = set(parents.values())
        leaf = next((node for node in reversed(list(parents)) if node not in inner), None)
    path: list[str] = []
    while leaf is not None and leaf in parents and len(path) <= len(parents):
        path.append(leaf)
        leaf = parents[leaf]
    if len(path) > len(parents) or (parents and not path):
        raise InputError("the messages' parents form a loop")
    return path[::-1]
