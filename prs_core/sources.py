"""A user's file, whether it lies on disk or was uploaded into memory."""

import io
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from prs_core.errors import InputError, TooLargeError


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


Source = str | os.PathLike[str] | Upload


def several(given: Any) -> list[Any]:
    """A single name or file stands for a list of one."""
    return [given] if isinstance(given, str | os.PathLike | Upload) else list(given)


def name_of(source: Source) -> str:
    """The file's name without its folder, for messages."""
    return source.name if isinstance(source, Upload) else Path(source).name


def open_binary(source: Source) -> BinaryIO:
    """Open for reading, or say in plain words why that is not possible."""
    if isinstance(source, Upload):
        return io.BytesIO(source.data)
    try:
        return Path(source).open("rb")
    except OSError as error:
        raise InputError(f"{source} cannot be opened: {error.strerror}.") from None


def read_bytes(source: Source, *, limit_mb: int) -> bytes:
    """The whole file, refused if it is larger than `limit_mb` megabytes."""
    limit = limit_mb * 1_000_000
    with open_binary(source) as stream:
        # A pipe has no size, so it is judged by what it gives.
        size = len(source.data) if isinstance(source, Upload) else os.fstat(stream.fileno()).st_size
        data = stream.read(limit + 1) if size <= limit else b""
    if max(size, len(data)) > limit:
        raise TooLargeError(
            f"{name_of(source)} is larger than {limit_mb:,} MB, the limit for this kind of file."
        )
    return data


def zipped(files: Iterable[Upload]) -> bytes:
    """The files as one ZIP archive, for a download."""
    import zipfile

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return stream.getvalue()


def decode(data: bytes) -> str:
    """Text as editors and spreadsheets save it: by its byte-order mark, UTF-8 or Windows-1252."""
    from bs4 import UnicodeDammit

    logging.getLogger("bs4").setLevel(logging.ERROR)  # a file that is not text gets our own message
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
