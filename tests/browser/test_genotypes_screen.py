"""The genotypes screen, as a counselor uses it."""

from prs_core.scores.describe import rank_sentence
from prs_core.scores.individual import person_genetics
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes

USE = "This sample is hers"


def test_she_is_chosen_confirmed_placed_and_removed(app, tmp_path):
    path = tmp_path / "two.vcf"
    path.write_bytes(vcf_bytes(simulate_genotypes(["A", "![](x)"], ["EUR", "AFR"], seed=1, z=0.5)))
    app.go("Genotypes").upload("Genotype files", path)
    assert USE not in app.text
    app.choose("Which of the 2 people", "![](x)")
    assert "Sample ![](x)" in app.text
    assert "Her score is" not in app.text

    app.click(USE)
    hers = rank_sentence(person_genetics(path, sample_id="![](x)"))
    assert "women of African ancestry" in hers
    assert hers in app.text
    assert app.download("Each variant's fate").count(b"read from the file") == 313

    app.choose("Ancestry to compare her with", "European").go("History").go("Genotypes")
    assert rank_sentence(person_genetics(path, sample_id="![](x)", ancestry="EUR")) in app.text
    assert "but her genotypes suggest" in app.text

    app.click("Remove or replace")
    assert "two.vcf" not in app.text
    assert "Her score is" not in app.text


def test_a_list_of_variants_asks_and_a_laboratorys_score_is_checked(app, tmp_path):
    calls = simulate_genotypes(["A"], seed=2)
    path = tmp_path / "genome.vcf"
    path.write_bytes(vcf_bytes(calls.variants(calls.counts[:, 0] > 0)))
    app.go("Genotypes").type("Or its path on this computer", path)
    assert USE not in app.text
    app.pick("Is it a whole genome?", "Yes")
    assert "not listed, so taken as reference" in app.text

    app.pick("Her score comes from", "A laboratory's score").pick("The report gives a", "z-score")
    app.choose("Standardised for", "East Asian").pick("Is that her ancestry?", "Yes")
    app.type("Reported value", 90)
    assert "Is this a percentile?" in app.text
    app.pick("The report gives a", "Percentile").click("Use this score")
    assert "higher than that of 90 in 100 women of East Asian ancestry" in app.text
