"""DuckDB with the Excel extension from PyPI, so that it downloads nothing."""

from pathlib import Path
from typing import Any

import duckdb
import duckdb_extension_excel

(_EXTENSION,) = Path(duckdb_extension_excel.__path__[0]).rglob("*.duckdb_extension")


def connect() -> Any:
    database = duckdb.connect(config={"autoinstall_known_extensions": "false"})
    database.load_extension(str(_EXTENSION))
    return database


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"
