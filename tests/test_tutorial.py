"""The tutorial shows what its commands print."""

import re
import shlex
from pathlib import Path

from chats import run

ROOT = Path(__file__).parents[1]
STEP = re.compile(r"^\$ yester (.+)\n((?:[^`\n].*\n)+)", re.MULTILINE)


def test_the_output_is_real():
    steps = STEP.findall((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))
    assert len(steps) == 10
    for command, shown in steps:
        start, is_cut, _ = re.split(r"( *\.\.\.\n)|\Z", shown, maxsplit=1)
        done = run(*shlex.split(command), cwd=ROOT)
        printed = done.stdout or done.stderr
        assert (printed[: len(start)] if is_cut else printed) == start
