"""From what the user gave to readable files: formats recognised, companions paired up."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from prs_core.errors import GenotypeError
from prs_core.genotypes.containers import PACKED_ENDINGS, Member, is_utf16, members
from prs_core.genotypes.formats import FORMATS, Format
from prs_core.genotypes.records import GenotypeFile
from prs_core.genotypes.sites import Wanted
from prs_core.parallel import Shipping, map_in_order
from prs_core.progress import Progress, silent
from prs_core.sources import Source, Upload, name_of
from prs_core.wording import listing

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

_COMPANION_OF = {
    suffix: form.suffix for form in FORMATS for suffix in (*form.companions, *form.optional)
}
_BESIDE_THE_DATA = {".tbi", ".csi", ".bgi", ".gzi", ".log", ".nosex", ".md5"}
_KNOWN_FORMATS = (
    "raw data from 23andMe, AncestryDNA, MyHeritage, FamilyTreeDNA or Living DNA, an Illumina "
    "final report, VCF, BCF, PLINK, BGEN, or a dosage table with a sample_id column"
)


@dataclass(frozen=True)
class Recognised:
    """A file of a known format, with the companions that it needs."""

    format: Format
    member: Member
    companions: tuple[Member | None, ...]
    person: str
    """The sample id to use if the file has none."""

    def read(self, wanted: Wanted, progress: Progress = silent) -> GenotypeFile:
        file = self.format.read(self.member, *self.companions, wanted, progress)
        return replace(file, samples=[self.person]) if file.named_after_file else file


def recognise(sources: Sequence[Source]) -> list[Recognised]:
    """Every genotype file among the sources. Other entries of a zip are passed over."""
    if not sources:
        raise GenotypeError("No genotype file was given.")
    given = [members(source) for source in dict.fromkeys(map(_main_file, sources))]
    everything = [member for group in given for member in group]
    found: list[Recognised] = []
    for group in given:
        data = [m for m in group if m.suffix not in _BESIDE_THE_DATA | _COMPANION_OF.keys()]
        known = [(member, form) for member in data if (form := _format_of(member))]
        if data and not known:
            raise GenotypeError(
                f"{name_of(data[0].source)} is not a genotype file of a known kind. "
                f"Give {_KNOWN_FORMATS}."
            )
        for member, form in known:
            person = (member if len(known) > 1 else Member(member.source)).stem
            found.append(Recognised(form, member, _companions(member, form, everything), person))
    used = {companion for file in found for companion in file.companions}
    for member in everything:
        if member.suffix in _COMPANION_OF and member not in used and not (found and member.entry):
            needed = member.stem + _COMPANION_OF[member.suffix]
            raise GenotypeError(f"{member.name} holds no genotypes itself. Add {needed}.")
    if not found:
        raise GenotypeError(f"{name_of(sources[0])} holds no genotypes. Give {_KNOWN_FORMATS}.")
    return found


def paths_read(paths: Sequence[Path]) -> list[Path]:
    """These paths and the companions that go with them, so that no output replaces one."""
    plain = [*_COMPANION_OF, *_COMPANION_OF.values()]
    endings = [ending + packed for ending in plain for packed in ("", *PACKED_ENDINGS)]
    stems = [stem for path in paths for stem in (path, path.parent / Member(path).stem)]
    return [*paths, *(Path(f"{stem}{ending}") for stem in stems for ending in endings)]


def read_all(
    files: Sequence[Recognised],
    wanted: Wanted,
    progress: Progress,
    cluster: "Cluster | None" = None,
) -> list[GenotypeFile]:
    """Several files are shared out among a cluster's workers. One alone would gain nothing."""
    shipping = Shipping(cluster, lambda file: file) if cluster and len(files) > 1 else None
    work = partial(Recognised.read, wanted=wanted)
    return list(map_in_order(work, files, progress, "Reading", in_turn=True, shipping=shipping))


def _main_file(source: Source) -> Source:
    """For a path to a companion, or to a set without its ending, the file with the genotypes."""
    if isinstance(source, Upload):
        return source
    path = Path(source)
    if (member := Member(path)).suffix in _COMPANION_OF:
        candidates = [path.with_name(member.stem + _COMPANION_OF[member.suffix])]
    else:
        endings = [] if os.path.lexists(path) else _COMPANION_OF.values()
        candidates = [Path(f"{path}{ending}") for ending in endings]
    return next(filter(os.path.isfile, candidates), path)


def _format_of(member: Member) -> Format | None:
    head = member.head()
    if is_utf16(head):
        head = head.decode("utf-16", errors="ignore").encode()
    if member.entry and head.startswith(b"PK") and member.suffix not in (".xlsx", ".ods"):
        return None
    head = head.removeprefix(b"\xef\xbb\xbf")
    # A .ped file has no heading to know it by, and its ids can look like anything.
    formats = sorted(FORMATS, key=lambda form: not member.suffix == form.suffix == ".ped")
    return next((form for form in formats if form.recognises(head)), None)


def _companions(member: Member, form: Format, given: list[Member]) -> tuple[Member | None, ...]:
    found = {
        suffix: _companion(member, suffix, given) for suffix in form.companions + form.optional
    }
    if lacking := [member.stem + suffix for suffix in form.companions if not found[suffix]]:
        raise GenotypeError(f"{member.name} cannot be read alone. Add {listing(lacking)}.")
    return tuple(found.values())


def _companion(member: Member, suffix: str, given: list[Member]) -> Member | None:
    """The file of the same name: beside it on disk or in its zip, or else among those given."""
    if member.entry is None and not isinstance(member.source, Upload):
        for packed in ("", *PACKED_ENDINGS):
            if (path := Path(member.source).with_name(member.stem + suffix + packed)).is_file():
                return Member(path)
    alike = [other for other in given if (other.stem, other.suffix) == (member.stem, suffix)]
    return min(alike, key=lambda other: other.folder != member.folder, default=None)
