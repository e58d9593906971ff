"""Tokens that give themselves away by their form, on the rules of detect-secrets."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

# Only long runs are shown to the rules, and only their start, which keeps the time linear.
_RUN = re.compile(r"(?<![\w.:/+=-])[\w.:/+=-]{20,}", re.ASCII)
_TOKEN_END = re.compile(r"[\w+/=-]*+(?:\.[\w-]{6,}+)*+", re.ASCII)
_WINDOW, _OVERLAP = 600, 200
# These find no secret, or only its label; `context` finds the secret itself.
_UNUSED = ("IPPublicDetector", "PrivateKeyDetector", "BasicAuthDetector", "NpmDetector")
# Issuers that detect-secrets does not know yet.
_NEWER = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|xai|pplx|xapp|xox[a-z])-|(?:[rs]k_(?:test|live)|whsec|github_pat|gh[pousr]"
    r"|hf|gsk|npm|pnu|pnb|r8|do[opr]_v1|shp(?:at|ss|ca)|lin_api|sbp|dckr_pat)_|AIza|ya29\.|GOCSPX-|hvs\."
    r"|AGE-SECRET-KEY-|dapi)(?P<body>[\w-]{16,})"
)
_LEAST_CHANGES = 4


def secrets_by_shape(text: str) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text):
        for start in range(run.start(), run.end(), _WINDOW - _OVERLAP):
            window = text[start : min(run.end(), start + _WINDOW)]
            for first, last in _in_window(window) if looks_random(window) else ():
                rest = _TOKEN_END.match(text, start + last, min(run.end(), start + 20 * _WINDOW))
                yield start + first, rest.end() if rest else start + last


def looks_random(text: str) -> bool:
    """Words and paths seldom hold a digit, or keep changing case."""
    if any(map(str.isdigit, text)) or text.isupper():
        return True
    return sum(a.islower() and b.isupper() for a, b in pairwise(text)) >= _LEAST_CHANGES


def _in_window(window: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in _NEWER.finditer(window) if looks_random(found["body"]))
    for rule in _rules():
        for found in rule.finditer(window):
            if not window[found.start() - 1 : found.start()].isalnum():
                yield found.span()


@cache
def _rules() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    detectors: list[type] = list(get_mapping_from_secret_type_to_class().values())
    return [
        rule
        for detector in detectors
        if issubclass(detector, RegexBasedDetector) and detector.__name__ not in _UNUSED
        for rule in detector().denylist
    ]
