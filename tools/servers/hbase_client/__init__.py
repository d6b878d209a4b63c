"""HBase's own Java client, as a witness that is independent of rowferry."""

import contextlib
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from tools.environments import cached_folder
from tools.servers import maven
from tools.servers.hbase import CLIENT_FOLDER, Server, classpath
from tools.servers.process import ServerError


class Cell(NamedTuple):
    key: bytes
    family: bytes
    qualifier: bytes
    value: bytes
    #: None for the server's clock.
    timestamp: int | None = None


class Client:
    def __init__(self, commands: IO[str], answers: IO[str]) -> None:
        self._commands = commands
        self._answers = answers

    def run(self, command: str, table: str, *arguments: object) -> list[str]:
        """Any command of Shell.java."""
        print(command, table, *arguments, file=self._commands, flush=True)
        status, *results = self._answers.readline().rstrip("\n").split(" ")
        if status != "ok":
            raise ServerError(f"{command} {table}: {' '.join(results) or 'the client has exited'}")
        return results

    def create(
        self, table: str, families: str = "f", versions: int = 1, splits: Sequence[bytes] = ()
    ) -> None:
        self.run("create", table, families, versions, *(key.hex() for key in splits))

    def put(self, table: str, cells: Iterable[Cell]) -> None:
        def spelled(cell: Cell) -> str:
            timestamp = "" if cell.timestamp is None else str(cell.timestamp)
            return ",".join([*(part.hex() for part in cell[:4]), timestamp])

        words = [spelled(cell) for cell in cells]
        for first in range(0, len(words), 4000):
            self.run("put", table, *words[first : first + 4000])

    def delete(self, table: str, keys: Iterable[bytes]) -> None:
        self.run("delete", table, *(key.hex() for key in keys))

    def scan(self, table: str, versions: int = 1) -> list[Cell]:
        def parsed(word: str) -> Cell:
            *parts, timestamp = word.split(",")
            key, family, qualifier, value = map(bytes.fromhex, parts)
            return Cell(key, family, qualifier, value, int(timestamp))

        return [parsed(word) for word in self.run("scan", table, versions)]

    def region_starts(self, table: str) -> list[bytes]:
        return [bytes.fromhex(word) for word in self.run("regions", table)]


def classes() -> Path:
    sources = sorted(CLIENT_FOLDER.glob("*.java"))

    def compile_into(folder: Path) -> None:
        javac = maven.java_home() / "bin/javac"
        options: list[str | Path] = ["-proc:none", "-nowarn", "-cp", classpath(), "-d", folder]
        subprocess.run([javac, *options, *sources], check=True)

    recipe = [classpath(), *(source.read_text() for source in sources)]
    return cached_folder("hbase-client", recipe, compile_into)


@contextlib.contextmanager
def connect(server: Server) -> Iterator[Client]:
    """With Kerberos, it logs in as the server's own principal, which may do everything."""
    command = [*server.java(classes(), *maven.QUICK_START), "Shell", *server.login]
    with (
        (server.folder / "client.log").open("a") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        assert process.stdin
        assert process.stdout
        try:
            yield Client(process.stdin, process.stdout)
        finally:
            process.kill()
