"""Fields of delimited text, found and parsed for all lines of a chunk at once.

A genome has millions of lines, of which a score wants a few. Eight bytes of a field are loaded
as one integer and worked on with whole-array arithmetic, which is several times faster than a
general CSV parser and needs no compiler.
"""

import re

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.genotypes.counts import Matrix, factorised, run_starts
from prs_core.genotypes.sites import chromosome_number, loci_of

TAB, LINE_FEED = 9, 10
_EACH_BYTE = 0x0101010101010101
_HIGH_BITS = 0x80 * _EACH_BYTE
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype=np.uint64)
_LONG = 2**64 - 1
"""The key of a field of eight bytes or more, after those of all shorter ones."""
_TENTHS = 10.0 ** np.arange(10)
_LOCUS = re.compile(rb"([^\t\n]{1,5})\t(\d{1,9})\t")


def _bits_before(marks: Integers) -> Integers:
    """Eight times the number of bytes before the first one whose high bit is set."""
    return np.bitwise_count((marks - 1) & ~marks) & 0x78


def _decimal(digits: Matrix) -> Integers:
    """In place, the number that each word's eight bytes spell, each being 0 to 9."""
    # Neighbouring digits are joined into pairs, the pairs into fours, the fours into eight.
    for lanes, scale, width in (("<u2", 10, 8), ("<u4", 100, 16), ("<u8", 10_000, 32)):
        joined = digits.view(lanes)
        joined *= scale << width | 1
        joined >>= width
    return digits.view(np.int64)


def _windows(data: Matrix, width: int) -> Matrix:
    """A view whose element i is the `width` bytes from offset i."""
    return np.ndarray((len(data) - width + 1,), f"V{width}", data, strides=(1,))


def _rare(found: Flags) -> Integers:
    """As `np.flatnonzero`, and twice as fast if no 32 flags hold two, as for most line feeds."""
    bits = np.packbits(found, bitorder="little")
    words = np.append(bits, np.zeros(-len(bits) % 4, np.uint8)).view("<u4")
    places = (words != 0).nonzero()[0]
    marks = words.take(places)
    below = marks - 1
    if (marks & below).any():
        return np.flatnonzero(found)
    places *= 32
    places += np.bitwise_count(below)
    return places


class Text:
    """Whole lines of text. Methods take arrays of offsets into it.

    They look up to 32 bytes ahead, so the text is copied and padded. A caller that parses only the
    start of each line can say so, and is spared the copy.
    """

    def __init__(self, data: bytes, *, starts_only: bool = False) -> None:
        self.data = data
        has_room = starts_only and len(data) > 32 and b"\n" not in data[-33:-1]
        padded = data if has_room else data + b"\xff" * 32
        self.bytes = np.frombuffer(padded, np.uint8)
        self._words = np.ndarray((len(padded) - 7,), "<u8", padded, strides=(1,))

    def find(self, byte: int) -> Integers:
        return np.flatnonzero(self.bytes == byte)

    def lines(self) -> tuple[Integers, Integers]:
        """Where each line starts, and where its line feed is."""
        ends = _rare(self.bytes == LINE_FEED)
        starts = np.zeros_like(ends)
        np.add(ends[:-1], 1, out=starts[1:])
        return starts, ends

    def has(self, starts: Integers, text: bytes) -> Flags:
        """Whether `text` stands at each offset."""
        found = np.ones(len(starts), dtype=bool)
        for at in range(0, len(text), 8):
            piece = text[at : at + 8]
            words = self._words[np.minimum(starts + at, len(self.data)) if at else starts]
            found &= words & _FIRST_BYTES[len(piece)] == int.from_bytes(piece, "little")
        return found

    def integers(self, starts: Integers) -> tuple[Integers, Integers]:
        """The value of the digits (nine at most) at each offset, and where they end."""
        digits = self._words[starts] ^ 0x30 * _EACH_BYTE
        bits = _bits_before(((digits + 0x76 * _EACH_BYTE) | digits) & _HIGH_BITS)
        digits <<= 64 - bits
        values = _decimal(digits)
        ends = starts + (bits >> 3)
        if bits.max(initial=0) < 64:
            return values, ends
        ninth = self.bytes.take(ends) - 48
        more = ninth < 10
        if not more.any():
            return values, ends
        return np.where(more, values * 10 + ninth, values), ends + more

    def numbers(self, starts: Integers, ends: Integers, missing: tuple[bytes, ...]) -> Floats:
        """Decimal numbers; NaN for the `missing` spellings. Other text raises ValueError."""
        negative = (self.bytes.take(starts) == ord("-")) & (starts < ends)
        whole, point = self.integers(starts + negative)
        has_point = (self.bytes.take(point) == ord(".")) & (point < ends)
        fraction, last = self.integers(point + has_point)
        values = whole + fraction / _TENTHS.take(last - point - has_point)
        np.negative(values, out=values, where=negative)
        unusual = (np.where(has_point, last, point) != ends) | (point == starts + negative)
        for text in missing:
            rows = np.flatnonzero(unusual & (ends - starts == len(text)))
            rows = rows[self.has(starts[rows], text)]
            values[rows], unusual[rows] = np.nan, False
        values[unusual] = list(map(float, self.slices(starts[unusual], ends[unusual])))
        return values

    def coded(self, starts: Integers, ends: Integers) -> tuple[Integers, list[bytes]]:
        """Fields that repeat: the distinct texts, and each field's place among them."""
        lengths = ends - starts
        if not len(starts):
            return lengths, []
        first = self.data[starts[0] : ends[0]]
        if self._all_are(starts, lengths, first):
            return np.zeros_like(lengths), [first]
        long = np.flatnonzero(lengths >= 8)
        keys = self._words[starts] & _FIRST_BYTES.take(lengths, mode="clip")
        keys |= lengths.view(np.uint64) << 56
        keys[long] = _LONG
        distinct, codes = factorised(keys)
        short = (key.to_bytes(8, "little")[: key >> 56] for key in distinct if key != _LONG)
        places = {text: place for place, text in enumerate(short)}
        if 8 <= len(first) <= 64:  # such as the FORMAT of most lines
            usual = self.has(starts[long], first) & (lengths[long] == len(first))
            codes[long[usual]], long = places.setdefault(first, len(places)), long[~usual]
        codes[long] = [
            places.setdefault(text, len(places)) for text in self.slices(starts[long], ends[long])
        ]
        return codes, list(places)

    def _all_are(self, starts: Integers, lengths: Integers, text: bytes) -> bool:
        """A few fields are tried first, since most columns vary."""
        fields, trials = _windows(self.bytes, len(text)), (starts[:8], starts) if text else ()
        return bool((lengths == len(text)).all()) and all(
            fields[some].tobytes() == text * len(some) for some in trials
        )

    def slices(self, starts: Integers, ends: Integers) -> list[bytes]:
        data = self.data
        return [data[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]

    def joined(self, starts: Integers, stops: Integers) -> Matrix:
        """The bytes of some stretches, none of them empty, one after another.

        A stretch up to twice `width` long is copied as its first and its last `width` bytes.
        """
        lengths = stops - starts
        targets = np.cumsum(lengths) - lengths
        joined = np.empty(lengths.sum(), np.uint8)
        while len(lengths):
            width = int(lengths.min())
            source, target = _windows(self.bytes, width), _windows(joined, width)
            rest = lengths - width
            target[targets] = source[starts]
            target[targets + rest] = source[starts + rest]
            longer = np.flatnonzero(rest > width)
            starts, targets, lengths = starts[longer], targets[longer], lengths[longer]
        return joined

    def as_lines(self, starts: Integers, ends: Integers) -> Matrix:
        """The bytes of some fields, each followed by a line feed."""
        gathered = self.joined(starts, ends + 1)
        gathered[np.cumsum(ends + 1 - starts) - 1] = LINE_FEED
        return gathered

    def strings(self, starts: Integers, ends: Integers) -> list[str]:
        """Fields as text. They are gathered into lines, so that one call decodes them all."""
        texts = self.as_lines(starts, ends).tobytes().decode(errors="replace").split("\n")
        texts.pop()
        return texts

    def short_field_ends(self, starts: Integers, separator: int) -> Integers:
        """The next separator within eight bytes of each offset, or else the offset plus eight."""
        differences = self._words[starts] ^ separator * _EACH_BYTE
        zeros = (differences - _EACH_BYTE) & ~differences & _HIGH_BITS
        return starts + (_bits_before(zeros) >> 3)

    def alike_loci(self, starts: Integers) -> Integers | None:
        """The loci of lines that all begin with one chromosome and as many digits, or else None.

        Most chunks of a sorted genome are such, and need no search for the ends of their fields.
        """
        if not len(starts):
            return None
        first, final = (_LOCUS.match(self.data, int(starts[line])) for line in (0, -1))
        if not (first and final and first[1] == final[1] and len(first[2]) == len(final[2])):
            return None
        number = chromosome_number(first[1].decode("latin-1"))
        before, digits = len(first[1]) + 1, len(first[2])
        pattern, excess, wrong = (
            np.frombuffer((name + digit * digits + tab).ljust(16, b"\0"), "<u8")
            for name, digit, tab in (
                (first[1] + b"\t", b"0", b"\t"),
                (b"\0" * before, b"\x06", b"\0"),
                (b"\xff" * before, b"\xf0", b"\xff"),
            )
        )
        heads = _windows(self.bytes, 16)[starts].view(np.uint8).reshape(-1, 16)
        for half, words in enumerate(heads.view("<u8").T):
            differences = words ^ pattern[half]
            if np.bitwise_or.reduce(differences | differences + excess[half]) & wrong[half]:
                return None
        at = before + (digits > 8)
        last = heads[:, at : at + 8].view("<u8")[:, 0] & 0x0F * _EACH_BYTE
        last <<= 8 * max(8 - digits, 0)
        positions = _decimal(last)
        if digits > 8:
            positions += (heads[:, before] & 0x0F) * np.int64(10**8)
        return positions | number << 32 if number and positions.all() else None

    def chromosomes(self, starts: Integers, ends: Integers) -> Integers:
        """Chromosome numbers. Sorted files change chromosome rarely, so runs are named once."""
        keys = self._words[starts] & _FIRST_BYTES.take(ends - starts, mode="clip")
        heads = run_starts(keys)
        if len(heads) == 1:
            name = self.data[starts[0] : ends[0]].decode("latin-1")
            return np.full(len(keys), chromosome_number(name))
        codes, names = self.coded(starts[heads], ends[heads])
        numbers = np.array([chromosome_number(name.decode("latin-1")) for name in names], np.int64)
        return np.repeat(numbers[codes], np.diff(heads, append=len(keys)))


class Grid(Text):
    """Lines that should all have the same number of fields."""

    def __init__(self, data: bytes, columns: int, separator: int = TAB) -> None:
        super().__init__(data)
        feeds = self.bytes == LINE_FEED
        # The mark before the first field is one before the text.
        is_mark = np.empty(len(feeds) + 1, dtype=bool)
        is_mark[0] = True
        np.equal(self.bytes, separator, out=is_mark[1:])
        is_mark[1:] |= feeds
        all_marks = np.flatnonzero(is_mark)
        all_marks -= 1
        marks = all_marks[1:]
        self.rows = int(np.count_nonzero(feeds))
        self.is_regular = len(marks) == self.rows * columns and bool(
            feeds.take(marks[columns - 1 :: columns]).all()
        )
        size = len(marks) * self.is_regular
        self._before = all_marks[:size].reshape(-1, columns)
        self.ends = marks[:size].reshape(-1, columns)
        """Where each field ends: lines by columns."""

    def span(self, column: int, rows: Integers | slice = slice(None)) -> tuple[Integers, Integers]:
        """Where one column's fields start and end."""
        return self._before[rows, column] + 1, self.ends[rows, column]

    def loci(self, chromosome: int, position: int) -> tuple[Integers, Flags]:
        """Each line's locus, and whether its position is a whole number."""
        starts, ends = self.span(position)
        positions, stops = self.integers(starts)
        valid = (stops == ends) & (stops > starts)
        return loci_of(self.chromosomes(*self.span(chromosome)), positions * valid), valid


def spaced_grid(chunk: bytes, columns: int) -> Grid:
    """Fields split at any white space, as PLINK does. Blank lines are dropped."""
    grid = Grid(chunk.replace(b" ", b"\t"), columns)
    if grid.is_regular and (np.diff(grid.ends.ravel(), prepend=-1) > 1).all():
        return grid
    rows = filter(None, map(bytes.split, chunk.split(b"\n")))
    return Grid(b"".join(b"\t".join(row) + b"\n" for row in rows), columns)
