"""Reading a server's answer, trusting nothing in it."""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from yester.models.faults import Fault
from yester.models.requests import Parsed
from yester.models.tokens import estimate_tokens, was_shortened

_THINKING = re.compile(r"\A\s*<(think|thought)>.*?</\1>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class _Chunk(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None
    """Mistral's reasoning models send a list, with their thinking in chunks of another type."""
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(chunk.text or "" for chunk in self.content if chunk.type == "text")
        return self.content or ""

    @property
    def is_only_thinking(self) -> bool:
        return bool(self.content) and not self.text


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None


class _Body(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    """What came back. Token counts are estimates where the server gave none."""

    text: str
    finish_reason: str | None
    prompt_tokens: int
    completion_tokens: int
    shortened: bool
    is_only_thinking: bool

    @classmethod
    def read(cls, body: bytes, prompt: str) -> Self:
        try:
            answer = _Body.model_validate_json(body)
        except ValidationError:
            raise Fault("not_a_completion") from None
        choice, usage = answer.choices[0], answer.usage or _Usage()
        text, read = choice.message.text, usage.prompt_tokens or 0
        # Gemini counts reasoning only in the total.
        written = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - read if read else 0)
        return cls(
            text=_unwrapped(text),
            finish_reason="refusal" if choice.message.refusal else choice.finish_reason,
            prompt_tokens=read or estimate_tokens(prompt),
            completion_tokens=written or estimate_tokens(text),
            shortened=was_shortened(prompt, read),
            is_only_thinking=choice.message.is_only_thinking,
        )

    @property
    def ran_out_reasoning(self) -> bool:
        """Whether the output limit went mostly on something other than the answer."""
        thinking = self.is_only_thinking or self.text.startswith("<th")
        unseen = thinking or self.completion_tokens > len(self.text)
        return self.finish_reason == "length" and unseen

    def parse(self, response_model: type[Parsed]) -> Parsed:
        """Raises Fault for anything but a whole answer to the whole prompt."""
        if self.shortened:
            raise Fault("shortened", f"it read {self.prompt_tokens:,} tokens")
        if self.finish_reason == "refusal":
            raise Fault("refusal")
        if self.finish_reason == "error":
            raise Fault("server_error", "its reply broke off")
        if (self.finish_reason or "").startswith("content_filter"):
            raise Fault("filtered")
        try:
            return response_model.model_validate_json(self.text)
        except ValidationError as error:
            raise self._fault(error) from None

    def _fault(self, error: ValidationError) -> Fault:
        problems = error.errors(include_input=False)
        kinds = sorted({problem["type"] for problem in problems})
        if kinds != ["json_invalid"]:
            return Fault("shape", ", ".join(kinds))
        if self.finish_reason == "length" or (self.text and "EOF" in problems[0]["msg"]):
            return Fault("cut_off")
        return Fault("chatter" if self.text else "blank")


def _unwrapped(text: str) -> str:
    """Without the reasoning block or code fence that some models put round their answer."""
    text = _THINKING.sub("", text).strip()
    fenced = _FENCED.fullmatch(text)
    return fenced[1].strip() if fenced else text
