"""The `stillroom` command."""

import gc
import io
import sys
from collections import UserDict
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from stillroom import __version__
from stillroom.errors import StillroomError

INTERRUPTED = 130
_COMMANDS = Path(__file__).with_name("commands")


class LazyCommands(UserDict[str, Any]):
    """It holds modules' names, and imports only the command that is asked for."""

    def __getitem__(self, name: str) -> Any:
        return import_module(f"stillroom.cli.commands.{self.data[name]}").command


@click.group(
    # A trailing underscore keeps a module's name clear of Python's keywords.
    commands=LazyCommands({path.stem.rstrip("_"): path.stem for path in _COMMANDS.glob("[a-z]*.py")}),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("-C", "folder", default=".", metavar="PATH", help="Work on the repository that holds PATH.")
@click.version_option(__version__, prog_name="stillroom", message="%(prog)s %(version)s")
@click.pass_context
def cli(context: click.Context, folder: str) -> None:
    """Project memory for coding agents.

    \b
    Examples:
      stillroom bootstrap            learn this repository's conventions
      stillroom recipes list         read them
      stillroom guard                check your changes against them
      stillroom recall "add a flag"  the files and rules that a task needs
    """
    context.obj = Path(folder)


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code. An expected failure is one line on stderr."""
    try:
        return int(cli.main(arguments, prog_name="stillroom", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "stillroom"
        return _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except (click.ClickException, StillroomError) as error:
        return _fail(str(error), error.exit_code)
    except click.Abort:
        return _fail("interrupted; run the command again to resume", INTERRUPTED)
    except OSError as error:
        return _fail(str(error), 1)


def _fail(message: str, exit_code: int) -> int:
    click.echo(f"stillroom: {message}", err=True)
    return exit_code


def main() -> None:
    # A command is short-lived: collecting cycles while it imports, or as it exits, is a tenth of its time.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows a pipe would get the local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    exit_code = run()
    gc.freeze()
    sys.exit(exit_code)
