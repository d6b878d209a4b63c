"""Assembles compound files by [MS-CFB]."""

import random
import struct

END, FREE, TABLE = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def _chunks(content, size):
    return [content[at : at + size].ljust(size, b"\0") for at in range(0, len(content), size)]


def _words(numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _entry(name, kind, right, child, start, size):
    units = (name + "\0").encode("utf-16-le")
    return struct.pack(
        "<64sHBB3I36xIQ", units, len(units), kind, 1, FREE, right, child, start, size
    )


def compound(streams, shift=9, scattered=False):
    """The table comes first and the directory next. `scattered` shuffles all other sectors."""
    size = 1 << shift
    small, small_table, starts = b"", [], {}
    for name, content in streams.items():
        if len(content) < 4096:
            pieces = _chunks(content, 64)
            starts[name] = len(small_table)
            small_table += [*range(starts[name] + 1, starts[name] + len(pieces)), END]
            small += b"".join(pieces)
    small_table += [FREE] * (-len(small_table) % (size // 4))
    chains = {name: content for name, content in streams.items() if name not in starts}
    chains |= {"small": small, "small table": _words(small_table)}
    chains = {name: _chunks(content, size) for name, content in chains.items()}

    directory_sectors = len(streams) * 128 // size + 1
    others = sum(map(len, chains.values()))
    table_sectors = (directory_sectors + others) // (size // 4 - 1) + 1
    first = table_sectors + directory_sectors
    places = list(range(first, first + others))
    if scattered:
        random.Random(1).shuffle(places)
    table = [TABLE] * table_sectors + [*range(table_sectors + 1, first), END]
    table += [FREE] * (table_sectors * size // 4 - first)
    sectors = {}
    for name, pieces in chains.items():
        chain, places = [*places[: len(pieces)], END], places[len(pieces) :]
        starts[name] = chain[0]
        for index, piece in enumerate(pieces):
            sectors[chain[index]], table[chain[index]] = piece, chain[index + 1]

    directory = _entry("Root Entry", 5, FREE, 1, starts["small"], len(small))
    for number, (name, content) in enumerate(streams.items(), start=1):
        right = number + 1 if number < len(streams) else FREE
        directory += _entry(name, 2, right, FREE, starts[name], len(content))
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x2I4x5I",
        *(0x3E, 3 if shift == 9 else 4, 0xFFFE, shift, 6, table_sectors, table_sectors, 4096),
        *(starts["small table"], len(chains["small table"]), END, 0),
    )
    header += _words([*range(table_sectors), *[FREE] * (109 - table_sectors)])
    return b"".join(
        [
            header.ljust(size, b"\0"),
            _words(table),
            directory.ljust(directory_sectors * size, b"\0"),
            *(sectors[place] for place in sorted(sectors)),
        ]
    )
