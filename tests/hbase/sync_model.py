"""The decision table of hbload, written from its description, and random tables to try it on."""

import itertools
import random

from tests.hbase.site import dump_text

SWITCHES = ("--dontAddRow", "--dontAddValue", "--updValues", "--delValues", "--delRows")
COMBINATIONS = [
    [switch for switch, on in zip(SWITCHES, choice, strict=True) if on]
    for choice in itertools.product((False, True), repeat=len(SWITCHES))
]


def expected(table, file, switches):
    """The table's content after the load, and the number of modifications."""
    after = {key: dict(row) for key, row in table.items()}
    count = 0
    for key, row in file.items():
        if key not in table:
            if row and "--dontAddRow" not in switches:
                after[key] = dict(row)
                count += 1
            continue
        for column, value in row.items():
            adds = column not in table[key] and "--dontAddValue" not in switches
            updates = table[key].get(column, value) != value and "--updValues" in switches
            if adds or updates:
                after[key][column] = value
                count += 1
        for column in table[key].keys() - row.keys():
            if "--delValues" in switches:
                del after[key][column]
                count += 1
    for key in table.keys() - file.keys():
        if "--delRows" in switches:
            del after[key]
            count += 1
    return {key: row for key, row in after.items() if row}, count


def random_pair(seed):
    """A table and a file that overlap in every way. The file is in no order, and has empty rows."""
    rng = random.Random(seed)
    # Small files are compared by gets, and larger ones by a scan.
    keys = [rng.randbytes(rng.randint(1, 4)) for _ in range(rng.choice((40, 300)))]
    columns = list(itertools.product((b"f", b"g"), (b"", b"a", b"a:b", b'\xff"\\')))
    values = (b"", b"one", b"\x00\xfe\\x41")

    def rows():
        return {
            key: {column: rng.choice(values) for column in rng.sample(columns, rng.randint(0, 5))}
            for key in rng.sample(keys, len(keys) * 2 // 3)
        }

    return {key: row for key, row in rows().items() if row}, rows()


def check_combination(hbload, table, switches, *login, env=None):
    start, file = random_pair(seed=" ".join(switches))
    table.put({key: dict.fromkeys(row, b"older version") for key, row in start.items()})
    table.put(start)
    (hbload.folder / "in.json").write_text(dump_text(file))
    after, count = expected(start, file, switches)
    command = [*table.flags, *login, "--inputFile", "in.json", *switches]

    assert hbload(*command, "--dryRun", env=env).text == f"hbload: {count} modification(s)\n"
    assert table.content() == start
    assert hbload(*command, env=env).text == f"hbload: {count} modification(s)\n"
    assert table.content() == after
