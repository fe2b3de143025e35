"""Ways to spoil a file. Each takes its content and a `random.Random`, and makes one change."""

import json
import re
import struct
from collections import defaultdict

ODD_TEXTS = [
    *b"0 -1 1 2 3 255 256 0.5 -0 1e308 1e-320 nan inf 4294967296 99999999999999999999".split(),
    *b'. NA N - -- * <*> ./. 0/9 1|1|1 END=9 ; : , " # ## = % AU X yes \\ <b> ]]> $'.split(),
    *(b"", b" ", b"\t", b"\r", b"\0", b"\xff\xfe", "é²٣\u2028".encode()),
    *(b"9" * 5_000, b"A" * 70_000, b"A," * 300 + b"A", b"0:" * 300),
]
ODD_VALUES = [
    *(None, True, -1, 0, 1, 2, 0.5, 124, 126, 10**4, 2**31, 10**30, 1e300, -1e300, 40, 1e5, 1e-320),
    *("", " ", "x", "nan", "1e999", "\0", "\ud800", "<b>]]>$", "x" * 70_000, [], {}, [[]], [0]),
    *("unknown", "male", "female", "positive", "0001-01-01", "9999-12-31"),
]
ODD_CELLS = [b"", *b"A0 A1 B9 ZZ99999 XFD1048576 ZZZZ9 A1:XFD9 A4294967296 1048576 s b e d".split()]
_MARKUP = [re.compile(each) for each in (rb'(?<==")[^"]*', rb"(?<=>)[^<]+", rb"<[^<>]*>")]
_FIELD = re.compile(rb"[^\s,;:=]+|(?<=[,\t])(?=[,\t\n])")


def _place(random, length):
    """Headers and endings hold most of a format's structure."""
    anywhere, near = random.randrange(length), random.randrange(min(length, 12))
    return random.choice([anywhere, anywhere, near, length - 1 - near])


def change_byte(data, random):
    at = _place(random, len(data))
    byte = random.choice([random.randrange(256), data[at] ^ 1 << random.randrange(8)])
    return data[:at] + bytes([byte]) + data[at + 1 :]


def change_count(data, random):
    """A little-endian number, as binary headers hold."""
    at = random.randrange(min(len(data), random.choice([40, 200, len(data)])))
    count = random.choice([0, 1, 3, 255, 2**15, 2**16 - 1, 2**24, 2**30, 2**31 - 1, 2**32 - 1])
    number = struct.pack("<I", count)[: random.choice([2, 4])]
    return data[:at] + number + data[at + len(number) :]


def splice(data, random):
    at = random.randrange(len(data))
    end = at + random.choice([1, 2, 8, 100, len(data)])
    return data[:at] + data[at:end] * random.choice([0, 0, 2]) + data[end:]


def change_line(data, random):
    lines = data.splitlines(keepends=True)
    one, other = _place(random, len(lines)), _place(random, len(lines))
    if random.random() < 0.3:
        lines[one], lines[other] = lines[other], lines[one]
    else:
        lines[one] = random.choice([b"", b"\n", lines[one] * 2, lines[one] * 50, lines[other]])
    return b"".join(lines)


def change_field(data, random):
    lines = data.splitlines(keepends=True)
    row = _place(random, len(lines))
    line, donor = lines[row], random.choice(lines)
    fields = [found.span() for found in _FIELD.finditer(line)] or [(0, 0)]
    start, end = fields[_place(random, len(fields))]
    borrowed = random.choice(_FIELD.findall(donor) or [b""])
    changes = [(end, random.choice(ODD_TEXTS))] * 3 + [(end, borrowed), (end + 1, b"")]
    end, text = random.choice([*changes, (start, line[start : end + 1])])
    lines[row] = line[:start] + text + line[end:]
    return b"".join(lines)


def change_column(data, random):
    """The same odd text in most lines."""
    column, text = random.randrange(12), random.choice(ODD_TEXTS)[:300]
    lines = data.splitlines(keepends=True)
    for row in range(_place(random, len(lines)), len(lines)):
        for found in list(_FIELD.finditer(lines[row][:2_000]))[column : column + 1]:
            lines[row] = lines[row][: found.start()] + text + lines[row][found.end() :]
    return b"".join(lines)


def _parts(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _parts(node[key])


def _is_like(value, node):
    return node is None or {type(value), type(node)} in ({type(node)}, {int, float})


def change_value(data, random):
    """In JSON: a part is replaced, dropped, repeated or deeply nested."""
    try:
        content = json.loads(data)
        parts = list(_parts([content]))
    except (ValueError, RecursionError):
        return data
    by_name = defaultdict(list)
    for parent, key in parts:
        by_name[key].append(parent)
    key = random.choice(list(by_name))
    parent = random.choice(by_name[key])
    node = parent[key]
    alike = [value for value in ODD_VALUES if _is_like(value, node)] or ODD_VALUES
    kind = random.choice(["odd"] * 6 + ["drop", "repeat", "sibling", "sibling", "deep"])
    if kind == "drop":
        del parent[key]
    elif kind == "repeat":
        parent[key] = node * random.choice([2, 30]) if isinstance(node, list | str) else [node]
    elif kind == "sibling":
        parent[key] = random.choice(list(parent.values() if isinstance(parent, dict) else parent))
    else:
        parent[key] = (
            "NESTED" if kind == "deep" else random.choice(random.choice([alike, alike, ODD_VALUES]))
        )
    depth = random.choice([100, 900, 100_000])
    return json.dumps(content).replace('"NESTED"', "[" * depth + "]" * depth).encode()


def change_markup(data, random):
    """In XML: a text or an attribute's value is replaced, or a tag is dropped."""
    found = list(random.choice(_MARKUP).finditer(data))
    if not found:
        return data
    start, end = random.choice(found).span()
    return data[:start] + random.choice(random.choice([ODD_TEXTS, ODD_CELLS])) + data[end:]


def spoil(data, random, changes):
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        data = data and random.choice(changes)(data, random)
    return data


BINARY = [change_byte, change_count, splice]
LOCAL = [change_byte, change_line, change_field, change_field]
"""In text, these touch two lines at most."""
TEXT = [*LOCAL, change_field, change_column, splice]
JSON = [*[change_value] * 8, change_byte, splice]
XML = [*[change_markup] * 8, change_byte, splice]
