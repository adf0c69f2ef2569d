"""`report`: the last bootstrap as one HTML file that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from stillroom.delivery.markdown import spans
from stillroom.delivery.report.contents import Contents
from stillroom.delivery.wording import language_title
from stillroom.errors import UsageError
from stillroom.knowledge import wording
from stillroom.source.text import read_text
from stillroom.source.words import counted
from stillroom.source.workspace import Workspace
from stillroom.store.home import write_atomically

NAME = "report.html"
_DATA = Path(__file__).with_name("data")
_SIGNATURE = b'<meta name="generator" content="stillroom">'


def write_report(workspace: Workspace, output: Path | None) -> Path:
    work = workspace.snapshots.current("bootstrap")
    if work is None:
        raise UsageError("there is nothing to report yet; run `stillroom bootstrap` first")
    path = output or workspace.snapshots.tree_folder() / NAME
    path = path / NAME if path.is_dir() else path
    if path.exists() and not _is_replaceable(path):
        raise UsageError(f"{path} exists and is no report of stillroom's; name another file")
    with work.held():
        write_atomically(path, render_report(Contents(workspace, work, thorough=True)).encode(errors="replace"))
    return path.absolute()


def render_report(contents: Contents) -> str:
    environment = Environment(
        loader=FileSystemLoader(_DATA), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "words": _with_code,
        "counted": counted,
        "n": "{:,}".format,
        "language": language_title,
        "percent": "{:.0%}".format,
    }
    script = read_text(_DATA / "report.js")
    return environment.get_template("page.html").render(
        it=contents,
        wording=wording,
        style=Markup(read_text(_DATA / "report.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _with_code(text: str) -> Markup:
    parts = spans(text)
    parts[1::2] = (Markup("<code>{}</code>").format(span[1:-1]) for span in parts[1::2])
    return Markup().join(parts)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.read(1000)
    return not start or _SIGNATURE in start
