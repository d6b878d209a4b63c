"""One file for each connector. Every subclass of Adapter that names connectors is found."""

import importlib
import pkgutil

from tests.conformance.adapter import Adapter


def discover():
    found = []
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        found += [
            value
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, Adapter)
            and value.__module__ == module.__name__
            and value.connectors
        ]
    return found


ADAPTERS = discover()
