from tests.conformance.adapter import REFUSED
from tests.conformance.adapters.workbooks import Xlsx


class Ods(Xlsx):
    connectors = ("ods",)
    extension = "ods"
    edges = Xlsx.edges | {"control characters": REFUSED}
