"""For each parser: a good file, how to spoil it, and all that a user then does with it."""

import gzip
import json
import re
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from prs_core.figures.pedigree import pedigree_svg
from prs_core.figures.score import distribution_chart, drivers_chart
from prs_core.genotypes.landmarks import columns
from prs_core.genotypes.study import open_study
from prs_core.pedigree.columns import Families
from prs_core.pedigree.formats import canrisk_bytes, patient_answers, read_families, table_bytes
from prs_core.reports.documents import DOCUMENTS
from prs_core.scores import describe
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.sources import Upload
from prs_core.visit import Visit
from prs_core.visit.file import read_visit, visit_bytes
from prs_core.visit.results import assess_visit
from tests.fuzz.mutations import BINARY, JSON, LOCAL, TEXT, spoil
from tests.genotypes.layouts import NEEDS, WRITERS, text, uploads, zipped
from tests.pedigree.test_pedigree_formats import BAYESMENDEL
from tests.visit.visits import example

TESTS = Path(__file__).parents[1]
CALLS = simulate_genotypes(["007", "7", "NA"], seed=1, panel=False)
CHECKSUMMED = (".gz", ".zip", ".bcf")
_NOT_A_NUMBER = re.compile(r"\b(nan|inf)(%|th\b)")


def use_genetics(genetics, random):
    """What the score's panel shows."""
    shown, texts = genetics.shown, [*describe.cautions(genetics), *describe.score_facts(genetics)]
    if shown.z is not None:
        texts += [describe.rank_sentence(genetics), describe.range_text(genetics)]
        if random.random() < 0.1:
            assert distribution_chart(shown, genetics.reference_group).to_json()
            assert not shown.drivers or drivers_chart(shown).to_json()
    assert not _NOT_A_NUMBER.search(str(texts))


def use_scores(scored, random):
    table = scored.columns()
    numbers = np.array([column for column in table.values() if column.dtype == float])
    assert not np.isinf(numbers).any()
    assert not (np.isnan(table["percentile"]) & (table["note"] == "")).any()
    assert all(report.lines() for report in scored.reports)
    genetics = scored.person(scored.sample_ids[0])
    use_genetics(genetics, random)
    visit = Visit(history={"age": 50.0}, genetics=genetics)
    try:
        assert read_visit(Upload("visit.json", visit_bytes(visit))) == visit
    except ValueError as error:
        raise AssertionError("what was scored cannot be saved") from error


def dosages(scored):
    """People by sites, with NaN for a missing call."""
    return np.array([g.person(n)[0] for g in scored.groups for n in range(len(g.samples))])


@cache
def _good(layout):
    if layout == "gvcf":
        files = {"a.vcf": (TESTS / "genotypes/data/reference_blocks.g.vcf").read_bytes()}
    elif layout == "vcf-joined":
        joined = replace(CALLS, ref=CALLS.ref + "A", alt=CALLS.alt + "C")
        data = vcf_bytes(joined).replace(b"PASS\t.\tGT", b"PASS\t.\tGT:DP:GQ:FT")
        files = {"a.vcf": re.sub(rb"(/[01])", rb"\1:30:99:PASS", data)}
    else:
        files = WRITERS[layout](CALLS)
    return files, dosages(score_genotypes(uploads(files)))


def genotypes(layout, random):
    """A checksum lets no change through, and a change to two lines of text stays in those."""
    files, truth = _good(layout)
    name = random.choice(list(files))
    data, may_differ = files[name], len(truth.T)
    if name.endswith(CHECKSUMMED) and random.random() < 0.4:
        data, may_differ = spoil(data, random, BINARY), 0
    elif name.endswith((".gz", ".bcf")):
        data = gzip.decompress(data)
        data = spoil(data, random, TEXT if data.isascii() else BINARY)
    elif not data.isascii() or b"\0" in data:
        data = spoil(data, random, BINARY)
    elif random.random() < 0.5:
        data, may_differ = random.choice(LOCAL)(data, random), 2
    else:
        data = spoil(data, random, TEXT)
    given = files | {name: data}
    given = uploads({"a.zip": zipped(given)} if random.random() < 0.1 else given)
    if random.random() < 0.1:
        study = open_study(given)
        assert study.counts(slice(None)).shape == (len(study.variants), len(study.samples))
    scored = score_genotypes(given, whole_genome=random.choice([None, None, True]))
    use_scores(scored, random)
    found = dosages(scored)
    assert not ((found < 0) | (found > 2)).any()
    wrong = (np.abs(found[:, None] - truth) > 0.01).sum(axis=2).min(axis=1)
    assert wrong.max() <= may_differ, f"{wrong.max()} genotypes changed"


@cache
def _scoring_file():
    table = columns("scores/prs313")
    names = (
        "rsid",
        "chrom",
        "pos_grch37",
        "effect_grch37",
        "ref_grch37",
        "beta_overall",
        "eaf_EUR",
    )
    rows = list(zip(*(table[name][:30] for name in names), strict=True))
    header = (
        "#pgs_name=Example\n#genome_build=GRCh37\n#HmPOS_build=GRCh37\n#weight_type=beta\n"
        "#variants_number=30\n#reference_mean=0.1\n#reference_sd=0.2\n#reference_ancestry=EUR\n"
        "#odds_ratio_per_sd=1.2\n#auc=0.6\n"
    )
    headings = (
        "rsID chr_name chr_position effect_allele other_allele effect_weight "
        "allelefrequency_effect hm_chr hm_pos is_dominant is_haplotype OR"
    )
    rows = [[*row, *row[1:3], n == 3, n == 4, 1.1] for n, row in enumerate(rows)]
    return header.encode() + text([headings.split(), *rows])


def score_file(good, changes, random):
    data = spoil(good(), random, changes)
    data = spoil(gzip.compress(data, mtime=0), random, BINARY) if random.random() < 0.05 else data
    ancestry = random.choice(["EUR", "EAS", "auto"])
    study = TESTS / "training/data/study.bed"
    files = study if changes is JSON else Upload("a.vcf", vcf_bytes(CALLS))
    scored = score_genotypes(files, Upload("score", data), ancestry=ancestry)
    use_scores(scored, random)
    assert len(scored.variant_fates()) == len(scored.score.sites)


def use_visit(visit, random):
    if visit.pedigree:
        ElementTree.fromstring(pedigree_svg(visit.pedigree))
    if visit.genetics:
        use_genetics(visit.genetics, random)
    results = assess_visit(visit)
    assert not _NOT_A_NUMBER.search(DOCUMENTS[".txt"](results).decode())
    assert json.loads(DOCUMENTS[".json"](results), parse_constant=int)
    if random.random() < 0.1:
        assert DOCUMENTS[".pdf"](results).startswith(b"%PDF")


def saved_visit(random):
    name = random.choice(sorted((TESTS / "visit/data").iterdir()))
    visit = read_visit(Upload("visit.json", spoil(name.read_bytes(), random, JSON)))
    visit_bytes(visit.brought_up_to(example("brca2-carrier").assessed_on.replace(year=2040)))
    use_visit(visit, random)


@cache
def _family(write):
    data = write(Families.of({"A": example("paternal-history").pedigree}))
    values = b"##menarche=12\n##BMI=22.5\n##oc_use=F:4\n##PRS_BC=alpha=0.45,zscore=1.8\n##FamID"
    return data.replace(b"##FamID", values)


def pedigree(good, random):
    families = read_families(Upload("family.csv", spoil(good(), random, TEXT)))
    assert table_bytes(families)
    family = families.pedigree(0)
    history = patient_answers(families.headers[0]) if families.headers else {}
    age = float(family[family.counselee].age or 40)
    use_visit(Visit(history=history | {"age": age}, pedigree=family), random)
    assert canrisk_bytes(Families.of({"A": family}))


TARGETS = {
    **{
        layout: partial(genotypes, layout)
        for layout in [*WRITERS, "gvcf", "vcf-joined"]
        if find_spec(NEEDS.get(layout, "numpy"))
    },
    "scoring-file": partial(score_file, _scoring_file, TEXT),
    **{
        kind: partial(score_file, (TESTS / f"training/data/{kind}-version-1.json").read_bytes, JSON)
        for kind in ("network", "trees")
    },
    "canrisk": partial(pedigree, partial(_family, canrisk_bytes)),
    "pedigree-table": partial(pedigree, partial(_family, table_bytes)),
    "bayesmendel": partial(pedigree, BAYESMENDEL.encode),
    "visit": saved_visit,
}
