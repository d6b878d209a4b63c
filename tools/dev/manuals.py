"""Makes man pages and shell completions from the programs' own help."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.dev.build import tool_output

_HBASE_TOOLS = {
    "hbdump": "write an HBase table as JSON",
    "hbload": "bring an HBase table in line with a JSON dump",
}
# A line that starts with a flag, and the deeper lines below it.
_ENTRY = re.compile(r"^  (-\S+(?: \S+)*)((?:  +\S.*)?(?:\n {8,}\S.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class _Flag:
    name: str
    #: Such as FILE or "a|b". Empty if it takes none.
    value: str
    summary: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []


def write(prefix: Path, version: str) -> None:
    """Asks the programs in `prefix`, and writes into its folder `share`."""

    def ask(program: str, *arguments: str) -> str:
        return tool_output(prefix / "bin" / program, *arguments)

    def save(name: str, text: str) -> None:
        (prefix / "share" / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / "share" / name).write_text(text)

    def save_page(name: str, summary: str, body: str) -> None:
        title = f'.TH {name.upper()} 1 "" "rowferry {version}"\n.SH NAME\n{name} \\- {summary}\n'
        save(f"man/man1/{name}.1", title + body)

    overview, options = ask("rowferry", "--help"), ask("rowferry", "help", "options")
    listing = overview.partition("Commands:\n")[2].partition("\n\n")[0]
    commands = dict(re.findall(r"^  (\S+) +(.+)", listing, re.MULTILINE))
    helps = {command: ask("rowferry", command, "--help") for command in commands}
    others = [*(f"rowferry-{command}" for command in commands), *_HBASE_TOOLS]
    see_also = ".SH SEE ALSO\n" + ",\n".join(f".BR {name} (1)" for name in others) + "\n"
    body = _roff(overview) + _roff(options) + see_also
    save_page("rowferry", "move tables between workbooks, Parquet, HBase and Elasticsearch", body)
    for command, summary in commands.items():
        body = _roff(helps[command]) + ".SH SEE ALSO\n.BR rowferry (1)\n"
        save_page(f"rowferry-{command}", _escaped(summary), body)

    flags = _flags_in("\n".join([options, *helps.values()]))
    programs = {"rowferry": flags}
    for tool, summary in _HBASE_TOOLS.items():
        rows = re.findall(r"^(\* )?--(\S+)(?: <(.+?)>)? *(.+)", ask(tool, "--help"), re.MULTILINE)
        programs[tool] = [_Flag(name, value, text) for _, name, value, text in rows]
        entries = (
            _entry(f"--{name} {value}", text + (" (required)" if required else ""))
            for required, name, value, text in rows
        )
        save_page(tool, summary, ".SH OPTIONS\n" + "".join(entries))
    for program, own in programs.items():
        first = commands | {"help": "Show help on a topic"} if program == "rowferry" else {}
        save(f"bash-completion/completions/{program}", _bash(program, first, own))
        save(f"zsh/site-functions/_{program}", _zsh(program, first, own))
        save(f"fish/vendor_completions.d/{program}.fish", _fish(program, first, own))


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("`", "\\(ga")
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def _entry(synopsis: str, description: str) -> str:
    return f".TP\n\\fB{_escaped(synopsis.strip())}\\fR\n{_escaped(' '.join(description.split()))}\n"


def _roff(help_text: str) -> str:
    page = ""
    for paragraph in help_text.strip().split("\n\n")[1:]:
        title, _, body = paragraph.partition("\n")
        if title.startswith("Usage: "):
            page += f".SH SYNOPSIS\n{_escaped(title.removeprefix('Usage: '))}\n"
        elif not title.endswith(":"):
            page += f".SH DESCRIPTION\n{_escaped(paragraph)}\n" * (not title.startswith("More:"))
        else:
            entries = "".join(_entry(*entry) for entry in _ENTRY.findall(body))
            page += f".SH {title.partition(' (')[0].removesuffix(':').upper()}\n"
            page += entries or f".nf\n{_escaped(body)}\n.fi\n"
    return page


def _flags_in(help_text: str) -> list[_Flag]:
    flags = {"help": _Flag("help", "", "Show the options")}
    for synopsis, description in _ENTRY.findall(help_text):
        negatable, name, value = re.findall(r"--(\[no-\])?(\S+) ?(.*)", synopsis)[0]
        text = " ".join(description.split())
        summary = re.split(r"\.(?: |$)", text)[0]
        flags[name] = _Flag(name, value, summary)
        if negatable:
            flags[f"no-{name}"] = _Flag(f"no-{name}", "", f"The opposite of --{name}")
        # The other ways to give a secret.
        for way, kind in re.findall(rf"--({name}-(?:file|env|prompt)) ?([A-Z]*)", text):
            flags.setdefault(way, _Flag(way, kind, summary))
    return list(flags.values())


def _quoted(text: str) -> str:
    """For zsh and fish alike."""
    return "'" + text.replace("'", "'\\''") + "'"


def _bash(program: str, commands: dict[str, str], flags: Sequence[_Flag]) -> str:
    cases = "".join(
        f"    --{flag.name}) words='{' '.join(flag.choices)}' ;;\n" for flag in flags if flag.value
    )
    return f"""\
_{program}() {{
  local words
  case $3 in
{cases}\
    *)
      if [[ $2 == -* ]]; then
        words='{" ".join(f"--{flag.name}" for flag in flags)}'
      elif ((COMP_CWORD == 1)); then
        words='{" ".join(commands)}'
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _{program} {program}
"""


def _zsh(program: str, commands: dict[str, str], flags: Sequence[_Flag]) -> str:
    specs = [f"1:command:({' '.join(commands)})"] if commands else []
    for flag in flags:
        summary = re.sub(r"[][\\:]", r"\\\g<0>", flag.summary)
        action = f"({' '.join(flag.choices)})" if flag.choices else "_files"
        specs.append(f"*--{flag.name}[{summary}]" + (f":value:{action}" if flag.value else ""))
    lines = " \\\n  ".join(map(_quoted, [*specs, "*:location:_files"]))
    return f"#compdef {program}\n_arguments \\\n  {lines}\n"


def _fish(program: str, commands: dict[str, str], flags: Sequence[_Flag]) -> str:
    lines = [f"-n __fish_use_subcommand -f -a {c} -d {_quoted(s)}" for c, s in commands.items()]
    for flag in flags:
        value = f" -x -a '{' '.join(flag.choices)}'" if flag.choices else " -r" * bool(flag.value)
        lines.append(f"-l {flag.name}{value} -d {_quoted(flag.summary.replace(chr(92), '/'))}")
    return "".join(f"complete -c {program} {line}\n" for line in lines)
