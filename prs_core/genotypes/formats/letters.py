"""Genotypes written as two alleles per person, as arrays and .ped files have them."""

from collections.abc import Sequence

import numpy as np

from prs_core.arrays import Integers
from prs_core.genotypes.counts import MISSING, Matrix, Store
from prs_core.genotypes.records import UNSEEN, Layout, Records, Spelling, Style, coded_spellings

NO_CALL = 0
ARRAY_ALLELES = (UNSEEN, "A", "C", "G", "T", "D", "I")
NOT_AN_ALLELE = 255
ARRAY_CODES = np.full(256, NOT_AN_ALLELE, dtype=np.uint8)
"""From a byte to its place in `ARRAY_ALLELES`."""
ARRAY_CODES[list(b"ACGTDI")] = ARRAY_CODES[list(b"acgtdi")] = range(1, len(ARRAY_ALLELES))
ARRAY_CODES[list(b"-0_.?Nn")] = NO_CALL
FIRST_INDEL_CODE = ARRAY_ALLELES.index("D")


def count_letters(
    loci: Integers,
    names: Sequence[str],
    calls: tuple[Matrix, Matrix],
    alleles: Sequence[str],
    style: Style,
) -> tuple[Records, Store]:
    """`calls` are two matrices, variants by people, of places in `alleles`; 0 is a no-call.

    A variant's alleles are those that someone in the file has.
    """
    first, second = calls
    uncalled = (first == NO_CALL) | (second == NO_CALL)
    seen = np.sort(np.concatenate([first * ~uncalled, second * ~uncalled], axis=1), axis=1)
    seen[:, 1:][seen[:, 1:] == seen[:, :-1]] = NO_CALL
    width = max(int(np.count_nonzero(seen, axis=1).max(initial=0)), 2)
    seen = np.ascontiguousarray(np.sort(seen, axis=1)[:, -width:])
    keys = seen.view(f"V{width * seen.itemsize}").ravel()
    _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
    kind_codes, spellings = coded_spellings(
        Spelling(style, tuple(alleles[code] for code in row[-max(int(np.count_nonzero(row)), 2) :]))
        for row in seen[examples]
    )
    codes = kind_codes[kinds]
    layout = Layout.of(codes, spellings)
    sizes = np.array([len(spelling.alleles) for spelling in spellings], np.int64)[codes]
    counted = seen[layout.record, width - sizes[layout.record] + layout.allele][:, None]
    counts = (first[layout.record] == counted).view(np.uint8) + (second[layout.record] == counted)
    counts[uncalled[layout.record]] = MISSING
    store = Store()
    store.add(counts)
    return Records.of(loci, names, codes, spellings, layout.rows), store
