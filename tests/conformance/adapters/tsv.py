from tests.conformance.adapters.csv import Csv


class Tsv(Csv):
    connectors = ("tsv",)
    extension = "tsv"
    separator = "\t"
