"""Keeps the image of a large space near enough to its record."""

from yester.query.search.archive import whole_archive
from yester.store import Space
from yester.store.image import read_image, write_image
from yester.store.tables import count_rows

MOST_BEHIND = 2000
"""Turns that a new process may have to read from the record."""


def is_behind(space: Space) -> bool:
    with space.reading() as connection:
        image = read_image(space, connection)
        behind = count_rows(connection, "turns") - (len(image["turns"]) if image else 0)
    return behind > MOST_BEHIND and space.index.exists


def renew_image(space: Space) -> None:
    # Taken first, so that it is never of a later era than the archive.
    generation = space.generation
    write_image(space, generation, whole_archive(space).tables())
