"""Settings: arguments first, then the environment, then yester.toml in the home folder."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    BaseModel,
    ConfigDict,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from yester.errors import InputError
from yester.models import ModelServer
from yester.records.spans import DateOrder

Model = TypeVar("Model", bound=BaseModel)

OPENAI_URL = "https://api.openai.com/v1"
VARIABLES = {
    "space": "YESTER_SPACE",
    "timezone": "YESTER_TIMEZONE",
    "date_order": "YESTER_DATE_ORDER",
    "model": "YESTER_MODEL",
    "base_url": "OPENAI_BASE_URL",
    "concurrency": "YESTER_CONCURRENCY",
    "timeout": "YESTER_TIMEOUT",
    "embedding_model": "YESTER_EMBEDDING_MODEL",
    "embedding_base_url": "YESTER_EMBEDDING_BASE_URL",
    "model_folder": "YESTER_MODEL_FOLDER",
    "dask_scheduler": "YESTER_DASK_SCHEDULER",
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    home: Path
    space: str = "default"
    timezone: str | None = None
    date_order: DateOrder | None = None
    model: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    """Given as an argument, for `base_url`."""
    key_variables: dict[str, str] = {}
    """For each server's URL, the environment variable that holds its key."""
    concurrency: int | None = None
    timeout: float | None = None
    embedding_model: str | None = None
    embedding_base_url: str | None = None
    model_folder: Path | None = None
    """Holds the local models' files, for a machine with no network."""
    sources: dict[str, list[Path]] = {}
    """For each space, the files and folders that the nightly run reads."""
    exclude_projects: list[str] = []
    """Names, or patterns such as "client-*", of the projects whose sessions are not stored."""
    cron: str = "0 3 * * *"
    dask_scheduler: str | None = None

    @field_validator("timezone")
    @classmethod
    def _check_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone such as Europe/Berlin") from None

    @field_validator("sources", mode="before")
    @classmethod
    def _place_sources(cls, sources: object, info: ValidationInfo) -> object:
        """A relative path counts from the home folder, and one path needs no list."""
        if not isinstance(sources, dict):
            return sources
        lists = {name: some if isinstance(some, list) else [some] for name, some in sources.items()}
        return {
            name: [info.data["home"] / Path(str(p)).expanduser() for p in some]
            for name, some in lists.items()
        }

    @field_validator("model_folder")
    @classmethod
    def _place_folder(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser().absolute()

    @field_validator("date_order", mode="before")
    @classmethod
    def _in_capitals(cls, order: object) -> object:
        return order.upper() if isinstance(order, str) else order

    def server(self, model: str, base_url: str | None = None) -> ModelServer:
        """The model on the server in MODEL@URL or given, else the configured one, with its key."""
        model, *named = re.split(r"@(?=https?://)", model, maxsplit=1)
        url = next(iter(named), base_url or self.base_url)
        if not url:
            raise InputError(
                f"The model {model!r} is named without its server, and there is no default one. "
                f"Give --base-url or set OPENAI_BASE_URL (OpenAI's is {OPENAI_URL})."
            )
        limits = self.model_dump(include={"concurrency", "timeout"}, exclude_none=True)
        return validated(ModelServer, model=model, base_url=url, api_key=self._key(url), **limits)

    def _key(self, url: str) -> SecretStr | None:
        if self.api_key and _same_server(url, self.base_url):
            return self.api_key
        openai_url = os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        for server, variable in [*self.key_variables.items(), (openai_url, "OPENAI_API_KEY")]:
            if _same_server(url, server) and os.environ.get(variable):
                return SecretStr(os.environ[variable])
        return None


def load_settings(home: str | os.PathLike[str] | None = None, **arguments: object) -> Settings:
    """An argument of None, like an empty variable, counts as not given."""
    folder = Path(home or os.environ.get("YESTER_HOME") or "~/.yester").expanduser().absolute()
    environment = {name: os.environ[key] for name, key in VARIABLES.items() if os.environ.get(key)}
    given = {name: value for name, value in arguments.items() if value is not None}
    values = _read_file(folder / "yester.toml") | environment | given
    return validated(Settings, home=folder, **values)


def validated(model: type[Model], what: str = "setting", /, **values: object) -> Model:
    """Build a model, or raise an InputError that names each bad value."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise InputError(f"Bad {what}. {'; '.join(faults)}") from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    if "api_key" in values:
        raise InputError(f"{path} may hold no key: name its variable under [key_variables].")
    if "home" in values:
        raise InputError(f"{path} cannot move the home folder: use --home or YESTER_HOME.")
    return values


def _same_server(url: str, other: str | None) -> bool:
    return other is not None and url.rstrip("/") == other.rstrip("/")
