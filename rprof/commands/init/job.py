"""Every setting of every command, commented out, in the words of its option's help."""

import json
import textwrap
from collections.abc import Iterator

from rprof.command import Job, commands_of
from rprof.errors import OutputError
from rprof.project import files
from rprof.project.settings_file import FORMAT_VERSION
from rprof.project.staging import Staging
from rprof.settings.checked import Checked

HEADING = f"""\
# rprof's settings for this folder. To use one, remove the # before it. Options override them.
# Each shows its default, or an example where it has none. Start with a capacity.
format_version = {FORMAT_VERSION}
"""


def compute(job: Job) -> str:
    if (path := job.folder / files.SETTINGS).exists():
        raise OutputError(
            f"{path} already exists. To see a fresh one, run rprof init -C in another folder."
        )
    # A group that any section may hold is shown once, at the top.
    sections: dict[str, dict[type[Checked], None]] = {"": {}}
    for command in commands_of(job.project):
        for kind in command.settings:
            if kind.SECTION is not None or command.section == "":
                sections.setdefault(kind.SECTION or "", {})[kind] = None
    blocks = [HEADING]
    for section, kinds in sections.items():
        blocks += [f"\n[{section}]\n"] if section else []
        blocks += [block for kind in kinds for block in _commented(kind)]
    return "\n".join(blocks)


def _commented(kind: type[Checked]) -> Iterator[str]:
    for (name, about), default in zip(kind.about().items(), kind.defaults().values(), strict=True):
        text = about.help + (f" One of: {', '.join(about.choices)}." if about.choices else "")
        value = (about.example or name) if default in (None, ()) else default
        comment = textwrap.fill(text, 96, initial_indent="## ", subsequent_indent="## ")
        yield f"{comment}\n# {name} = {json.dumps(value)}\n"


def write(text: str, out: Staging) -> None:
    out.path(files.SETTINGS).write_text(text, encoding="utf-8")


def tell(job: Job, _: str) -> Iterator[str]:
    path = job.folder / files.SETTINGS
    yield f"Wrote {path}. Set a capacity in it, then run: rprof run -C {job.folder}"
