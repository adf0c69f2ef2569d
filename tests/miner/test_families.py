"""Each family finds a planted convention, flags a new file that breaks it, and passes one that keeps it."""

import re

import pytest

from stillroom.guard.facts import FactCheck
from stillroom.knowledge.counting import tallies
from stillroom.knowledge.recipe import Recipe
from stillroom.knowledge.wording import counts


def numbered(text, number):
    return re.sub(r"#(?!\[)", str(number), text)


def many(path, text, count=8):
    return {numbered(path, n): numbered(text, n) for n in range(count)}


GO_MODULE = {"go.mod": "module example.com/m\n\ngo 1.22\n"}
BARREL = many("src/kit/p#.ts", "export const a# = 1\n", 3) | {
    "src/kit/index.ts": "export * from './p0'\nexport * from './p1'\nexport { a2 } from './p2'\n"
}
CASES = {
    "wrapper": (
        {"app/log.py": "import logging\ndef get_logger(name):\n    return logging.getLogger(name)\n"},
        "app/m#.py",
        "from app.log import get_logger\nlog = get_logger('m')\n",
        "import logging\nlog = logging.getLogger('m')\n",
        "`get_logger` from `app/log.py`",
    ),
    "rival": (
        {},
        "app/m#.py",
        "import anyio\nasync def f():\n    await anyio.sleep(1)\n",
        "import asyncio\nasync def f():\n    await asyncio.sleep(1)\n",
        "Write async code with `anyio`, not `asyncio`",
    ),
    "namesake": (
        {"app/cache.py": "import functools\nclass cached_property(functools.cached_property): ...\n"},
        "app/m#.py",
        "from app.cache import cached_property\n",
        "from functools import cached_property\n",
        "Import `cached_property` from `app/cache.py`, not from `functools`",
    ),
    "unseen twin": (
        many("src/other#.ts", "import { Grid, Panel } from 'kit'\n", 12),
        "src/m#.ts",
        "import { Grid } from 'kit'\n",
        "import { Grid } from 'another-kit'\n",
        "such as `Grid` or `Panel`",
    ),
    "variant": ({}, "src/m#.ts", "import { a } from 'kit/v3'\n", "import { a } from 'kit'\n", "Import from `kit/v3`"),
    "layering": (
        many("app/web/w#.py", "from app.core import m#\n"),
        "app/core/m#.py",
        "import json\n",
        "from app.web import w1\n",
        "Keep `app/core` free of imports from `web/`",
    ),
    "confinement": (
        many("app/config/c#.py", "import os\nA = os.environ['A']\n", 5) | many("app/more/x#.py", "A = 1\n", 12),
        "app/m#.py",
        "import os\nA = os.getcwd()\n",
        "import os\nA = os.getenv('A')\n",
        "Read the environment only in `app/config`",
    ),
    "pair": (
        {"app/ui.py": "def start_pager(): ...\ndef stop_pager(): ...\n"},
        "app/m#.py",
        "from app import ui\ndef f():\n    ui.start_pager()\n    ui.stop_pager()\n",
        "from app import ui\ndef f():\n    ui.start_pager()\n",
        "Pair `start_pager` with `stop_pager`",
    ),
    "keyword": (
        {"app/net.py": "def send(data, retries=0): ...\n"},
        "app/m#.py",
        "from app.net import send\nsend(b'', retries=#)\n",
        "from app.net import send\nsend(b'')\n",
        "Always pass `retries=` to `send`",
    ),
    "sibling": (
        {"app/base.py": "def register(c): ...\nclass Other: ...\n"},
        "app/m#.py",
        "from app.base import register\n@register\nclass A#Handler: ...\n",
        "class NewHandler: ...\n",
        "Mark every type named `*Handler` with `@register`",
    ),
    "factory": (
        {"app/pool.py": "class Pool: ...\ndef create_pool():\n    return Pool()\n"},
        "app/m#.py",
        "from app.pool import create_pool\np = create_pool()\n",
        "from app.pool import Pool\np = Pool()\n",
        "Get each `Pool` from `create_pool`",
    ),
    "error wrapping": (
        GO_MODULE,
        "m#.go",
        'package m\nimport "fmt"\nfunc f#(err error) error { return fmt.Errorf("read it: %w", err) }\n',
        'package m\nimport "fmt"\nfunc g(err error) error { return fmt.Errorf("read it: %v", err) }\n',
        "Wrap errors with `%w`",
    ),
    "tag": (
        GO_MODULE,
        "m#.go",
        'package m\ntype T# struct { UserID int `json:"user_id"` }\n',
        'package m\ntype U struct { UserID int `json:"userId"` }\n',
        "`json` struct tags in snake_case",
    ),
    "constant": (
        GO_MODULE | {"reply.go": "package m\nfunc Reply(code int) {}\n"},
        "m#.go",
        'package m\nimport "net/http"\nfunc f#() { Reply(http.StatusOK) }\n',
        "package m\nfunc g() { Reply(200) }\n",
        "Pass the `http.Status…` constants to `Reply`",
    ),
    "limit": (
        {},
        "tests/test_m#.py",
        "import kit\nkit.wait_for(5)\n",
        "import kit\nkit.wait_for(60)\n",
        "the usual limit, `5`",
    ),
    "lock": (
        many("src/B#.java", "class B# { Object l; void f() { synchronized (l) {} } }"),
        "src/A#.java",
        "class A# { Object l; void f() { synchronized (l) {} } }",
        "class C { synchronized void f() {} }",
        "Synchronize on a private lock object",
    ),
    "attribute": (
        {},
        "src/m#.rs",
        "#[expect(clippy::all)]\nfn f() {}\n",
        "#[allow(clippy::all)]\nfn f() {}\n",
        "Silence a Clippy lint with `#[expect]`",
    ),
    "test base": (
        {"tests/base.py": "import unittest\nclass BaseCase(unittest.TestCase): ...\n"},
        "tests/test_m#.py",
        "from tests.base import BaseCase\nclass A#Tests(BaseCase): ...\n",
        "import unittest\nclass NewTests(unittest.TestCase): ...\n",
        "Derive test classes from `BaseCase`",
    ),
    "wrapper of another name": (
        {"app/shell.py": "import subprocess\ndef invoke(words):\n    return subprocess.check_call(words)\n"},
        "app/m#.py",
        "from app.shell import invoke\ninvoke([])\n",
        "import subprocess\nsubprocess.check_call([])\n",
        "Call `invoke` from `app/shell.py`",
    ),
    "gateway": (
        {"app/environment.py": "import os\nclass Settings:\n    def read(self, key):\n        os.getenv(key)\n"},
        "app/m#.py",
        "from app.environment import Settings\nSettings().read('A')\n",
        "import os\nos.getenv('A')\n",
        "`Settings.read` from `app/environment.py`",
    ),
    "twin": (
        {"src/wait.ts": "export function waitFor() {}\n", "src/old.ts": "import { kit } from 'kit'\nkit.waitFor()\n"}
        | many("src/more#.ts", "import { waitFor } from './wait'\nwaitFor()\n"),
        "src/m#.ts",
        "import { waitFor } from './wait'\nwaitFor()\n",
        "import { kit } from 'kit'\nkit.waitFor()\n",
        "Call `waitFor` from `src/wait.ts`",
    ),
    "stand-in": (
        GO_MODULE | {"stamp.go": 'package m\nimport "time"\ntype Timestamp struct { time.Time }\n'},
        "m#.go",
        "package m\ntype T# struct { At *Timestamp }\n",
        'package m\nimport "time"\ntype U struct { At *time.Time }\n',
        "Give fields the type `Timestamp`",
    ),
    "double": (
        {
            "app/clock.py": "class Clock: ...\n",
            "tests/fakes.py": "from app.clock import Clock\nclass Still(Clock): ...\n",
        },
        "tests/test_m#.py",
        "from tests.fakes import Still\nStill()\n",
        "from app.clock import Clock\nclass Mine(Clock): ...\n",
        "Stand in for a `Clock` with `Still`",
    ),
    "member": (
        {"app/base.py": "class Plugin: ...\nclass Other: ...\n"},
        "app/m#.py",
        "from app.base import Plugin\nclass A#(Plugin):\n    def streams(self): ...\n",
        "from app.base import Plugin\nclass B(Plugin): ...\n",
        "Define `streams` in every subtype of `Plugin`",
    ),
    "framework": (
        many("app/ui/w#.py", "import textual\nfrom app.core import m#\n", 12) | many("app/core/x#.py", "import json\n"),
        "app/core/m#.py",
        "import json\n",
        "from textual.app import App\n",
        "Keep `app/core` free of `textual`",
    ),
    "package name": (
        {f"{name}/package.json": f'{{"name": "{name}", "main": "index.ts"}}' for name in ("core", "cli")}
        | {"core/index.ts": "export const a = 1\n", "cli/own.ts": "export const b = 1\n"}
        | many("cli/x#.ts", "import { b } from './own'\n", 30),
        "cli/m#.ts",
        "import { a } from 'core'\n",
        "import { a } from '../core/index'\n",
        "import `core` by that name",
    ),
    "text": (
        {"app/stats.py": "def count(name): ...\n"} | many("app/x#.py", "from app.stats import count\ncount('a_b')\n"),
        "app/m#.py",
        "from app.stats import count\ncount('files_read')\n",
        "from app.stats import count\ncount('filesRead')\n",
        "Write the names given to `count` in snake_case",
    ),
    "spelling": ({}, "src/M#.java", "/// Does it.\nclass M# {}\n", "/** Does it. */\nclass N {}\n", "with `///`"),
    "helper known by name": (
        {"src/text.ts": "import RE2 from 're2'\nexport function regEx(a: string) { return new RE2(a) }\n"},
        "src/m#.ts",
        "import { regEx } from './text'\nregEx(a)\n",
        "new RegExp(a)\n",
        "Make a regular expression with `regEx` from `src/text.ts`, not `RegExp`",
    ),
    "door": (
        {"package.json": '{"dependencies": {"almanac": "1"}}'}
        | {"src/almanac.ts": "import a from 'almanac'\na.extend(utc)\nexport const days = a\n"},
        "src/m#.ts",
        "import { days } from './almanac'\n",
        "import days from 'almanac'\n",
        "Leave `almanac` to `src/almanac.ts`",
    ),
    "kit": (
        {"package.json": '{"dependencies": {"@bits/a": "1", "@bits/b": "1"}}'}
        | many("src/ui/w#.ts", "import a from '@bits/a'\nexport const W = a\n", 4),
        "src/m#.ts",
        "import { W } from './ui/w1'\n",
        "import b from '@bits/b'\n",
        "Leave `@bits/*` to `src/ui`",
    ),
    "layering but for types": (
        many("src/web/w#.ts", "import { a } from '../core/m#'\nexport interface W {}\n"),
        "src/core/m#.ts",
        "import type { W } from '../web/w1'\nexport const a = 1\n",
        "import { b } from '../web/w1'\n",
        "Keep `src/core` free of imports from `web/` beside it, types aside",
    ),
    "apart": (
        many("app/server/s#.py", "from app.shared import a\n", 20)
        | many("app/screen/x#.py", "from app.shared import a\n", 12)
        | {"app/shared/a.py": ""},
        "app/screen/m#.py",
        "from app.shared import a\n",
        "from app.server import s1\n",
        "Keep `app/screen` free of imports from `app/server`",
    ),
    "alias despite a fallback": (
        {},
        "app/m#.py",
        "import typing as t\nif NEW:\n    from typing import Self\nelse:\n    from backport import Self\n",
        "from typing import Any\n",
        "Import `typing` as `t`",
    ),
    "gate": (
        BARREL,
        "src/m#.ts",
        "import { a1 } from './kit'\n",
        "import { a1 } from './kit/p1'\n",
        "Import what `src/kit` offers from that folder itself",
    ),
    "bypassed barrel": (
        BARREL | many("src/x#.ts", "import { a2 } from './kit/p2'\n"),
        "src/m#.ts",
        "import { a1 } from './kit/p1'\n",
        "import { a1 } from './kit'\n",
        "not through `src/kit/index.ts`",
    ),
    "marked type": (
        {"src/types.ts": "export interface A {}\nexport const B = 1\nexport type B = 1\n"}
        | many("src/x#.ts", "import type { A } from './types'\n"),
        "src/m#.ts",
        "import type { A } from './types'\nimport { B } from './types'\n",
        "import { A } from './types'\n",
        "Mark an import of a type",
    ),
    "deferred import": (
        {},
        "app/m#.py",
        "if TYPE_CHECKING:\n    import heavy\ndef f():\n    import heavy\n",
        "import heavy\n",
        "Import `heavy` only inside the function",
    ),
    "standard imports on top": (
        {},
        "app/m#.py",
        "import json\ndef f():\n    from app import m1\n",
        "def f():\n    import json\n",
        "Put imports of the standard library at the top",
    ),
    "no climbing": (
        {"app/base.py": "A = 1\n"} | many("app/a/x#.py", "from app.base import A\n"),
        "app/a/m#.py",
        "from app.base import A\nfrom . import x1\n",
        "from ..base import A\n",
        "not by one that climbs",
    ),
    "import form": ({}, "src/m#.ts", "import * as p from 'path'\n", "import p from 'path'\n", "with `import * as`"),
    "typed parameters": (
        many("app/x#.py", "def f(a: int, *more): ...\n"),
        "app/m#.py",
        "def f(a: int): ...\n",
        "def f(a): ...\n",
        "Annotate every parameter",
    ),
    "one of several spellings": (
        {"src/Old.java": "class Old {\n  // Logger log = old();\n}\n"},
        "src/M#.java",
        "class M# {\n  static final Logger LOG = make();\n}\n",
        "class N {\n  static final Logger logger = make();\n}\n",
        "Name the logger `LOG`",
    ),
    "excused for a whole file": (
        {},
        "src/m#.rs",
        "fn f() {\n    // SAFETY: It is checked.\n    unsafe { g() }\n}\n",
        "fn f() {\n    unsafe { g() }\n}\n",
        "`// SAFETY:`",
    ),
    "avoided spelling": (
        many("src/Old#.java", "class Old# {\n  void f() {\n    String a = g();\n  }\n}\n", 20),
        "src/M#.java",
        "class M# {\n  int a;\n}\n",
        "class N {\n  void f() {\n    var a = g();\n  }\n}\n",
        "with no `var`",
    ),
    "static import": (
        {},
        "src/M#.java",
        'import static java.lang.String.format;\nclass M# { String f() { return format("a"); } }',
        'class N { String f() { return String.format("a"); } }',
        "Import `String.format` statically",
    ),
    "static import of its own": (
        {"src/a/Checks.java": "package a;\npublic class Checks { public static void sure(int n) {} }"},
        "src/b/M#.java",
        "package b;\nimport static a.Checks.sure;\nclass M# { void f() { sure(1); } }",
        "package b;\nimport a.Checks;\nclass N { void f() { Checks.sure(1); } }",
        "sure` statically",
    ),
    "attribute option": (
        {},
        "src/m#.rs",
        "#[derive(Deserialize)]\n#[serde(deny_unknown_fields)]\npub struct M#;\npub struct Plain#;\n",
        "#[derive(Deserialize)]\n#[serde(default)]\npub struct N;\n",
        "with `serde(deny_unknown_fields)`",
    ),
    "sibling fields": (
        {},
        "src/M#.java",
        "class M#Request { @Checked String name; }\nclass Plain# { int size; }",
        "class NRequest { String name; }",
        "every field of a `*Request` type with `@Checked`",
    ),
    "directive": (
        GO_MODULE,
        "m#.go",
        "package m\ntype M#Client struct{}\n// Get# gets.\n//\n//route:get /a\nfunc (M#Client) Get#() {}\n",
        "package m\ntype NClient struct{}\n// Get gets.\nfunc (NClient) Get() {}\n",
        'Say "route:get"',
    ),
    "receiver": (
        GO_MODULE,
        "m#.go",
        "package m\ntype M#Service struct{}\nfunc (s *M#Service) Get#() {}\n",
        "package m\ntype NService struct{}\nfunc (n *NService) Get() {}\n",
        "Name the receiver `s`",
    ),
    "own module over its library": (
        GO_MODULE
        | many("log/l#.go", 'package log\nimport "log/slog"\nfunc init() { slog.Default() }\n', 3)
        | {"log/log.go": "package log\nfunc Infof(text string) {}\n"},
        "app/m#.go",
        'package app\nimport "example.com/m/log"\nfunc f#() { log.Infof("a") }\n',
        'package app\nimport "log/slog"\nfunc g() { slog.Info("a") }\n',
        "Log with `Infof`",
    ),
    "forced try": ({}, "Sources/M#.swift", "func f#() throws { try g() }", "func h() { try! g() }", "not `try!`"),
}


@pytest.mark.parametrize(("support", "path", "good", "bad", "title"), CASES.values(), ids=CASES)
def test_a_planted_convention_is_found_and_guarded(mined, support, path, good, bad, title):
    found, new = mined(support | many(path, good)), numbered(path, 99)
    assert any(title in broken for broken in found.broken_by(new, bad)), found.titles
    assert found.broken_by(new, numbered(good, 99)) == []
    planted = found.about(title)
    recounted = [(len(one.conforming), len(one.exceptions)) for one in tallies(found.sources, planted)]
    assert recounted == [(recipe.conforming, recipe.exceptions) for recipe in planted]


def test_a_base_is_no_exception_to_the_rule_that_its_siblings_derive_from_it(mined):
    job = "from app.base import BaseJob\nclass M#Job(BaseJob): ...\nclass Other#: ...\n"
    found = mined({"app/base.py": "class BaseJob: ...\n"} | many("app/m#.py", job, 20))
    assert [counts(recipe) for recipe in found.about("named `*Job`")] == ["20 places do, no exception"], found.titles


def test_a_ban_needs_many_chances_and_counts_files(mined, make_repo):
    path, text = "src/M#.java", "class M# {\n  void f() {\n    String a = g();\n    String b = a;\n  }\n}\n"
    assert not mined(make_repo(many(path, text), "few")).about("`var`")
    [ban] = mined(make_repo(many(path, text, 20), "many")).about("`var`")
    assert counts(ban) == "20 files do, no exception"


def test_a_method_that_delegates_is_no_wrapper(mined):
    stream = "import kit\nclass Stream:\n    def flush(self):\n        kit.flush()\n"
    found = mined({"app/stream.py": stream} | many("app/m#.py", "from app.stream import Stream\nStream().flush()\n"))
    assert not found.about("kit.flush")


def test_recent_files_outvote_the_majority(make_repo, mined):
    repo = make_repo(many("app/old#.py", "import requests\nrequests.get(u)\n", 60))
    for path, text in many("app/new#.py", "import httpx\nhttpx.get(u)\n", 11).items():
        repo.commit({path: text})
    found = mined(repo)
    assert found.broken_by("app/x.py", "import requests\n") == [
        "Make HTTP requests with `httpx` in new code, not `requests`"
    ]


def test_files_that_change_together_and_a_changelog(make_repo, mined):
    repo = make_repo({"app/a.py": ""})
    for n in range(8):
        repo.commit({"schema.sql": f"-- {n}", "app/models.py": f"a = {n}"})
        repo.commit({"app/a.py": f"a = {n}", "tests/test_a.py": f"a = {n}", "CHANGELOG.md": str(n)})
    found = mined(repo)
    assert found.about("`schema.sql`")[0].conforming == 8
    assert found.about("Add an entry to `CHANGELOG.md`")
    assert not found.about("test_a.py")


def test_commands_are_those_of_the_main_language(mined):
    workflow = (
        "jobs:\n  a:\n    steps:\n      - run: pip install pytest\n      - run: pytest -q\n      - run: mypy $X\n"
    )
    files = {"package.json": '{\n "scripts": {\n  "test": "grunt"\n }\n}', "Makefile": "lint:\n\truff check\n"}
    found = mined(files | {".github/workflows/ci.yml": workflow, "a.py": ""})
    commands = {recipe.title: recipe.evidence[0].line for recipe in found.recipes if recipe.family == "command"}
    assert commands == {"Run the tests with `pytest -q`": 5, "Lint with `make lint` before you finish": 1}


def test_guidance_without_a_check(mined):
    files = many("src/plugins/p#/index.ts", "// Copyright A\n") | many("src/plugins/p#/README.md", "A plugin")
    files |= {"src/api.ts": "// Code generated by a tool. DO NOT EDIT.\n", "pnpm-lock.yaml": "version: 9"}
    assert set(mined(files).titles) == {
        "Give each new folder `NAME` in `src/plugins` its `index.ts` and `README.md`",
        "Begin each new source file with the licence header",
        "Never edit generated code by hand: `src/api.ts`",
        "Manage dependencies with `pnpm`, not `npm`",
    }


@pytest.mark.parametrize(
    ("files", "title"),
    [
        ({"a.rs": "", ".gitlab-ci.yml": "- cargo fmt --all -- --check\n"}, "Format with `cargo fmt --all`"),
        ({"A.java": "", "pom.xml": "", ".gitlab-ci.yml": "- mvn -X verify -B\n"}, "Run the tests with `mvn verify`"),
        ({"a.dart": "", ".gitlab-ci.yml": '- "dart format --output=none ."\n'}, "Format with `dart format .`"),
        ({"a.py": "", "scripts/test": "#!/bin/sh\npytest\n"}, "Run the tests with `scripts/test`"),
        (
            {"a.go": "package a", "Makefile": "lint:\n\tgolint\n", ".golangci.yml": "linters:\n"},
            "Lint with `golangci-lint run` before you finish",
        ),
        (
            {"src/a.rs": "", "Cargo.toml": '[package]\nname = "a"\nrust-version = "1.90"\n'}
            | {"b/src/b.rs": "", "b/Cargo.toml": '[package]\nname = "b"\nrust-version = "1.9"\n'},
            "Use nothing that needs more than Rust 1.90, or Rust 1.9 in `b`",
        ),
        ({"a.py": "", ".github/workflows/ci.yml": "os: [windows-latest]\n"}, "Keep the code working on Windows too"),
        (
            {"a.py": "", "pytest.ini": "[pytest]\nfilterwarnings =\n    error\n"},
            "Cause no warnings, deprecations included: any warning fails the tests",
        ),
        (
            many("app/formats/f#.py", "from app.base import Format\nclass F#(Format): ...\n")
            | many("app/m#.py", "")
            | {"app/base.py": "class Format: ...\n"},
            "Put a new subtype of `Format` in `app/formats`",
        ),
    ],
)
def test_what_settings_and_layout_say(mined, files, title):
    assert title in mined(files).titles


def test_a_register_is_told_from_a_file_that_merely_uses_the_modules(make_repo, mined):
    repo, names = make_repo({"exports.json": "", "app/main.py": ""}), []
    for path in many("app/plugins/plugin#.py", ""):
        names.append(repr(path))
        repo.commit({path: f"a = {len(names)}", "exports.json": "\n".join(names), "app/main.py": "\n".join(names)})
    assert [one.title for one in mined(repo).about("add a module")] == [
        "When you add a module to `app/plugins`, list it in `exports.json`"
    ]


def test_a_register_of_every_file_is_told_for_all_that_it_lists(make_repo, mined):
    others = {f"app/{part}/{part}_part.py": "" for part in ("cache", "disk", "net", "views", "util")}
    repo, names = make_repo(others | {"files.json": ""}), [*others]
    for path in many("app/plugins/plugin#.py", ""):
        names.append(path)
        repo.commit({path: f"a = {len(names)}", "files.json": "\n".join(names)})
    assert [one.scope.paths for one in mined(repo).about("add a module")] == [("app",)]


def test_a_java_catch_of_everything_is_a_broad_one(mined):
    text = "class A { void f() { try {} catch (Exception e) {}\n try {} catch (B | C e) {} } }"
    broad = Recipe(id="broad", title="Catch less", check=FactCheck(forbid={"style": "broad"}))
    assert tallies(mined({"A.java": text}).sources, [broad])[0].exceptions == [("A.java", 1)]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (many("lib/m#.rb", "module Shop\nend\n") | {"lib/v.rb": "module Shop\n  def release; end\nend\n"}, "release"),
        (many("tests/M#Tests.cs", "class M#Tests { void A() { x.ShouldBeTrue(); } }"), "Shouldly"),
    ],
)
def test_what_only_looks_like_a_convention(mined, files, words):
    assert not mined(files).about(words)
