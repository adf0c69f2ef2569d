"""After any edits, an incremental scan equals a clean one."""

import random

import pytest
from polars.testing import assert_frame_equal

from stillroom import Project
from stillroom.graph import linking
from stillroom.graph.sources import Sources
from stillroom.guard.facts.stored import StoredSites

NAMES = ["alpha", "beta", "gamma", "delta"]
TYPES = ["Oak", "Elm", "Ash", "Fir"]
STEMS = ["one", "two", "three", "four", "five", "six"]


def python_file(pick):
    other, name, kind = lambda: pick(STEMS), lambda: pick(NAMES), lambda: pick(TYPES)
    return [
        lambda: f"from pkg.{other()} import {kind()}, {name()}",
        lambda: f"from . import {other()}",
        lambda: f"from pkg import {other()} as source\n{name()} = source.{name()}",
        lambda: f"from .{other()} import {name()} as {name()}",
        lambda: (
            f"def {name()}():\n    made = {kind()}()\n    return {pick(['made', f'made.{name()}()', f'{name()}()'])}"
        ),
        lambda: f"def {name()}(x: {kind()}) -> {kind()}:\n    x.{name()}().{name()}()",
        lambda: f"class {kind()}({kind()}):\n    def {name()}(self):\n        return self.{name()}()",
        lambda: (
            f"class {kind()}:\n    def __init__(self):\n        self.part = {kind()}()\n    def {name()}(self): ..."
        ),
        lambda: f"{kind()}().part.{name()}()\n{name()}().{name()}()\n{other()}.{name()}()",
    ]


def typescript_file(pick):
    other, name, kind = lambda: pick(STEMS), lambda: pick(NAMES), lambda: pick(TYPES)
    return [
        lambda: f"import {{ {kind()}, {name()} }} from './{other()}'",
        lambda: f"import * as all from './{other()}'\nall.{name()}().{name()}()",
        lambda: f"import {name()} from './{other()}'",
        lambda: f"export {{ {name()} as {name()} }} from './{other()}'",
        lambda: f"export * from './{other()}'",
        lambda: f"export const {name()} = () => new {kind()}()",
        lambda: f"export function {name()}(use: (x: {kind()}) => void): {kind()} {{}}",
        lambda: f"export default function {name()}() {{ return {{ {name()}() {{}} }} }}",
        lambda: f"export class {kind()} extends {kind()} {{ {name()}() {{ return this.{name()}() }} }}",
        lambda: f";{name()}((x) => x.{name()}()).{name()}()",
    ]


def go_file(pick):
    name, kind = lambda: pick(NAMES), lambda: pick(TYPES)
    return [
        lambda: f"type {kind()} struct {{ {kind()} }}",
        lambda: f"type {kind()} interface {{ {name()}() {kind()} }}",
        lambda: f"func (r *{kind()}) {name()}() {kind()} {{ r.{name()}().{name()}() }}",
        lambda: f"func {name()}() []{kind()} {{ for _, v := range {name()}() {{ v.{name()}() }} }}",
    ]


def java_file(pick):
    name, kind = lambda: pick(NAMES), lambda: pick(TYPES)
    return [
        lambda: (
            f"class {kind()} extends {kind()} {{ {kind()} {name()}({kind()} x) {{ x.{name()}(this).{name()}(x); }} }}"
        ),
        lambda: f"class {kind()} {{ {kind()}() {{}} void {name()}(Object x) {{ new {kind()}().{name()}(x); }} }}",
    ]


LANGUAGES = {
    "py": (python_file, ""),
    "ts": (typescript_file, ""),
    "go": (go_file, "package pkg\n"),
    "java": (java_file, "package pkg;\n"),
}


def tables(project):
    snapshot = project.workspace.snapshots.current("graph")
    return {path.stem: snapshot.table(path.stem) for path in snapshot.path.glob("*.parquet")}


def sites(project):
    sources = Sources.of(project.workspace, project.workspace.snapshots.current("graph"))
    stored = StoredSites(sources)
    return [stored.of(path) for path in stored.read(sources.files)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("extension", LANGUAGES)
def test_random_edits_renames_and_deletions(make_repo, tmp_path, extension, seed):
    chance = random.Random(seed)
    grammar, header = LANGUAGES[extension]

    def statement():
        return chance.choice(grammar(chance.choice))()

    files = {stem: [statement() for _ in range(5)] for stem in STEMS[:5]}
    repo = make_repo({"pkg/__init__.py": ""}, git=False)
    resolved = 0
    for step in range(14):
        stem, spare = chance.choice(sorted(files)), [stem for stem in STEMS if stem not in files]
        action = chance.choice(["edit", "edit", "insert", "remove", "rename", "delete", "add"])
        if action == "rename" and spare:
            files[spare[0]] = files.pop(stem)
        elif action == "add" and spare:
            files[spare[0]] = [statement() for _ in range(4)]
        elif action == "delete" and len(files) > 3:
            del files[stem]
        else:
            place = chance.randrange(len(files[stem]) + 1)
            files[stem][place : place + (action != "insert")] = [] if action == "remove" else [statement()]
        for path in repo.root.glob(f"pkg/[a-z]*.{extension}"):
            path.unlink()
        repo.write({f"pkg/{stem}.{extension}": header + "\n".join(lines) + "\n" for stem, lines in files.items()})

        incremental, clean = repo.project, Project(repo.root, home=tmp_path / f"clean-{step}")
        incremental.scan()
        clean.scan()
        expected = tables(clean)
        for name, table in tables(incremental).items():
            assert_frame_equal(table, expected[name])
        assert sites(incremental) == sites(clean)
        resolved += expected["calls"]["target"].count()
    assert resolved > 5


def test_an_edit_resolves_only_the_files_that_it_can_affect(make_repo, monkeypatch):
    repo = make_repo(
        {
            "tools.py": "def saw():\n    print(1)\n\ndef axe(): ...\n",
            "joiner.py": "import tools\ntools.saw()\n",
            "feller.py": "import tools\ntools.plane()\n",
        }
    )
    repo.project.scan()
    stale_sets, link = [], linking.link
    monkeypatch.setattr(linking, "link", lambda *arguments: stale_sets.append(arguments[4]) or link(*arguments))

    repo.write({"tools.py": "\ndef saw():\n    print(2)\n\ndef axe(): ...\n"}).project.scan()
    repo.write({"tools.py": "\ndef saw():\n    print(2)\n\ndef plane(): ...\n"}).project.scan()

    assert stale_sets == [{"tools.py"}, {"tools.py", "feller.py"}]
    calls = tables(repo.project)["calls"].drop_nulls("target").select("name", "target_line").rows()
    assert calls == [("plane", 5), ("saw", 2)]
