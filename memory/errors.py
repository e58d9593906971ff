"""The failures that yester explains to its users."""


class YesterError(Exception):
    """Something failed; the message names the cause and, where there is one, the remedy."""


class InputError(YesterError, ValueError):
    """The caller gave an argument or a setting that cannot be used."""


class NotFoundError(YesterError, LookupError):
    """The space, session or row that was asked for does not exist."""


class StoreError(YesterError):
    """A space cannot be read or written as it stands."""


class SessionFailedError(YesterError):
    """One session could not be extracted; the run goes on, and the next run tries it again."""


class RunStoppedError(YesterError):
    """No further session can succeed (a bad key, spent quota), so the rest stay pending."""


class TokenCapError(RunStoppedError):
    """The run has spent what it was allowed to, which is no fault."""
