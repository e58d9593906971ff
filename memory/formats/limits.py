"""The most that the readers take. Past a limit they refuse; they never cut."""

MESSAGE_CHARACTERS = 2_000_000
LABEL_CHARACTERS = 500
"""A speaker's name, or an id."""
METADATA_CHARACTERS = 100_000
RECORD_SIZE = 64 * 2**20
"""One line of a log in bytes, or one conversation of an export in characters."""
NESTING = 200
PROBLEMS_A_FILE = 1_000
ZIP_MEMBERS = 100_000
ZIP_DEPTH = 3
ZIP_RATIO = 200
ZIP_ALLOWANCE = 16 * 2**20
"""A zip or a Zstandard file may expand to this many bytes, whatever its ratio."""
ZIP_BYTES = 16 * 2**30
