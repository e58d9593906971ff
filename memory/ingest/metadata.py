"""A session's metadata as it is stored: merged, and less what must not be kept."""

import json
from collections.abc import Callable

from yester.ingest.redaction import MARK, redact


def merged(stored: str | None, given: str | None) -> str | None:
    """Each key has the value that it was last given."""
    if not (stored and given):
        return given or stored
    return _text(json.loads(stored) | json.loads(given))


def without_secrets(metadata: str | None) -> str | None:
    """A key may be all that shows its value to be a secret, so the two are read together."""
    if not metadata:
        return None
    pairs = json.loads(metadata).items()
    return _text({redact(key): MARK if _is_secret(key, value) else value for key, value in pairs})


def holds_secret(metadata: str | None) -> bool:
    return bool(json.loads(without_secrets(metadata) or "{}") != json.loads(metadata or "{}"))


def without(metadata: str | None, matches: Callable[[str], bool]) -> str | None:
    """`matches` is given each key with its value, as JSON."""
    pairs = json.loads(metadata or "{}").items()
    return _text({key: value for key, value in pairs if not matches(json.dumps({key: value}))})


def _is_secret(key: str, value: object) -> bool:
    text = json.dumps({key: value}, ensure_ascii=False)
    return redact(text) != text


def _text(pairs: dict[str, object]) -> str | None:
    return json.dumps(pairs, ensure_ascii=False) if pairs else None
