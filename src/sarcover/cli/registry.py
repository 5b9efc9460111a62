"""The command, and how a function becomes one of its verbs."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from sarcover.cli.options import OUTPUT, Group
from sarcover.core.version import __version__

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

NETWORK_VERBS = "train", "compare", "predict"

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="Where to write.")]
Folder = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write in.")]


def verb(*groups: Group, group: typer.Typer = app) -> Callable[[Callable[..., "Outcome | None"]], None]:
    """Register a function as a verb. The groups' options reach it in its last parameter, `**given`.

    One that runs until it is stopped prints for itself, and returns None.
    """

    def register(function: Callable[..., "Outcome | None"]) -> None:
        def command(**values: Any) -> None:
            from sarcover.cli.boundary import perform

            perform(
                lambda: function(**values), values, None if function.__name__ in NETWORK_VERBS else function.__name__
            )

        own = list(inspect.signature(function).parameters.values())[:-1]
        parameters = [*own, *(entry for options in (*groups, OUTPUT) for entry in options)]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {entry.name: entry.annotation for entry in parameters}
        group.command(function.__name__, help=function.__doc__)(command)

    return register


@app.callback(invoke_without_command=True)
def sarcover(version: Annotated[bool, Option("--version", help="Print the release number.")] = False) -> None:
    """Land-cover maps from radar (SAR) images, with honest accuracy. Start with `sarcover demo`."""
    if version:
        typer.echo(f"sarcover {__version__}")
        raise typer.Exit
