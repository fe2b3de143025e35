"""A visit as one versioned JSON file. Every release opens the files of all earlier ones."""

import datetime
import json
import secrets
from dataclasses import fields, replace
from typing import Annotated, Any, Literal

import pydantic

from prs_core import __version__
from prs_core.errors import InputError, VisitError
from prs_core.fields import Choice, patient
from prs_core.fields.kinds import NEVER
from prs_core.pedigree.checks import require_structure
from prs_core.pedigree.family import Pedigree
from prs_core.scores.person import PersonGenetics
from prs_core.sources import Source, decode, name_of, read_bytes
from prs_core.visit.record import Visit

FORMAT = "breast-risk visit"
VERSION = 2
LIMIT_MB = 5
_NEVER_AS_SAVED = "none"


class _Saved(pydantic.BaseModel):
    """The format. Changing it, or a class inside it, needs a version and a migration."""

    model_config = pydantic.ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    format: str
    version: int
    software: str
    document_id: str
    """Random, so that nobody can work out the address of the download from its content."""
    label: str
    assessed_on: datetime.date
    ages_on: datetime.date | None = None
    """From version 2."""
    synthetic: bool
    history: dict[str, float | str]
    pedigree: Pedigree | None
    genetics: PersonGenetics | None
    threshold: Annotated[float, pydantic.Field(gt=0, lt=1)]
    guidelines: Literal["US", "UK"]
    explained_model: str | None


def visit_bytes(visit: Visit) -> bytes:
    """The file. It holds her score and the few variants that move it most, but not her genome."""
    inputs = {field.name: getattr(visit, field.name) for field in fields(Visit)}
    inputs["history"] = {name: _as_saved(answer) for name, answer in visit.history.items()}
    saved = _Saved.model_construct(
        format=FORMAT,
        version=VERSION,
        software=f"breast-risk {__version__}",
        document_id=secrets.token_hex(16),
        **inputs,
    )
    return saved.model_dump_json(indent=1).encode() + b"\n"


def _as_saved(answer: float | str) -> float | str:
    if isinstance(answer, str):
        return answer
    return _NEVER_AS_SAVED if answer == NEVER else float(answer)


def read_visit(source: Source) -> Visit:
    """Open a saved visit, whole or not at all."""
    name = name_of(source)
    text = decode(read_bytes(source, limit_mb=LIMIT_MB))
    _check_version(name, text)
    try:
        saved = _Saved.model_validate_json(text)
        history = {field: _answer(field, answer) for field, answer in saved.history.items()}
        if saved.pedigree:
            require_structure(saved.pedigree)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"])[:80]
        raise VisitError(f"{name} is damaged at “{where}”: {first['msg']}.") from None
    except InputError as error:
        raise VisitError(f"{name} is damaged: {error}") from None
    inputs = {field.name: getattr(saved, field.name) for field in fields(Visit)}
    return replace(Visit(**inputs), history=history)


def _check_version(name: str, text: str) -> None:
    try:
        content: Any = json.loads(text)
    except (ValueError, RecursionError):
        raise VisitError(f"{name} is not a saved visit, or it is cut short or damaged.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise VisitError(f"{name} is not a saved visit. Choose a file made with “Save visit”.")
    version = content.get("version")
    if not isinstance(version, int) or version < 1:
        raise VisitError(f"{name} is damaged: it has no format version.")
    if version > VERSION:
        raise VisitError(
            f"{name} was saved by a newer release of breast-risk (format {version}; this release "
            f"reads up to {VERSION}). Upgrade breast-risk to open it."
        )


def _answer(name: str, saved: float | str) -> float | str:
    field = patient.FIELDS.get(name)
    if field is None:
        raise VisitError(f"its history has a field “{name[:40]}” that does not exist.")
    if isinstance(field, Choice):
        if saved in field.values:
            return saved
    elif isinstance(saved, float):
        return saved
    elif field.never and saved == _NEVER_AS_SAVED:
        return NEVER
    raise VisitError(f"{name} must be {field.allowed}.")
