"""Files as they arrive: plain, gzipped or inside a zip, told apart by their content."""

import codecs
import io
import lzma
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from isal import igzip, isal_zlib

from prs_core.errors import GenotypeError, TooLargeError
from prs_core.genotypes.endings import LINES_COMPARED
from prs_core.progress import Progress, silent
from prs_core.sources import Source, Upload, name_of, open_binary, read_bytes

UNPACKED_ALLOWANCE = 256_000_000
UNPACKED_RATIO = 200
"""An archive may unpack to the allowance plus this many times its size. Real VCFs reach 60."""
LINES_ALLOWANCE = 500_000
"""It may also hold this many lines plus one per packed byte. Short lines cost the most time."""
LINE_LIMIT = 64_000_000
ZIP_ENTRIES_LIMIT = 10_000

_GZIP = b"\x1f\x8b"
PACKED_ENDINGS = (".gz", ".bgz", ".zst")
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_LOCAL_LENGTHS_AT = 26
"""Where a zip entry's header gives the lengths of the name and extra field before its data."""
_DEFLATE_64 = 9
_IN_A_WORKBOOK = ("[Content_Types].xml", "META-INF/manifest.xml")
_COUNT_LINES_FROM_RATIO = 20
_CHUNK = 1 << 21
_UNPACKING_ERRORS: tuple[Any, ...] = (
    EOFError,
    OSError,
    UnicodeDecodeError,
    NotImplementedError,
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    lzma.LZMAError,
    isal_zlib.error,
)

# Freeing one large block makes glibc reuse memory for each chunk's arrays. Otherwise it maps them
# afresh, and page faults take a quarter of the time.
bytes(12 * _CHUNK)


def damaged(name: str, why: str) -> GenotypeError:
    """The error for a file that is of a known kind but not whole."""
    return GenotypeError(f"{name} is damaged or cut short: {why}. Download or export it again.")


@dataclass(frozen=True)
class Member:
    """One file, or one entry of a zip. Reading it undoes any gzip."""

    source: Source
    info: zipfile.ZipInfo | None = None

    @property
    def entry(self) -> str | None:
        """Its path inside the zip."""
        return self.info.filename if self.info else None

    @property
    def name(self) -> str:
        return PurePosixPath(self.entry).name if self.entry else name_of(self.source)

    @property
    def folder(self) -> tuple[str, str]:
        """The zip that it lies in, and where."""
        return name_of(self.source), str(PurePosixPath(self.entry or "").parent)

    @property
    def _unpacked_name(self) -> PurePosixPath:
        name = PurePosixPath(self.name)
        return name.with_suffix("") if name.suffix.lower() in PACKED_ENDINGS else name

    @property
    def stem(self) -> str:
        return self._unpacked_name.stem

    @property
    def suffix(self) -> str:
        return self._unpacked_name.suffix.lower()

    @property
    def is_packed(self) -> bool:
        with open_binary(self.source) as stream:
            return self.entry is not None or stream.read(2) == _GZIP

    @property
    def is_on_disk(self) -> bool:
        """Whether its content can be read again by path, as it is."""
        return not isinstance(self.source, Upload) and not self.is_packed

    def head(self) -> bytes:
        """The first bytes, enough to tell the format."""
        return next(self.blocks(size=1 << 16), b"")

    def blocks(self, progress: Progress = silent, size: int | None = None) -> Iterator[bytes]:
        """The content, piece by piece. Checksums and the unpacking limit are enforced."""
        with ExitStack() as stack:
            outer = stack.enter_context(open_binary(self.source))
            start, length = 0, outer.seek(0, io.SEEK_END)
            try:
                stream: IO[bytes] = outer
                if self.info:
                    start, length = self.info.header_offset, self.info.compress_size
                    stream = stack.enter_context(_open_entry(outer, self.info))
                stream.seek(0)
                first = stream.read(len(_BGZF_END))
                stream.seek(0)
                content, name, unpacked, lines = self._unpacking(stream, first), self.name, 0, 0
                while block := content.read(size or _CHUNK):
                    unpacked, packed = unpacked + len(block), outer.tell() - start
                    if unpacked > _COUNT_LINES_FROM_RATIO * packed:
                        lines += block.count(b"\n")
                    check_unpacked(name, unpacked, packed, lines)
                    progress(min(packed / max(length, 1), 1), f"Reading {name}")
                    yield block
                # bgzip's blocks are each valid gzip, so only its end marker shows a clean cut.
                if first[:4] == _BGZF_END[:4] and first[12:14] == b"BC":
                    stream.seek(-len(_BGZF_END), io.SEEK_END)
                    if stream.read() != _BGZF_END:
                        raise damaged(self.name, "its last compressed block is missing")
            except _UNPACKING_ERRORS:
                raise damaged(self.name, "it cannot be unpacked to the end") from None

    def _unpacking(self, stream: IO[bytes], first: bytes) -> Any:
        # Zstandard need not carry a checksum, so it is not trusted with genotypes.
        if self.name.endswith(".pvar.zst"):
            import pyarrow as pa

            return pa.CompressedInputStream(stream, "zstd")
        return igzip.IGzipFile(fileobj=stream) if first[:2] == _GZIP else stream

    def content(self, limit_mb: int, remedy: str = "") -> bytes:
        """The whole content, for the formats that cannot be read as a stream."""
        if not self.is_packed:
            return read_bytes(self.source, limit_mb=limit_mb)
        held = io.BytesIO()
        for block in self.blocks():
            held.write(block)
            if held.tell() > limit_mb * 1_000_000:
                raise TooLargeError(
                    f"{self.name} unpacks to more than {limit_mb:,} MB, the limit for this kind "
                    f"of file. {remedy}".strip()
                )
        return held.getvalue()

    @contextmanager
    def on_disk(self, *, unpack: bool = True) -> Iterator[Path]:
        """A path for libraries that need one. A copy, if one is made, is deleted on leaving."""
        as_it_is = self.entry is None and not (unpack and self.is_packed)
        if as_it_is and not isinstance(self.source, Upload):
            yield Path(self.source)
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "genotypes"
            with path.open("wb") as copy:
                if as_it_is:
                    shutil.copyfileobj(open_binary(self.source), copy)
                else:
                    copy.writelines(self.blocks())
            yield path


def _open_entry(archive: IO[bytes], info: zipfile.ZipInfo) -> Any:
    """`ZipFile` would read the whole list of contents again for each of thousands of entries."""
    archive.seek(info.header_offset + _LOCAL_LENGTHS_AT)
    archive.seek(sum(struct.unpack("<2H", archive.read(4))), io.SEEK_CUR)
    return zipfile.ZipExtFile(archive, "r", info)


def check_unpacked(name: str, unpacked: int, packed: int, lines: int = 0) -> None:
    """Refuse an archive that has given more bytes or lines than its packed bytes allow."""
    if lines > LINES_ALLOWANCE + packed:
        raise TooLargeError(
            f"{name} unpacks to more lines than it has bytes, the limit for an archive. "
            "No genotype file repeats itself so much."
        )
    if unpacked > UNPACKED_ALLOWANCE + UNPACKED_RATIO * packed:
        raise TooLargeError(
            f"{name} unpacks to more than {UNPACKED_RATIO} times its size, the limit for an "
            "archive. If it is what it should be, unpack it first."
        )


def members(source: Source) -> list[Member]:
    """The file itself or, for a zip that is not a workbook, its entries."""
    name = name_of(source)
    with open_binary(source) as stream:
        if stream.read(4) != b"PK\x03\x04":
            return [Member(source)]
        size = stream.seek(0, io.SEEK_END)
        try:
            entries = zipfile.ZipFile(stream).infolist()
        except _UNPACKING_ERRORS:
            entries = []
    if not entries or any(not 0 <= entry.header_offset < size for entry in entries):
        raise damaged(name, "its list of contents cannot be read")
    if len(entries) > ZIP_ENTRIES_LIMIT:
        raise TooLargeError(f"{name} holds more than {ZIP_ENTRIES_LIMIT:,} files, the limit.")
    check_unpacked(name, sum(entry.file_size for entry in entries), size)
    if any(entry.flag_bits & 1 for entry in entries):
        raise GenotypeError(f"{name} has a password. Unpack it and give the files inside.")
    if any(entry.compress_type == _DEFLATE_64 for entry in entries):
        raise GenotypeError(f"{name} is packed in Windows' way for large files. Unpack it first.")
    if any(entry.filename in _IN_A_WORKBOOK for entry in entries):
        return [Member(source)]
    return [
        Member(source, entry)
        for entry in entries
        if entry.file_size and entry.filename and "__MACOSX/" not in entry.filename
    ]


def is_utf16(head: bytes) -> bool:
    return head.startswith((b"\xff\xfe", b"\xfe\xff"))


class Lines:
    """A text file in chunks of whole lines, each line ending in a bare line feed."""

    def __init__(self, member: Member, progress: Progress = silent) -> None:
        self.name = member.name
        self.unterminated = False
        """Once all is read: the last line had no line break, as when a download stops."""
        self.ending: list[bytes] = []
        """In that case, the last lines below the header that are not blank."""
        blocks = member.blocks(progress)
        if is_utf16(member.head()):
            blocks = map(str.encode, codecs.iterdecode(blocks, "utf-16", errors="replace"))
        self._chunks = self._split(blocks)
        self._ahead = next(self._chunks, b"").removeprefix(b"\xef\xbb\xbf")
        self._at = 0
        self.lines_taken = 0

    def _split(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        rest = b""
        for block in blocks:
            cut = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
            if len(rest) + (block.find(b"\n") if cut else len(block)) > LINE_LIMIT:
                raise TooLargeError(
                    f"{self.name} has a line of more than {LINE_LIMIT // 10**6} MB, the limit."
                )
            if cut:
                yield _bare_line_feeds(rest + memoryview(block)[:cut])
                rest = b""
            rest += block[cut:]
        if rest.strip():
            self.unterminated = not rest.endswith(b"\r")
            yield _bare_line_feeds(rest.rstrip(b"\r") + b"\n")

    def peek(self) -> bytes:
        """The next line, with its line feed; empty at the end of the file."""
        if self._at == len(self._ahead):
            self._ahead, self._at = next(self._chunks, b""), 0
        return self._ahead[self._at : self._ahead.find(b"\n", self._at) + 1]

    def take(self) -> bytes:
        """As `peek`, and move past the line. For headers."""
        line = self.peek()
        self._at += len(line)
        self.lines_taken += 1
        return line

    def __iter__(self) -> Iterator[bytes]:
        """The chunks that follow the lines taken."""
        above = b""
        for chunk in filter(None, chain([self._ahead[self._at :]], self._chunks)):
            if self.unterminated:
                lines = (above + chunk).split(b"\n")
                self.ending = list(filter(bytes.strip, lines))[-LINES_COMPARED:]
            above = chunk
            yield chunk

    def rows(self) -> Iterator[list[bytes]]:
        """The remaining lines that are not blank, split at white space."""
        for chunk in self:
            yield from filter(None, map(bytes.split, chunk.split(b"\n")))


def _bare_line_feeds(chunk: bytes) -> bytes:
    if b"\r" not in chunk:
        return chunk
    return chunk.translate(None, b"\r") if b"\n" in chunk else chunk.replace(b"\r", b"\n")
