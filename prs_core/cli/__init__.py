"""The `breast-risk` command. Each subcommand is the function `run` of a module here.

Command modules import the library inside `run`, so that `--help` answers at once.
"""

import atexit
import gc
import os
import sys

import typer

from prs_core import __version__
from prs_core.cli import assess, report, score, serve, train, validate
from prs_core.errors import InputError, WholeGenomeQuestionError

app = typer.Typer(
    name="breast-risk",
    add_completion=False,
    # A rich traceback could print a patient's data with the local variables.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("serve")(serve.run)
app.command("score")(score.run)
app.command("assess")(assess.run)
app.command("report")(report.run)
app.command("validate")(validate.run)
app.command("train")(train.run)


@app.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Print the version and stop."),
) -> None:
    """Breast cancer risk models side by side. With no command, start the dashboard.

    For research and education. Not a cleared medical device.
    """
    if version:
        typer.echo(f"breast-risk {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        serve.run()


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. Bad input gives one message and exit status 1."""
    # Searching the imported libraries for garbage, often and again at exit, takes 0.1 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="breast-risk")
    except InputError as error:
        hint = " Add --whole-genome if it does." * isinstance(error, WholeGenomeQuestionError)
        typer.echo(f"Error: {error}{hint}", err=True)
        sys.exit(1)
    except BrokenPipeError:  # as from `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
