"""The texts that models are given. `$name` marks a place to fill."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str

    def fill(self, **values: str) -> str:
        """The values go in as they are: a `$` inside one is only text."""
        return Template(self.text).substitute(values)


@cache
def load_prompt(name: str) -> Prompt:
    return Prompt((files(__name__) / f"{name}.md").read_text(encoding="utf-8").strip())


@cache
def prompt_version(*names: str) -> str:
    """A hash of the texts, so that no edit can go without a new version."""
    texts = "\0".join(load_prompt(name).text for name in names)
    return hashlib.sha256(texts.encode()).hexdigest()[:12]


def as_messages(prompt: str, data: object) -> list[dict[str, str]]:
    """The prompt, then the data as JSON, in which users' text can only be a string."""
    return [
        {"role": "system", "content": load_prompt(prompt).text},
        {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
    ]
