"""A model, named together with the server that runs it."""

from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

from yester.models.requests import Relay


class ModelServer(BaseModel):
    """Nothing here comes from the environment: the key goes to `base_url` and nowhere else."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, arbitrary_types_allowed=True
    )

    model: str = Field(min_length=1)
    base_url: str
    api_key: SecretStr | None = None
    concurrency: int = Field(default=4, ge=1, le=256)
    """How many calls may be in flight at once."""
    timeout: float = Field(default=300, gt=0)
    """Seconds to wait for one reply."""
    relay: Relay | None = Field(default=None, exclude=True)
    """Is given every chat request in the server's place."""

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if not usable or not url.isprintable():
            raise ValueError("must be an http or https URL, such as http://127.0.0.1:11434/v1")
        # The URL appears in messages, so it may hold no secret.
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError("must hold no user name, password, query or fragment")
        return url.rstrip("/")

    @field_validator("api_key")
    @classmethod
    def _check_key(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("must be printable ASCII on one line")
        return SecretStr(text) if text else None
