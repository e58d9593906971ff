"""How one server wants to be asked, learnt from what it rejects."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from yester.models.requests import Messages
from yester.models.schema import strict_schema
from yester.models.server import ModelServer
from yester.prompts import load_prompt

REASONING_TOKENS = 24_000
# At zero, a second try would repeat the first.
_RETRY_TEMPERATURE = 0.4
_LOWEST_CEILING = 1024
_ABOUT_FORMAT = re.compile(r"response.?format|json.?schema|json_object|structured output|grammar")


@dataclass(frozen=True, slots=True)
class Dialect:
    """The defaults suit most servers; Ollama, for one, ignores `max_completion_tokens`."""

    output: Literal["json_schema", "json_object", "text"] = "json_schema"
    limit_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    takes_temperature: bool = True
    reasons: bool = False
    output_ceiling: int = 2 * REASONING_TOKENS
    ignores_schema: bool = False
    """It takes `response_format` and may not heed it, so the prompt shows the schema too."""

    @classmethod
    def of(cls, server: ModelServer) -> Self:
        """What is known before the first call. Anthropic documents that it ignores the schema."""
        is_anthropic = urlsplit(server.base_url).hostname == "api.anthropic.com"
        return cls(ignores_schema=is_anthropic or "claude" in server.model.lower())

    def request(
        self, messages: Messages, response_model: type[BaseModel], max_output: int, *, again: bool
    ) -> dict[str, Any]:
        """`again` follows a bad reply, which may come of a server that ignores the schema."""
        schema = strict_schema(response_model)
        sent = [{**m, "content": m["content"].encode(errors="replace").decode()} for m in messages]
        if again or self.ignores_schema or self.output != "json_schema":
            text = json.dumps(schema, separators=(",", ":"))
            sent[-1]["content"] += "\n\n" + load_prompt("json_only").fill(schema=text)
        request: dict[str, Any] = {"messages": sent, self.limit_name: self._limit(max_output)}
        if self.takes_temperature:
            request["temperature"] = _RETRY_TEMPERATURE if again else 0
        if self.output != "text":
            request["response_format"] = {"type": self.output}
        if self.output == "json_schema":
            named = {"name": response_model.__name__, "strict": True, "schema": schema}
            request["response_format"]["json_schema"] = named
        return request

    def after(self, complaint: str, max_output: int) -> Self:
        """The dialect that meets the complaint, or this one if none does."""
        complaint = complaint.lower()
        if "max_completion_tokens" in complaint and self.limit_name == "max_tokens":
            return replace(self, limit_name="max_completion_tokens", reasons=True)
        if "temperature" in complaint and self.takes_temperature:
            return replace(self, takes_temperature=False)
        if self.limit_name in complaint and self._limit(max_output) > _LOWEST_CEILING:
            return replace(self, output_ceiling=self._limit(max_output) // 2)
        if _ABOUT_FORMAT.search(complaint):
            return replace(self, output="json_object" if self.output == "json_schema" else "text")
        return self

    def is_limit_blamed(self, complaint: str, max_output: int) -> bool:
        """Whether a complaint names the limit on the reply, or its size."""
        return bool(re.search(rf"max_\w*tokens|\b{self._limit(max_output)}\b", complaint))

    def _limit(self, max_output: int) -> int:
        return min(max_output + REASONING_TOKENS * self.reasons, self.output_ceiling)
