"""Keywords, as they derive from the engine's declarations of its options."""

from __future__ import annotations

import functools
import inspect
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from keyword import iskeyword
from typing import Any, NamedTuple, TypeVar

from rowferry import _native
from rowferry._messages import usage_error

_Function = TypeVar("_Function", bound=Callable[..., Any])

#: Each kind of function takes the options of these sides, and these others.
KEYWORD_SETS = {
    "ReadOptions": ({"general", "source"}, {"rejects", "max-rejects", "overwrite"}),
    "CopyOptions": ({"general", "source", "destination"}, set[str]()),
    "DiffOptions": ({"general", "source", "comparison"}, {"key", "report", "to", "overwrite"}),
}
#: A secret can be given in these ways too.
SECRET_WAYS = ("file", "env", "prompt")
# Like the command line, the package prints by itself, and so has this option of its own.
_QUIET = {
    "type": "flag",
    "value_name": "",
    "default": "",
    "help": "Print no notes and show no progress bar.",
    "secret": False,
    "sides": ["general"],
}
_ARGUMENTS_OF_PANDAS = frozenset(
    "sheet_name names index_col usecols skiprows nrows skipfooter dtype converters na_values "  # noqa: SIM905
    "keep_default_na parse_dates thousands decimal na_rep float_format index_label startrow "
    "startcol".split()
)
_ADDING_TO_A_WORKBOOK = (
    "append=True adds to a workbook, and overwrite=True replaces the whole file; "
    "with out_template=PATH too, it replaces only the sheet"
)


class Setting(NamedTuple):
    name: str
    value: bytes
    is_item: bool  #: Whether it is one of several, in which commas and quotes are plain text.


@functools.cache
def declarations() -> dict[str, dict[str, Any]]:
    """By name, as rowferry_options() of the C ABI describes them."""
    declared: dict[str, dict[str, Any]] = json.loads(_native.options())
    return declared | {"quiet": _QUIET}


def keyword_of(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name.replace("-", "_")


def options_in(keyword_set: str) -> dict[str, dict[str, Any]]:
    sides, others = KEYWORD_SETS[keyword_set]
    return {
        name: option
        for name, option in declarations().items()
        if name in others or sides.intersection(option["sides"])
    }


def documented(keyword_set: str) -> Callable[[_Function], _Function]:
    """Lists the keywords in a function's help and signature, from which a notebook completes."""

    def document(function: _Function) -> _Function:
        parameters, lines = _described(keyword_set)
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        function.__signature__ = signature.replace(parameters=[*own, *parameters, rest])  # type: ignore[attr-defined]
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{lines}"
        function.__module__ = "rowferry"
        return function

    return document


@functools.cache
def _described(keyword_set: str) -> tuple[list[inspect.Parameter], str]:
    helps = {keyword_of(name): option["help"] for name, option in options_in(keyword_set).items()}
    only = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(keyword, only, default=None) for keyword in helps]
    return parameters, "\n".join(f"  {key}: {in_keywords(text)}" for key, text in helps.items())


def in_keywords(message: str) -> str:
    """Spells the options that a message of the engine mentions as a caller types them."""
    if "-" not in message:
        return message
    parts = _native.split_message(message.replace("\0", "\\0"))
    spelled: list[str] = []
    for (text, name, value), (following, _, _) in zip(
        parts, [*parts[1:], ("", "", "")], strict=True
    ):
        if name is None:
            spelled.append(text)
        elif value is None:
            before = "".join(spelled)
            is_label = following.startswith(":") and (not before or before.endswith(": "))
            spelled.append(keyword_of(name) + ("" if is_label else "="))
        else:
            spelled.append(f"{keyword_of(name)}={_as_argument(declarations()[name], value)}")
    return "".join(spelled)


def _as_argument(option: Mapping[str, Any], value: str) -> str:
    if option["type"] == "flag":
        return str(value == "true")
    if value == option["value_name"] or (option["type"] == "integer" and value.isdigit()):
        return value
    key, equals, rest = value.partition("=")
    is_pair = equals and "=" in option["value_name"]
    return json.dumps({key: rest} if is_pair else value, ensure_ascii=False)


def reusable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Copies the options that are in force, for a caller that starts several runs with them."""
    return {
        keyword: list(value) if isinstance(value, Iterator) else value
        for keyword, value in options.items()
        if value is not None or keyword == "header"
    }


def settings_of(options: Mapping[str, object], *, only_writes: bool) -> Iterator[Setting]:
    for keyword, value in options.items():
        name = keyword.rstrip("_").replace("_", "-")
        if _is_flag(name, keyword, only_writes):
            if value is not None or name == "header":
                flag = _checked_flag(keyword, value)
                if name != "quiet":
                    yield Setting(name, _spelled(name, flag), False)
        elif value is not None:
            yield from _settings(name, value)


def _is_flag(name: str, keyword: str, only_writes: bool) -> bool:
    """Raises an error if there is no such option."""
    declared = declarations()
    if name in declared:
        return bool(declared[name]["type"] == "flag")
    if declared.get(name.removeprefix("no-"), {}).get("type") == "flag":
        return True
    secret, _, way = name.rpartition("-")
    if way in SECRET_WAYS and declared.get(secret, {}).get("secret"):
        return False
    meant = _native.meant_option(name)
    if only_writes and f"out-{meant}" in declared:
        meant = f"out-{meant}"
    if keyword in ("mode", "if_sheet_exists"):
        raise usage_error(f'there is no option "{keyword}"', _ADDING_TO_A_WORKBOOK)
    remedies = [f'did you mean "{keyword_of(meant)}"?'] if meant else []
    if keyword in _ARGUMENTS_OF_PANDAS:
        remedies.append("rowferry.pandas takes the arguments of pandas as they are")
    raise usage_error(f'there is no option "{keyword}"', " ".join(remedies))


def _checked_flag(keyword: str, value: object) -> bool:
    if isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b":
        return bool(value)
    remedy = ""
    if keyword == "header" and value is None:
        remedy = "pass header=False for a table without a header, or leave the keyword out"
    elif keyword == "header" and isinstance(value, list | tuple) and value:
        first = value[0] + 1 if isinstance(value[0], int) else 1
        remedy = f"pass header_row={first}, header_height={len(value)}, or rename= for other names"
    elif keyword == "header":
        row = value + 1 if isinstance(value, int) else 1
        remedy = f"pass header_row={row}, which counts from 1, or header=False if there is none"
    raise usage_error(f"{keyword} takes True or False, not {value!r}", remedy)


def _settings(name: str, value: Any) -> Iterator[Setting]:
    if name == "type":
        from rowferry._types import declared_types

        value = declared_types(value)
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield Setting(name, _spelled(name, key) + b"=" + _spelled(name, each), True)
    elif isinstance(value, str | bytes) or not isinstance(value, Iterable):
        yield Setting(name, _spelled(name, value), False)
    elif name != "sheet":
        yield from (Setting(name, _spelled(name, each), True) for each in value)
    elif sheets := [_spelled(name, each).replace(b'"', b'""') for each in value]:
        # The option is one text, since a comma may be part of the only sheet's name.
        yield Setting(name, b'"' + b'","'.join(sheets) + b'"', False)


def _spelled(option: str, value: object) -> bytes:
    if isinstance(value, os.PathLike):
        return os.fsencode(value)
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, str) or hasattr(value, "__index__"):
        return str(value).encode(errors="surrogateescape")
    raise TypeError(f"the option {keyword_of(option)} cannot take a {type(value).__name__}")
