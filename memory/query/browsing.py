"""Reading rows and their sources, with no search."""

from datetime import date
from pathlib import Path

from yester.errors import InputError
from yester.formats import project_of
from yester.query.arguments import check_page, check_status
from yester.query.recall.sources import read_source
from yester.records.results import DayCount, Event, Fact, Project, Source
from yester.records.rows import Status
from yester.records.within import is_same_project
from yester.resources import Moment, Resources
from yester.store import Space
from yester.store.projects import read_project_names, read_projects
from yester.store.rows import count_events, read_events, read_facts


def timeline(
    resources: Resources,
    since: Moment | None,
    until: Moment | None,
    about: str | None,
    subject: str | None,
    status: Status | None,
    limit: int | None,
    offset: int,
    newest_first: bool,
) -> list[Event]:
    first, last = period(resources, since, until)
    check_status(status)
    check_page(limit, offset)
    with resources.space.reading() as connection:
        return read_events(
            connection,
            since=first,
            until=last,
            about=about,
            subject=subject,
            status=status,
            limit=limit,
            offset=offset,
            newest_first=newest_first,
            within=resources.within,
        )


def event_counts(
    resources: Resources,
    since: Moment | None,
    until: Moment | None,
    about: str | None,
    subject: str | None,
    status: Status | None,
) -> list[DayCount]:
    first, last = period(resources, since, until)
    check_status(status)
    filters = {"since": first, "until": last, "subject": subject, "status": status}
    with resources.space.reading() as connection:
        return count_events(connection, about=about, within=resources.within, **filters)


def period(
    resources: Resources, since: Moment | None, until: Moment | None, now: Moment | None = None
) -> tuple[date | None, date | None]:
    first, last = resources.days(since, now).first, resources.days(until, now).last
    if first and last and first > last:
        raise InputError(f"The period starts on {first}, after its end on {last}.")
    return first, last


def facts(
    resources: Resources, about: str | None, as_of: Moment | None, limit: int | None, offset: int
) -> list[Fact]:
    day = resources.days(as_of).last
    check_page(limit, offset)
    with resources.space.reading() as connection:
        return read_facts(
            connection, about=about, as_of=day, limit=limit, offset=offset, within=resources.within
        )


def projects(space: Space) -> list[Project]:
    with space.reading() as connection:
        return read_projects(connection)


def known_project(space: Space, name: str | None) -> str | None:
    """The name as the space spells it, if a session has it."""
    return next((each for each in _project_names(space) if is_same_project(each, name)), None)


def _project_names(space: Space) -> list[str]:
    with space.reading() as connection:
        return read_project_names(connection)


def project_at(space: Space, folder: Path) -> str | None:
    """Sessions were most likely started in the folder, or in one that holds it."""
    names = [project_of(str(each)) for each in (folder, *folder.parents)]
    known = {each.lower() for each in ([] if space.is_unused else _project_names(space))}
    return next((name for name in names if name and name.lower() in known), names[0])


def source(space: Space, id_: str, around: int) -> Source:
    check_page(around)
    with space.reading() as connection:
        return read_source(connection, id_, around)
