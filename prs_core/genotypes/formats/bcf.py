"""BCF, through htslib. Records at wanted sites go on to the VCF decoder as text."""

from itertools import islice
from typing import Any

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError, InputError
from prs_core.genotypes.containers import Member, check_unpacked, damaged
from prs_core.genotypes.formats.vcf import KeptLines
from prs_core.genotypes.formats.vcf_substitutions import as_snvs
from prs_core.genotypes.records import CELLS_AT_ONCE, GenotypeFile
from prs_core.genotypes.sites import Wanted, chromosome_number, loci_of
from prs_core.progress import Progress


def read_bcf(member: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    try:
        import pysam
    except ImportError:
        raise GenotypeError(
            f"{member.name} is BCF, which cannot be read on this system. Convert it with "
            "`bcftools view -Oz -o genotypes.vcf.gz FILE.bcf`."
        ) from None
    pysam.set_verbosity(0)
    with member.on_disk(unpack=False) as path:
        size = path.stat().st_size
        try:
            with pysam.VariantFile(str(path)) as bcf:
                header = str(bcf.header).splitlines()
                kept = KeptLines(member.name, header, list(bcf.header.samples), wanted)
                numbers = {name: chromosome_number(name) for name in bcf.header.contigs}
                batch_size, variants = min(CELLS_AT_ONCE // len(bcf.header.samples) + 1, 4096), 0
                while batch := list(islice(bcf, batch_size)):
                    lines, loci = _wanted_lines(batch, numbers, wanted)
                    kept.add(b"".join(lines), loci)
                    if not wanted.everything:
                        kept.add(*as_snvs(lines, loci, wanted))
                    variants += len(batch)
                    check_unpacked(member.name, 0, size, variants)
                    progress(min((bcf.tell() >> 16) / size, 1), f"Reading {member.name}")
                return kept.file("BCF", variants)
        except InputError:
            raise
        except (OSError, ValueError, LookupError, NotImplementedError, AssertionError):
            raise damaged(member.name, "its records cannot be read to the end") from None


def _wanted_lines(
    batch: list[Any], numbers: dict[str, int], wanted: Wanted
) -> tuple[list[bytes], Integers]:
    chromosomes = [numbers[record.chrom] for record in batch]
    loci = loci_of(chromosomes, [record.pos for record in batch])
    keep = wanted.keeps(loci, lambda: [record.id or "" for record in batch])
    if not wanted.everything:
        keep |= wanted.within(loci, loci_of(chromosomes, [record.stop for record in batch]))
    return [str(batch[place]).encode() for place in np.flatnonzero(keep)], loci[keep]
