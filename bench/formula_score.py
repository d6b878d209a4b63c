"""Recalculates every workbook of a corpus, and compares with the results stored in it.

    python -m bench.formula_score CORPUS [--no-poi] [--verbose]

A formula agrees only if it was calculated: falling back to the stored result counts against it.
Apache POI's evaluator is scored on the same cells.
"""

import argparse
import gzip
import json
import math
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.environments import ROOT
from tools.servers.maven import QUICK_START, java, pom_classpath

POI = ROOT / "bench/peers/poi"
DRIVER = Path(os.environ.get("ROWFERRY_BIN", ROOT / "build/release/bin")) / "formula_driver"
TARGET = 0.99
LEFT_OUT = {"volatile": "call a volatile function", "link": "need a link with no stored values"}

Cell = dict[str, Any]


@dataclass
class Book:
    path: Path
    password: str | None
    scored: list[Cell]
    left_out: list[Cell]


def agrees(stored: object, result: object) -> bool:
    """Numbers agree to nine digits, or within 1e-12 of 0. All else must be the same."""
    if isinstance(stored, bool) or isinstance(result, bool):
        return stored is result
    if isinstance(stored, int | float) and isinstance(result, int | float):
        return math.isclose(stored, result, rel_tol=1e-9, abs_tol=1e-12)
    return stored == result


def list_workbooks(corpus: Path) -> list[tuple[Path, str | None]]:
    """With their passwords, if the folder has an index."""
    for index in corpus.rglob("index.json.gz"):
        entries = json.loads(gzip.decompress(index.read_bytes()))["files"]
        return [(index.parent / entry["file"], entry["password"]) for entry in entries]
    paths = [*corpus.rglob("*.xl[st]*"), *corpus.rglob("*.ods")]
    return [(path, None) for path in sorted(paths)]


def recalculate(path: Path, password: str | None) -> Book | None:
    command: list[str | Path] = [DRIVER, "recalculate", path, *([password] if password else [])]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        print(f"not read: {path}: exit {done.returncode}: {done.stderr.decode().strip()}")
        return None
    book = Book(path, password, [], [])
    for cell in map(json.loads, done.stdout.splitlines()):
        is_scored = cell["stored"] is not None and cell.get("obstacle") not in LEFT_OUT
        (book.scored if is_scored else book.left_out).append(cell)
    return book


def evaluate_with_poi(books: list[Book]) -> list[list[object] | None]:
    def places(cells: list[Cell]) -> list[list[str]]:
        return [[cell["sheet"], cell["address"]] for cell in cells]

    jobs = [
        {
            "file": str(book.path),
            "password": book.password,
            "cells": places(book.scored),
            "frozen": places([cell for cell in book.left_out if cell["stored"] is not None]),
        }
        for book in books
    ]
    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "jobs.json"), Path(folder, "results.json")
        asked.write_text(json.dumps(jobs))
        jvm: list[str | Path] = [java(), *QUICK_START, "-Xss64m", "-Duser.language=en"]
        program = POI / "EvaluateCells.java"
        subprocess.run(
            [*jvm, "-cp", pom_classpath(POI / "pom.xml"), program, asked, answered],
            stdout=subprocess.DEVNULL,
            check=True,
        )
        results: list[list[object] | None] = json.loads(answered.read_text())
    return results


def misses(book: Book) -> list[Cell]:
    return [cell for cell in book.scored if not agrees(cell["stored"], cell.get("result"))]


def print_score(who: str, agreeing: int, cells: int) -> None:
    print(f"  {who:10}{agreeing:7,} of {cells:,} agree: {agreeing / max(cells, 1):.2%}")


def score_ours(books: list[Book]) -> float:
    cells = sum(len(book.scored) for book in books)
    agreeing = cells - sum(len(misses(book)) for book in books)
    print_score("rowferry", agreeing, cells)
    return agreeing / max(cells, 1)


def score_poi(books: list[Book]) -> None:
    answers = zip(books, evaluate_with_poi(books), strict=True)
    opened = [(book, results) for book, results in answers if results is not None]
    agreeing = sum(
        agrees(cell["stored"], result)
        for book, results in opened
        for cell, result in zip(book.scored, results, strict=True)
    )
    print_score("POI", agreeing, sum(len(book.scored) for book in books))
    print(f"The {len(opened)} of them that POI opens:")
    score_ours([book for book, _ in opened])
    print_score("POI", agreeing, sum(len(book.scored) for book, _ in opened))


def main() -> int:
    parser = argparse.ArgumentParser(description="Scores recalculation against stored results.")
    parser.add_argument("corpus", type=Path, help="a folder of workbooks")
    parser.add_argument("--no-poi", action="store_true", help="score rowferry alone")
    parser.add_argument("--verbose", action="store_true", help="list each cell that differs")
    options = parser.parse_args()

    read = [recalculate(*workbook) for workbook in list_workbooks(options.corpus)]
    left_out = Counter(
        LEFT_OUT.get(cell.get("obstacle", ""), "have no stored result")
        for book in read
        for cell in (book.left_out if book else [])
    )
    books = [book for book in read if book and book.scored]
    for book in books:
        if differing := misses(book):
            print(f"{len(differing):5} of {len(book.scored):5} differ in {book.path.name}")
            for cell in differing if options.verbose else []:
                print("     ", json.dumps(cell, ensure_ascii=False))
    for reason, count in sorted(left_out.items()):
        print(f"Left out: {count:,} cells that {reason}")
    print(f"{len(read)} workbooks, {read.count(None)} not read, {len(books)} with formulas:")
    score = score_ours(books)
    if not options.no_poi:
        score_poi(books)
    return 0 if score >= TARGET and None not in read else 1


if __name__ == "__main__":
    sys.exit(main())
