"""When a cron line fires."""

from datetime import datetime

from cronsim import CronSim, CronSimError

from yester.errors import InputError

_FIELDS = 5


def last_due(cron: str, before: datetime) -> datetime:
    try:
        if len(cron.split()) != _FIELDS:
            raise CronSimError
        return next(CronSim(cron, before, reverse=True))
    except (CronSimError, StopIteration):
        raise InputError(f"{cron!r} is not a cron line such as '0 3 * * *'.") from None
