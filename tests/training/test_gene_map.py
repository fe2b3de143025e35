import gzip

import pandas as pd
import pytest

from prs_core.errors import InputError
from prs_core.sources import Upload
from prs_core.training.genes import map_variants, read_edges, read_genes, with_groups

GTF = """#!genome-build GRCh37
1\tx\tgene\t10000\t20000\t.\t+\t.\tgene_id "E1"; gene_name "AAA";
1\tx\texon\t10000\t90000\t.\t+\t.\tgene_id "E1"; gene_name "AAA";
1\tx\tgene\t24000\t30000\t.\t-\t.\tgene_id "E2";
X\tx\tgene\t500\t600\t.\t-\t.\tgene_id "E3"; gene_name "CCC";
"""
BED = (
    "track name=genes\nchr1\t9999\t20000\tAAA\nchr1\t23999\t30000\tE2\t0\t-\nchrX\t499\t600\tCCC\n"
)
TAB_3 = ["#BioGRID Interaction ID", *"bcdefg", "Official Symbol Interactor A"]
TAB_3 += ["Official Symbol Interactor B", "Organism ID Interactor A", "Organism ID Interactor B"]


def upload(text):
    return Upload("file.txt", text.encode())


@pytest.mark.parametrize(
    "source",
    [
        upload(GTF),
        upload(BED),
        upload("\ufeffchrom start end name\r\n" + BED.replace("\t", " ").replace("\n", "\r\n")),
        Upload("genes.gz", gzip.compress(GTF.encode())),
    ],
)
def test_a_variant_maps_to_every_gene_within_five_kilobases(source):
    positions = [4999, 5000, 25000, 25001, 550]
    variants = pd.DataFrame({"variant": list("abcde"), "chrom": list("1111X"), "pos": positions})
    mapped = map_variants(variants, read_genes(source))
    assert list(mapped["variant"] + mapped["gene"]) == ["a", "bAAA", "cAAA", "cE2", "dE2", "eCCC"]


def biogrid(*rows):
    return "\n".join(["\t".join(TAB_3), *("\t".join(["-"] * 7 + row.split()) for row in rows)])


@pytest.mark.parametrize(
    "text",
    [
        "gene_a,gene_b\nB,A\nA,B\nA,A\nA,Z\n\nC,D\n",
        '"a";"B"\r\n"D";"C"\r\n',
        "A\tB\t0.9\nC D\n",
        biogrid("A B 9606 9606", "A C 9606 10090", "- C 9606 9606", "D C 9606 9606"),
    ],
)
def test_edges_are_undirected_human_and_between_mapped_genes(text):
    assert read_edges(upload(text), set("ABCD")).to_numpy().tolist() == [["A", "B"], ["C", "D"]]


def test_groups_are_numbered_by_size():
    edges = pd.DataFrame([("A", "B"), ("C", "D"), ("D", "E")], columns=["first", "second"])
    mapped = pd.DataFrame({"gene": [*"ABCDEF", ""]})
    assert with_groups(mapped, edges)["group"].tolist() == [2, 2, 1, 1, 1, 0, 0]
    assert with_groups(mapped, edges[:0])["group"].tolist() == [0] * 7


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (upload(""), "holds no gene"),
        (upload(BED + "chr2\tten\t20\tDDD\n"), "line 5: this is neither GTF nor BED"),
        (Upload("genes.gz", gzip.compress(GTF.encode())[:-12]), "damaged or cut short"),
    ],
)
def test_a_bad_gene_file_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_genes(source)


@pytest.mark.parametrize("text", ["A\nB\n", "1,A,B\n2,B,A\n", "ENSG1,ENSG2\n"])
def test_a_file_without_pairs_of_our_genes_is_refused(text):
    with pytest.raises(InputError, match="holds no pair of the gene file's genes"):
        read_edges(upload(text), {"A", "B"})
