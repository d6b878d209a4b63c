"""Runs in msoffcrypto-tool's environment. Each line of input is VERB, IN, OUT and PASSWORD."""

import sys
from pathlib import Path

import msoffcrypto
import olefile

for line in sys.stdin:
    verb, source, destination, password = line.rstrip("\n").split("\t")
    with Path(source).open("rb") as file, Path(destination).open("wb") as out:
        book = msoffcrypto.OfficeFile(file)
        if verb == "encrypt":
            book.encrypt(password, out)
            continue
        olefile.OleFileIO(source, raise_defects=olefile.DEFECT_UNSURE).close()
        book.load_key(password=password)
        if source.endswith(".xls"):
            book.decrypt(out)
        else:
            book.decrypt(out, verify_integrity=True)
