import tomllib

import msgspec
import pytest

from stillroom.graph.scan import survey_tree
from stillroom.graph.sources import Sources
from stillroom.guard.facts import FactCheck
from stillroom.guard.facts.judge import judge_sites
from stillroom.guard.facts.sites import sites_in
from stillroom.guard.facts.table import SiteTable
from stillroom.guard.scope import Scope


@pytest.fixture
def judge(make_repo):
    """Judges the first of some files by a check written as a person would write it."""

    def run(check, files, scope=None):
        workspace = make_repo(files, git=False).project.workspace
        resolver = Sources(workspace, survey_tree(workspace)).resolver()
        sites = SiteTable(sites_in(resolver, resolver.index.unit(next(iter(files))), "source"))
        return judge_sites(sites, msgspec.convert(tomllib.loads(check), FactCheck), scope or Scope())

    return run


def test_a_call_is_known_through_aliases_and_text_is_not_code(judge):
    code = "from time import sleep as nap\nnap(1)\n# time.sleep(1)\nnote = 'time.sleep(1)'\n"
    assert judge('forbid = { kind = "call", name = "time.sleep" }', {"a.py": code}).violating == [2]


def test_a_wrapper_conforms_and_an_unknown_receiver_is_uncertain(judge):
    code = (
        "import sqlite3\nfrom db import transaction\n"
        "def work(known: sqlite3.Connection, unknown):\n    transaction()\n    known.commit()\n    unknown.commit()\n"
    )
    check = 'expect = { kind = "call", name = "*::transaction" }\nforbid = { name = "sqlite3.Connection.commit" }'
    assert judge(check, {"a.py": code, "db.py": "def transaction(): ...\n"}) == ([4], [5], [6])


def test_conformance_follows_inheritance(judge):
    code = "class Base: ...\nclass Middle(Base): ...\nclass UserStore(Middle): ...\nclass OrderStore: ...\n"
    check = 'when = { kind = "type", declares = "*Store" }\nexpect = { extends = "*::Base" }'
    assert judge(check, {"a.py": code}) == ([3], [4], [])


def test_calls_go_together_within_one_function(judge):
    code = (
        'package a\nimport "sync"\nvar mu sync.Mutex\n'
        "func good() { mu.Lock(); defer func() { mu.Unlock() }() }\nfunc bad() { mu.Lock() }\n"
    )
    check = 'when = { calls = "sync.Mutex.Lock" }\nexpect = { calls = "sync.Mutex.Unlock" }'
    assert judge(check, {"a.go": code}) == ([4], [5], [])


def test_an_import_is_known_by_the_file_that_it_reaches(judge):
    files = {"core/a.ts": "import { b } from './b'\nimport { w } from '../web/w.js'\n"}
    files |= {"core/b.ts": "export const b = 1\n", "web/w.ts": "export const w = 1\n"}
    assert judge('forbid = { from = "web/*" }', files).violating == [2]


def test_a_file_with_nothing_forbidden_conforms_once(judge):
    assert judge('forbid = { name = "os.*" }', {"a.py": "import ossaudiodev\nimport sys\n"}) == ([1], [], [])


def test_tests_inside_a_source_file_have_their_own_role(judge):
    code = (
        "fn a(x: Option<u8>) { x.unwrap(); }\n#[cfg(test)]\nmod tests {\n    fn b(x: Option<u8>) { x.unwrap(); }\n}\n"
    )
    assert judge('forbid = { name = "*.unwrap" }', {"a.rs": code}, Scope(roles=("source",))).violating == [1]


@pytest.mark.parametrize(
    ("call", "needs_encoding"),
    [
        ("open(p)", True),
        ("open(p, 'w')", True),
        ("Path(p).read_text()", True),
        ("open(p, 'rb')", False),
        ("open(p, mode='wb')", False),
        ("Path(p).open('rb')", False),
        ("open(p, how)", False),
        ("open(p, **options)", False),
    ],
)
def test_only_what_is_surely_text_mode_says_so(judge, call, needs_encoding):
    check = 'when = { argument = "mode:text" }\nexpect = { keyword = "encoding" }'
    assert bool(judge(check, {"a.py": f"from pathlib import Path\n{call}\n"}).violating) == needs_encoding


@pytest.mark.parametrize(
    ("name", "kept", "dropped"),
    [
        ("a.py", "try: f()\nexcept E as e: raise F('x') from e", "try: f()\nexcept E as e: raise F('x')"),
        ("a.ts", "try {} catch (e) { throw new F('x', { cause: e }) }", "try {} catch (e) { throw new F(e.message) }"),
    ],
)
def test_a_raise_in_a_catch_block_keeps_or_drops_its_cause(judge, name, kept, dropped):
    check = 'when = { name = "<raise>" }\nexpect = { cause = "passed" }\nforbid = { cause = "dropped" }'
    lines = kept.count("\n") + 1
    assert judge(check, {name: f"{kept}\n{dropped}\n"}) == ([lines], [2 * lines], [])


@pytest.mark.parametrize(
    ("check", "message"),
    [({"forbid": {"nmae": "x"}}, "did you mean `name`"), ({"expect": {"name": "x"}}, "needs `forbid`")],
)
def test_a_mistaken_check_names_its_mend(check, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.convert(check, FactCheck)
