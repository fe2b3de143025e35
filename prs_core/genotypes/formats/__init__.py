"""One module per genotype format. A new format is a module and a line in `FORMATS`."""

from collections.abc import Callable
from typing import NamedTuple

from prs_core.genotypes.formats import bcf, bgen, consumer, illumina, plink1, plink2, vcf, wide
from prs_core.genotypes.records import GenotypeFile


class Format(NamedTuple):
    suffix: str
    """The usual ending of the main file, to find it when only a companion is named."""
    recognises: Callable[[bytes], bool]
    """Given the first 64 kB of the content."""
    read: Callable[..., GenotypeFile]
    """Takes the file, its companions, the wanted sites and a `Progress`."""
    companions: tuple[str, ...] = ()
    """Endings of the files that go with it. They must all be there."""
    optional: tuple[str, ...] = ()


FORMATS = (
    Format(
        ".bed", lambda head: head.startswith(plink1.BED_MAGIC), plink1.read_bed, (".bim", ".fam")
    ),
    Format(".pgen", plink2.looks_like_pgen, plink2.read_pgen, (".pvar", ".psam")),
    Format(".bgen", lambda head: head[16:20] == b"bgen", bgen.read_bgen, optional=(".sample",)),
    Format(".bcf", lambda head: head.startswith(b"BCF\x02"), bcf.read_bcf),
    Format(".vcf", vcf.looks_like_vcf, vcf.read_vcf),
    Format(".txt", illumina.looks_like_final_report, illumina.read_final_report),
    Format(".raw", wide.looks_like_raw, wide.read_raw),
    Format(".txt", consumer.looks_like_array, consumer.read_array),
    Format(".csv", wide.looks_like_dosage_table, wide.read_dosage_table),
    Format(".ped", plink1.looks_like_ped, plink1.read_ped, (".map",)),
)
