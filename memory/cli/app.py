"""The command table, and the options that commands share."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


app = new_app("A memory for AI agents that knows when things happened. Try `yester demo`.")

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Now = Annotated[
    str | None, typer.Option(metavar="TIME", help='What "ago" and "last week" count from.')
]
Project = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this project; . is that of this folder.")
]
GivenSettings = dict[str, Any]

_SHARED = {
    "home": (Path, "The folder that holds the spaces. [default: ~/.yester]"),
    "space": (str, "Whose memory to use. [default: default]"),
    "timezone": (str, "The space's time zone, such as Europe/Berlin."),
    "date_order": (str, "How the space reads 04/03: MDY or DMY."),
    "model": (str, "A model's name, or builtin."),
    "base_url": (str, "The model's OpenAI-compatible server."),
}
PLACE = ("home", "space")
CALENDAR = ("timezone", "date_order")
MODEL = ("model", "base_url")


def command(
    *shared: str, name: str | None = None, of: typer.Typer = app
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add a command. Its first parameter gets the `shared` options, as settings for a Memory."""

    def add(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def run(**given: Any) -> None:
            function({key: given.pop(key) for key in shared}, **given)

        signature = inspect.signature(function, eval_str=True)
        parameters = [*list(signature.parameters.values())[1:], *map(_option, shared)]
        run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        of.command(name)(run)
        return function

    return add


def _option(name: str) -> inspect.Parameter:
    type_, description = _SHARED[name]
    annotation = Annotated[type_ | None, typer.Option(help=description, show_default=False)]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


@app.callback(invoke_without_command=True)
def _version(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib.metadata import version as installed

        print(f"yester {installed('yester')}")
        raise typer.Exit
