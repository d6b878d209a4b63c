import json

import pyarrow as pa


def save(folder, columns, name="in.arrow"):
    table = columns if isinstance(columns, pa.Table) else pa.table(columns)
    with pa.ipc.new_file(folder / name, table.schema) as writer:
        writer.write_table(table)
    return name


def values(table, column):
    return table[column].to_pylist()


def rejects(folder):
    """The place and the cause of each rejected row."""
    lines = (folder / "rejects.jsonl").read_text().splitlines()
    return [json.loads(line)["_rowferry"] for line in lines]
