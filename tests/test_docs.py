"""The docs stay true: the command reference is what `--help` prints, and their commands and links exist."""

import os
import re
import shlex
from pathlib import Path

import click
import pytest

from stillroom.cli.main import cli

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs" / "commands.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def help_sections(command, name, parent=None):
    context = click.Context(command, info_name=name, parent=parent, **command.context_settings, terminal_width=100)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from help_sections(command.get_command(context, child), child, context)


def test_the_command_reference_is_current():
    intro = "# Commands\n\nWhat `--help` prints. `make reference` writes this page again.\n"
    expected = "\n".join([intro, *help_sections(cli, "stillroom")])
    if os.environ.get("WRITE_REFERENCE"):
        REFERENCE.write_text(expected, encoding="utf-8")
    assert REFERENCE.read_text(encoding="utf-8") == expected


def unknown_words(words):
    command, context = cli, click.Context(cli)
    options = {"-h", "--help", "--version", "-C"}
    for previous, word in zip(["", *words], words, strict=False):
        if isinstance(command, click.Group) and previous != "-C" and re.fullmatch(r"[a-z]+", word):
            command = command.get_command(context, word)
            if command is None:
                return [word]
            options.update(name for option in command.params for name in (*option.opts, *option.secondary_opts))
    return [word for word in words if re.match(r"--?[a-zA-Z]", word) and word.partition("=")[0] not in options]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_links_exist(page):
    text = page.read_text(encoding="utf-8")
    shell = "\n".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL)).replace("\\\n", " ")
    faults = []
    for line in re.findall(r"^(?:\$ )?(?:[A-Z_]+=\S+ )*stillroom ((?:\"[^\"]*\"|'[^']*'|[^\"'|>&;#\n])*)", shell, re.M):
        faults += unknown_words(shlex.split(line))
    links = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL))
    assert faults + [link for link in links if not (page.parent / link).exists()] == []
