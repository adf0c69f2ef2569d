import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from stillroom.cli.shared import echo_json, echo_table, json_option, printable, working_folder
from stillroom.errors import StillroomError, UsageError
from stillroom.gateway.contract import HOST, PORT
from stillroom.gateway.fixture import Fixture, InvalidFixture, load_fixture
from stillroom.gateway.seeding import PUBLIC_KEY, Client, Pacing, Seeding, is_loopback, parse_endpoint
from stillroom.gateway.server import KEY_VARIABLE, started
from stillroom.gateway.settings import checked_key, saved_key
from stillroom.memory.model import USER
from stillroom.store.home import home_folder, prepare_home

_FILE = click.Path(path_type=Path)


def _setting(*names: str, variable: str = "", least: int | None = None, **details: Any) -> Callable[[Any], Any]:
    """An option that a `SEED_` variable stands in for."""
    variable = variable or names[0].lstrip("-").upper().replace("-", "_")
    number: dict[str, Any] = {} if least is None else {"type": click.IntRange(least, 2**31), "metavar": "N"}
    return click.option(*names, envvar=f"SEED_{variable}", show_envvar=True, show_default=True, **number, **details)


@click.command()
@click.option("--input", "-i", "path", required=True, type=_FILE, metavar="FILE", help="The fixture.")
@_setting("--endpoint", "-e", default=f"http://{HOST}:{PORT}", help="The gateway.")
@_setting("--api-key", help=f"By default the local gateway's own key, for a loopback endpoint; else {PUBLIC_KEY}.")
@_setting("--service-id", "-s", default=USER, help="The namespace.")
@_setting("--every-n", "-n", least=1, default=5, help="Rounds between waits; match everyNConversations.")
@_setting("--poll-ms", least=0, default=500, help="The gap between polls.")
@_setting("--stable-rounds", least=1, default=2, help="Idle polls in a row that end a wait.")
@_setting("--max-wait-ms", least=0, default=600_000, help="The limit of each wait for L1.")
@_setting("--final-max-wait-ms", least=0, default=600_000, help="The limit of the final wait.")
@click.option("--no-final-wait", is_flag=True, help="Do not wait for L1 to L3 at the end.")
@click.option("--dry-run", is_flag=True, help="Validate and print the plan; send nothing.")
@_setting("--session-key", variable="FALLBACK_SESSION_KEY", help="Fills in a missing sessionKey.")
@_setting("--strict-round-role", is_flag=True, help="Each round needs a user and an assistant message.")
@click.option(
    "--no-auto-fill-timestamps", is_flag=True, help="Use the time of sending. Also SEED_AUTO_FILL_TIMESTAMPS=0."
)
@click.option("--quiet", "-q", is_flag=True, help="Print only problems. Also SEED_VERBOSE=0.")
@click.option("--start", is_flag=True, help="Start a gateway at the endpoint, check what it stored, and stop it.")
@click.option("--keep", is_flag=True, help="With --start: leave the gateway running.")
@click.option("--config", type=_FILE, metavar="FILE", help="With --start: the gateway's tuning file.")
@json_option
@click.pass_context
def command(context: click.Context, /, path: Path, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Feed past conversations to a v2 gateway.

    Exits 1 if a write or a wait failed, and 2 for bad arguments, a bad fixture or a failed preflight.

    \b
    Examples:
      stillroom seed -i chats.json --dry-run
      stillroom seed -i chats.json --start --poll-ms 10
      stillroom seed -i chats.json -e http://127.0.0.1:8420 --api-key KEY -s shop
    """
    if (options["keep"] or options["config"]) and not options["start"]:
        raise UsageError("--keep and --config are about the gateway that --start starts; add --start")
    quiet = options["quiet"] or os.environ.get("SEED_VERBOSE") == "0"
    auto_fill = not options["no_auto_fill_timestamps"] and os.environ.get("SEED_AUTO_FILL_TIMESTAMPS") != "0"
    try:
        fixture = load_fixture(working_folder() / path, options["session_key"], options["strict_round_role"], auto_fill)
    except InvalidFixture as invalid:
        for problem in invalid.problems:
            _warn(problem)
        context.exit(invalid.exit_code)
    for warning in fixture.warnings:
        _warn(warning)
    result: dict[str, Any] = {"sessions": len(fixture.sessions), "rounds": fixture.rounds, "messages": fixture.messages}
    if dry_run:
        plan = [{"key": each.key, "id": each.id, "rounds": len(each.rounds)} for each in fixture.sessions]
        result |= {"timestamps": fixture.timestamps, "plan": plan}
    else:
        result |= _seed(fixture, quiet, options)
    if as_json:
        echo_json(result)
    elif dry_run or not quiet:
        _print(result)
    if result.get("timed_out"):
        raise StillroomError(
            f"every message was sent, but {result['timed_out']} waits timed out; see the gateway's log"
        )


def _seed(fixture: Fixture, quiet: bool, options: dict[str, Any]) -> dict[str, Any]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with ExitStack() as stack:
        client = _connect(stack, options)
        bar = Progress(console=Console(stderr=True), disable=quiet)
        if not quiet:
            stack.enter_context(bar)
        task, began = bar.add_task("", total=fixture.rounds), time.monotonic()
        seeding = Seeding(
            client,
            Pacing(**{name: options[name] for name in Pacing.__dataclass_fields__}),
            lambda rounds, doing: bar.update(task, advance=rounds, description=escape(printable(doing[:40]))),
            _warn,
        )
        seeding.send(fixture)
        result = {
            "seconds": round(time.monotonic() - began, 2),
            "timed_out": seeding.timed_out,
            "status": client.status(),
        }
        return result | ({"stored": seeding.check_stored()} if options["start"] else {})


def _connect(stack: ExitStack, options: dict[str, Any]) -> Client:
    url, home = parse_endpoint(options["endpoint"]), home_folder()
    given = None if options["api_key"] is None else checked_key(options["api_key"])
    if options["start"]:
        if not is_loopback(url) or url.scheme != "http":
            raise UsageError("--start needs an http:// endpoint on this machine; leave --endpoint out")
        arguments = ["--host", url.host, "--port", str(80 if url.port is None else url.port)]
        arguments += ["--config", str((working_folder() / options["config"]).absolute())] if options["config"] else []
        # The key goes by the environment, since a command line can be read by other users.
        environment = os.environ | {"STILLROOM_HOME": str(home), KEY_VARIABLE: given or ""}
        log = prepare_home(home) / f"gateway-{url.port}.log"
        address, process = stack.enter_context(started(log, environment, arguments, options["keep"]))
        url = parse_endpoint(address)
        if options["keep"]:
            _warn(f"The gateway stays at {address}, as process {process.pid}; its log is {log}")
    client = stack.enter_context(closing(Client(url, options["service_id"])))
    local = [os.environ.get(KEY_VARIABLE), saved_key(home)] if is_loopback(url) else []
    client.preflight([given] if given else list(dict.fromkeys(filter(None, [*local, PUBLIC_KEY]))))
    return client


def _warn(text: str) -> None:
    click.echo(printable(text), err=True)


def _print(result: dict[str, Any]) -> None:
    totals = "{messages} messages in {rounds} rounds of {sessions} sessions".format_map(result)
    if "plan" in result:
        click.echo(f"Would send {totals}; timestamps are {result['timestamps']}.")
        echo_table(("session key", "session id", "rounds"), (each.values() for each in result["plan"]))
        return
    click.echo(f"Sent {totals} in {result['seconds']} s.")
    rows = (
        (name.upper(), s.queued, s.running, s.pending, "yes" if s.idle else "no")
        for name, s in result["status"].items()
    )
    echo_table(("layer", "queued", "running", "pending", "idle"), rows)
    if "stored" in result:
        stored = ", ".join(f"{name} {count}" for name, count in result["stored"].items())
        click.echo(f"Every message was read back. The namespace holds: {stored}.")
