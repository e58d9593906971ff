"""The `yester` command."""

import gc
import io
import os
import sys

from yester.cli import evaluating, owning, reading, running, starting, writing  # noqa: F401 - adds commands
from yester.cli.app import app
from yester.cli.skipping import skip_unused_imports
from yester.cli.terminal import warn
from yester.errors import InputError, YesterError

INTERRUPTED = 130


def main() -> None:
    """Exits with 0 when done, 1 when something failed, and 2 on wrong usage."""
    # Loading libraries makes many objects and no garbage; collecting only slows it.
    gc.set_threshold(100_000)
    # NumPy's threads would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    skip_unused_imports()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="yester")
    except (YesterError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except (KeyboardInterrupt, SystemExit) as stop:
        if getattr(stop, "code", INTERRUPTED) != INTERRUPTED:
            raise
        warn("Stopped. What was finished is kept.")
        # Threads that wait for a model would otherwise hold the process until it answers.
        os._exit(INTERRUPTED)
    finally:
        gc.freeze()
