"""The models that answer from a context, and judge the answers."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from yester.eval.cases import Question
from yester.models.chat import Chat
from yester.prompts import as_messages

_MAX_OUTPUT = 300
Parsed = TypeVar("Parsed", bound=BaseModel)


class Reading(BaseModel):
    model_config = ConfigDict(extra="forbid")

    answer: str
    enough: bool


class Judgement(BaseModel):
    model_config = ConfigDict(extra="forbid")

    correct: bool


def read(chat: Chat, context: str, question: Question) -> Reading:
    data = {"memory": context, "today": f"{question.now:%A %Y-%m-%d}", "question": question.text}
    return _ask(chat, "read_context", data, Reading)


def judge(chat: Chat, question: Question, answer: str) -> bool:
    data = {"question": question.text, "reference": question.answer, "answer": answer}
    return _ask(chat, "judge_answer", data, Judgement).correct


def _ask(chat: Chat, prompt: str, data: object, model: type[Parsed]) -> Parsed:
    return chat.complete(as_messages(prompt, data), model, max_output=_MAX_OUTPUT).parsed
