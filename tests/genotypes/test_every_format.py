"""Any genotypes, in any format and row order, give the sum that the definition gives."""

from contextlib import suppress
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prs_core.errors import GenotypeError, InputError, WholeGenomeQuestionError
from prs_core.genotypes import containers, counts
from prs_core.genotypes.formats import vcf
from prs_core.genotypes.landmarks import columns
from prs_core.genotypes.study import open_study
from prs_core.scores import genotyped, sums
from prs_core.scores.builtin import built_in
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import array_bytes, vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from tests.genotypes.layouts import NEEDS, WRITERS, bed, uploads, vcf_with

CALLS = simulate_genotypes(["007", "7", "NA"], seed=1, panel=False)
FEW_SITES = simulate_genotypes([f"HG{n:05}" for n in range(11)], seed=1, panel=False).variants(
    slice(12, None, 10)
)
ARRAYS = ("23andme", "ancestrydna", "myheritage")


@pytest.fixture(params=WRITERS, scope="module")
def layout(request):
    if request.param in NEEDS:
        pytest.importorskip(NEEDS[request.param])
    return request.param


def naive_raw_scores(calls, build="GRCh37"):
    table, ending = columns("scores/prs313"), build.lower()
    totals = np.zeros(len(calls.samples))
    rows = {place: row for row, place in enumerate(zip(calls.chrom, calls.pos, strict=True))}
    for site, chrom in enumerate(table["chrom"]):
        row = rows[int(chrom), int(table[f"pos_{ending}"][site])]
        for person, count in enumerate(calls.counts[row].tolist()):
            copies = count if calls.alt[row] == table[f"effect_{ending}"][site] else 2 - count
            copies = 2 * float(table["eaf_EUR"][site]) if count < 0 else copies
            totals[person] += copies * float(table["beta_overall"][site])
    return totals


def raw_scores(files, **options):
    return score_genotypes(uploads(files), ancestry="EUR", **options).columns()["raw_score"]


@settings(max_examples=4)
@given(
    seed=st.integers(0, 2**32),
    people=st.integers(1, 6),
    build=st.sampled_from(["GRCh37", "GRCh38"]),
)
def test_same_score_in_any_format_and_order(layout, seed, people, build):
    random = np.random.default_rng(seed)
    calls = simulate_genotypes(
        [f"0{n}" for n in range(people)], seed=seed, panel=False, build=build
    )
    calls.counts[random.random(calls.counts.shape) < 0.05] = -1
    calls = calls.variants(random.permutation(313))
    scored = score_genotypes(uploads(WRITERS[layout](calls)), ancestry="EUR").columns()
    assert scored["sample_id"].tolist() == calls.samples
    assert set(scored["build"]) == {build}
    assert scored["variants_missing"].tolist() == (calls.counts < 0).sum(axis=0).tolist()
    np.testing.assert_allclose(scored["raw_score"], naive_raw_scores(calls, build), atol=1e-9)


def test_paths_give_what_uploads_give_in_small_pieces(layout, tmp_path, monkeypatch):
    """Tiny chunks, blocks and ranges of people, and counts that overflow to disk."""
    calls = simulate_genotypes([f"P{n}" for n in range(10)], seed=2, panel=False)
    files = WRITERS[layout](calls)
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.setattr(containers, "_CHUNK", 777)
    monkeypatch.setattr(vcf, "_BATCH_BYTES", 1500)
    monkeypatch.setattr(counts, "_JOINED", 500)
    monkeypatch.setattr(counts, "HELD_IN_MEMORY", 1000)
    monkeypatch.setattr(genotyped, "_PEOPLE_AT_ONCE", 4)
    monkeypatch.setattr(sums, "CELLS_AT_ONCE", 400)
    scored = score_genotypes([tmp_path / name for name in files], ancestry="EUR")
    np.testing.assert_allclose(scored.columns()["raw_score"], naive_raw_scores(calls), atol=1e-9)


def outcome(files):
    scored = score_genotypes(uploads(files), ancestry="EUR").columns()
    return [scored[column].tolist() for column in ("sample_id", "variants_missing", "raw_score")]


def test_a_file_cut_short_never_passes_for_whole(layout):
    """Text that nothing else counts can be cut unseen between lines, but in no line's values."""
    files = dict(list(WRITERS[layout](FEW_SITES).items())[: 1 if layout in ARRAYS else None])
    whole, random = outcome(files), np.random.default_rng(3)
    for name, data in files.items():
        if data.isascii():
            assert outcome(files | {name: data.rstrip(b"\r\n")}) == whole
        is_uncounted = name.endswith((".vcf", ".csv", ".txt", ".ped", ".raw"))
        lines = np.cumsum([0, *map(len, data.splitlines(keepends=True))])
        last_bytes = range(len(data) - 14, len(data))
        for cut in {0, *lines[:-1][-3:], *random.integers(1, len(data), 12), *last_bytes}:
            with suppress(InputError):
                found, expected = outcome(files | {name: data[:cut]}), whole
                if is_uncounted:
                    ended = data[: lines[lines.searchsorted(cut)]]
                    expected = outcome(files | {name: ended})
                assert found == expected, (name, cut)


@pytest.mark.parametrize(("layout", "name"), [("bed", "a.bim"), ("pgen", "a.pvar")])
def test_an_allele_cut_down_to_the_other_is_refused(layout, name):
    pytest.importorskip(NEEDS.get(layout, "numpy"))
    ref, alt = CALLS.ref.copy(), CALLS.alt.copy()
    ref[-1], alt[-1] = ("CT", "C") if layout == "bed" else ("C", "CT")
    files = WRITERS[layout](replace(CALLS, ref=ref, alt=alt))
    with pytest.raises(GenotypeError, match=f"{name} seems cut short"):
        raw_scores(files | {name: files[name][:-2]})


def test_a_dosage_that_lost_a_decimal_is_refused():
    data = vcf_with(b"DS", [b"0.012", b"0.985", b"1.950", b"."])(CALLS)["a.vcf"]
    assert raw_scores({"a.vcf": data[:-1]}) == pytest.approx(raw_scores({"a.vcf": data}))
    with pytest.raises(GenotypeError, match="seems cut short"):
        raw_scores({"a.vcf": data[:-2]})


def test_a_fam_that_lost_a_line_does_not_shift_the_ids():
    """Two people take as many bytes of a .bed as three."""
    files = bed(CALLS)
    with pytest.raises(GenotypeError, match="more people than the 2 in"):
        raw_scores(files | {"a.fam": files["a.fam"].partition(b"\n")[2]})


def test_a_final_report_that_stops_before_its_stated_markers():
    (data,) = WRITERS["final-report"](simulate_genotypes(["A"], seed=1, panel=False)).values()
    data = data.replace(b"[Data]", b"Num SNPs,314\n[Data]")
    assert len(raw_scores({"a.csv": data})) == 1
    with pytest.raises(GenotypeError, match="seems cut short"):
        raw_scores({"a.csv": data[:-1]})


def test_bgzip_cut_between_blocks_is_refused():
    pytest.importorskip("pysam")
    with pytest.raises(GenotypeError, match="last compressed block"):
        raw_scores({"a.gz": WRITERS["vcf-bgzip"](CALLS)["a.vcf.gz"][:-28]})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({k: v for k, v in bed(CALLS).items() if k != "a.fam"}, "Add a.fam"),
        ({"a.bim": bed(CALLS)["a.bim"]}, "Add a.bed"),
        ({"a.txt": array_bytes(CALLS), "a.csv": array_bytes(CALLS, 1)}, "rename one"),
        ({"a.vcf": vcf_bytes(CALLS), "b.vcf": vcf_bytes(CALLS)}, "same variants under the same"),
        ({"a.vcf": vcf_bytes(CALLS), "7.txt": array_bytes(CALLS)}, "some people but not all"),
        ({"a.vcf": vcf_bytes(CALLS).replace(b"\t0/1", b"\t0/2", 1)}, "does not fit"),
        ({"a.vcf": b""}, "not a genotype file"),
    ],
)
def test_refusal_names_the_fix(files, message):
    with pytest.raises(GenotypeError, match=message):
        raw_scores(files)


def variant_calls(seed):
    calls = simulate_genotypes(["A"], seed=seed)
    return calls.variants(calls.counts[:, 0] > 0)


def test_a_missing_chromosome_of_a_whole_genome_is_not_taken_as_reference():
    listed = variant_calls(5)
    files = uploads({"a.vcf": vcf_bytes(listed.variants(listed.chrom != 1))})
    scored = score_genotypes(files, whole_genome=True)
    on_first = columns("scores/prs313")["chrom"].count("1")
    assert scored.columns()["variants_missing"].tolist() == [on_first]
    assert "chromosome 1." in scored.reports[0].notes[0]


def test_an_exome_declared_whole_gives_no_percentile():
    listed = variant_calls(6)
    files = uploads({"a.vcf": vcf_bytes(listed.variants(slice(None, None, 8)))})
    assert "far too few" in score_genotypes(files, whole_genome=True).columns()["note"][0]


def test_a_few_reference_calls_do_not_hide_a_list_of_variants():
    listed = variant_calls(7)
    with pytest.raises(WholeGenomeQuestionError):
        raw_scores({"a.vcf": vcf_bytes(listed).replace(b"\t0/1", b"\t0/0", 3)})


@pytest.mark.parametrize("layout", ["vcf", "bed", "dosages"])
def test_study_has_every_variant(layout):
    calls = replace(CALLS, counts=np.where(np.eye(313, 3), np.int8(-1), CALLS.counts))
    study = open_study(uploads(WRITERS[layout](calls)))
    assert (study.samples, study.build) == (calls.samples, "GRCh37")
    assert study.variants.counted_allele.tolist() == calls.alt.tolist()
    rows = np.array([0, 1, 2, 9, 312])
    assert np.nan_to_num(study.counts(rows), nan=-1).tolist() == calls.counts[rows].tolist()
    found, variants, signs = study.locate(built_in("prs313").sites)
    assert found.tolist() == variants.tolist() == list(range(313))
    assert (signs == 1).all()


def test_a_long_vcf_is_read_as_a_short_one_and_a_bad_line_is_named(monkeypatch):
    monkeypatch.setattr(vcf, "_FEW_LINES", 2)
    data = vcf_bytes(CALLS)
    assert raw_scores({"a.vcf": data}) == pytest.approx(naive_raw_scores(CALLS))
    position = b"\t%d\t" % CALLS.pos[200]
    line = data[: data.index(position)].count(b"\n") + 1
    with pytest.raises(GenotypeError, match=f"position on line {line} is not"):
        raw_scores({"a.vcf": data.replace(position, b"\t1.2E+08\t")})


@pytest.mark.parametrize(
    ("calls_on_x", "flagged"),
    [(["AA", "AG", "GG", "--"], False), (["A", "G"] * 20 + ["AG"], True), (["AA", "GG"], True)],
)
def test_a_mans_array_file_is_flagged(calls_on_x, flagged):
    rows = (f"i{n}\tX\t{n}\t{calls_on_x[n % len(calls_on_x)]}\n" for n in range(1, 2000))
    scored = score_genotypes(uploads({"a.txt": array_bytes(CALLS) + "".join(rows).encode()}))
    assert any("as a man's does" in note for note in scored.reports[0].notes) == flagged


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32), people=st.integers(1, 70))
def test_packed_sums_equal_the_definition(seed, people):
    random = np.random.default_rng(seed)
    calls = simulate_genotypes(
        [str(n) for n in range(people)], seed=seed, panel=False, build="GRCh38"
    )
    calls.counts[random.random(calls.counts.shape) < 0.1] = -1
    repeated = calls.variants(np.append(random.permutation(313), [5, 9]))
    with (
        mock.patch.multiple(sums, _PACKED_FROM=2, _COMPILED_FROM=0),
        mock.patch.object(genotyped, "_PEOPLE_AT_ONCE", 36),
    ):
        np.testing.assert_allclose(
            raw_scores(bed(repeated)), naive_raw_scores(calls, "GRCh38"), atol=1e-9
        )


def test_a_fam_that_numbers_families_only():
    fam = b"".join(b'"%d" 1 0 0 2 1\n' % number for number in (11, 12, 13))
    assert open_study(uploads(bed(CALLS) | {"a.fam": fam})).samples == ["11", "12", "13"]


def test_array_columns_moved_in_a_spreadsheet():
    rows = [line.split(b"\t") for line in array_bytes(CALLS).splitlines()[1:]]
    moved = b"".join(b'%s;"a; b";%s;%s;%s\n' % (g, p, c, n.lstrip(b"# ")) for n, c, p, g in rows)
    moved = moved.replace(b'"a; b"', b"note", 1)
    assert raw_scores({"a.csv": moved}) == pytest.approx(naive_raw_scores(CALLS)[:1])


def test_an_array_position_rounded_by_a_spreadsheet_is_refused():
    with pytest.raises(GenotypeError, match="line 3 lacks a whole position"):
        raw_scores({"a.txt": array_bytes(CALLS).replace(b"7917076", b"7.92E+06")})
