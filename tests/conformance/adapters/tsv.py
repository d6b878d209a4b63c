from tests.conformance.adapters.csv import Csv


class Tsv(Csv):
    extension = "tsv"
    separator = "\t"
