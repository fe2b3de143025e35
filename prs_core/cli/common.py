"""What the commands share: messages, progress, and output that appears whole or not at all."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from prs_core.errors import InputError
from prs_core.progress import Progress, silent

CsvOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="OUT.csv", help="Write here, not to standard output."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which receives the data."
    ),
]


def tell(message: str) -> None:
    """A message for the user, on standard error."""
    typer.echo(message, err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, step: bar.update(task, completed=done, description=step)


def keep_inputs(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse an output path that would replace one of the inputs."""
    if output and output.exists() and any(p and p.exists() and p.samefile(output) for p in inputs):
        raise InputError(f"{output} is also an input. Choose another name for the output.")


@contextmanager
def output_file(path: Path | None) -> Iterator[BinaryIO]:
    """A stream to `path`, which changes only on success; to standard output if there is none."""
    if path is None:
        yield sys.stdout.buffer
        return
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    with _staging(path) as folder:
        with (folder / path.name).open("wb") as stream:
            yield stream
        (folder / path.name).replace(path)


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """A folder to write in. Its files move to `path` on success, and nothing does otherwise."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a folder for the output.")
    with _staging(path) as folder:
        yield folder
        path.mkdir(parents=True, exist_ok=True)
        for written in folder.iterdir():
            shutil.move(written, path / written.name)


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """A temporary folder on the same disk as `path`."""
    try:
        near = next(folder for folder in (path, *path.absolute().parents) if folder.is_dir())
        with tempfile.TemporaryDirectory(dir=near, prefix=".breast-risk-") as folder:
            yield Path(folder)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
