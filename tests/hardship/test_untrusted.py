"""A repository's links, names, git settings and checks make us run nothing, leave it nowhere, and never hang."""

import os
import sys

import pytest

from stillroom.guard import judging
from stillroom.source import git

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs links, FIFOs and names that are not UTF-8")

COMMANDS = (
    "scan",
    "panorama",
    "guard --all",
    "recipes deprecate no-print",
    "export --to claude --to cursor --to skills --to wiki",
    "audit",
    "strata",
    "status",
    "install claude",
    "install codex",
)
PLACES = {
    "files": ("app/cart.py", "package.json", "AGENTS.md", "CLAUDE.md", ".mcp.json", "skills/one/SKILL.md"),
    "folders": ("lib", ".claude", ".cursor", ".codex", "docs", ".git/info"),
    "settings": (".stillroom/config.toml", ".stillroom/export.toml", ".stillroom/recipes/no-print.toml"),
    "ours": (".stillroom",),
}


def run_everything(repo):
    """An error that the command line does not expect is raised here."""
    outcomes = [repo.cli(*command.split()) for command in COMMANDS]
    said = "".join(outcome.out + outcome.err for outcome in outcomes)
    assert "private" not in said.lower()
    assert "\x1b" not in said
    return dict(zip(COMMANDS, outcomes, strict=True))


@pytest.mark.parametrize("places", PLACES)
@pytest.mark.parametrize("kind", ["link", "loop"])
def test_links_lead_nowhere(app, put, outside, places, kind):
    target = outside / "private.md" if places in ("files", "settings") else outside
    for name in PLACES[places]:
        put(name, lambda path: path.symlink_to(target if kind == "link" else path.name))
    run_everything(app)


def test_fifos_are_not_opened(app, put):
    for name in PLACES["files"]:
        put(name, os.mkfifo)
    assert run_everything(app)["scan"].code == 0


def test_linked_settings_are_refused_and_not_passed_over(app, put, outside):
    put(".stillroom/config.toml", lambda path: path.symlink_to(outside / "config.toml"))
    assert "config.toml is reached through a link" in app.cli("scan").err


def test_odd_names_cost_only_themselves(app):
    odd = ("a\nb.py", "\x1b[31m.py", "\udcff.py", "\udcff/SKILL.md", "\udcff/AGENTS.md", "d/" * 400 + "deep.py")
    readable = ("--help.py", ":(glob)x.py", "$(x) '.py", "données/日本.py")
    app.commit(dict.fromkeys(odd + readable, "def named(): ...\n"))
    app.git("init", "-q", "nested\udcff")
    outcomes = run_everything(app)
    assert {command for command, outcome in outcomes.items() if outcome.code} == {"guard --all"}
    assert "over 100 folders deep" in outcomes["scan"].out
    assert {file for (file,) in app.project.sql("select file from entities where name = 'named'").rows} == {*readable}


def test_a_root_that_is_not_utf8_is_refused(make_repo):
    assert "not UTF-8" in make_repo({"a.py": ""}, name="caf\udce9", git=False).cli("scan").err


def test_no_program_of_gits_settings_is_run(app, tmp_path):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    app.git("mv", "app/stock.py", "app/store.py")
    app.commit({".gitattributes": "* filter=x diff=x\n"}).write({"app/cart.py": "print(1)\n"})
    app.git("init", "-q", "inner")
    app.git("update-index", "--add", "--cacheinfo", f"160000,{app.git('rev-parse', 'HEAD')},inner")
    for hook in ("post-index-change", "reference-transaction"):
        (app.root / ".git/hooks" / hook).symlink_to(program)
    programs = "core.fsmonitor core.pager filter.x.clean filter.x.process diff.x.textconv diff.external gpg.program"
    settings = {"log.showSignature": "true", "submodule.recurse": "true", "diff.orderFile": "absent"}
    for name, value in (dict.fromkeys(programs.split(), str(program)) | settings).items():
        app.git("config", name, value)
        app.git("-C", "inner", "config", name, value)
    assert {command for command, outcome in run_everything(app).items() if outcome.code} == {"guard --all"}
    assert not (tmp_path / "ran").exists()


def test_git_is_not_waited_for_without_end(app, put, monkeypatch):
    monkeypatch.setattr(git, "MAX_SECONDS", 1)
    put(".gitignore", os.mkfifo)
    assert "git gave no answer" in app.cli("scan").err


def with_check(repo, check):
    recipe = f'title = "Slow"\n[scope]\nlanguages = ["python"]\n[check]\n{check}\n'
    return repo.write({".stillroom/recipes/slow.toml": recipe})


@pytest.mark.parametrize(
    "check",
    [
        'type = "regex"\nforbid = "(?s).*absent|f"',
        'type = "pattern"\nforbid = ' + '{stopBy = "end", has = ' * 12 + '{kind = "string"' + "}" * 13,
    ],
    ids=["regex", "rule"],
)
def test_a_slow_check_is_stopped_and_named(app, monkeypatch, check):
    monkeypatch.setattr(judging, "MAX_SECONDS", 0.3)
    app.write({"app/nested.py": ("f(" * 80 + ")" * 80 + "\n") * 1000})
    outcome = with_check(app, check.replace('= {stopBy = "end", ', "= {", 1)).cli("guard")
    assert (outcome.code, "the check of slow took over 0.3 s on app/nested.py" in outcome.err) == (2, True)

    with_check(app, 'type = "pattern"\nforbid = {kind = "call", has = {regex = "^print$"}}')
    assert [(f.file, f.line) for f in app.project.guard(["app/cart.py"]).findings if f.rule == "slow"] == [
        ("app/cart.py", 6)
    ]
