import json
import subprocess
import sys

import pytest

KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEA7bq9Zx3kT8vN2mYp4LwR6cHs1JdF5gUe0oXi\n" * 3
FILES = {
    "shop/store.py": """class Store:
    def __init__(self): ...
    def save(self): ...

class Disk(Store):
    def save(self):
        flush()

class Cloud(Store):
    def save(self): ...

def flush(): ...
""",
    "shop/orders.py": """from shop.store import Store, flush
def place(store: Store):
    store.save()
def checkout():
    place(Store())
def later(queue):
    queue.add(flush)
    queue.flush()
""",
    "tests/test_orders.py": """from shop.orders import checkout
def helper():
    checkout()
def test_checkout():
    helper()
def test_nothing(): ...
""",
}


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


def test_callers_include_references_and_admit_what_is_unresolved(repo):
    assert repo.cli("callers", "flush").out.splitlines() == [
        "callers of flush (function, shop/store.py:12): 2",
        "  shop/store.py:7  Disk.save",
        "  shop/orders.py:7  later (names it)",
        "calls by this name with no known target, which may be callers too: 1",
    ]


def test_callers_come_through_overridden_methods_and_constructors(repo):
    assert "shop/orders.py:3  place (through Store.save)" in repo.cli("callers", "Disk.save").out
    assert [call.caller.name for call in repo.project.callers("Store.__init__").calls] == ["checkout"]


def test_callees_of_a_function_and_of_a_class(repo):
    assert [call.target.name for call in repo.project.callees("checkout").calls] == ["place", "Store"]
    assert [call.target.name for call in repo.project.callees("Disk").calls] == ["flush"]


def test_impact_reaches_tests_at_any_depth_but_not_sibling_overriders(repo):
    impact = repo.project.impact("flush", depth=2)
    assert {(found.entity.name, found.depth) for found in impact.affected} == {
        ("Disk.save", 1),
        ("later", 1),
        ("place", 2),
    }
    assert impact.deeper == 1
    assert [(test.entity.name, test.depth) for test in impact.tests] == [("test_checkout", 5)]
    overriders = repo.project.impact("Store.save", depth=1).affected
    assert {found.entity.name for found in overriders} == {"Disk.save", "Cloud.save", "place"}


def test_a_test_file_stands_for_tests_with_no_name(make_repo):
    repo = make_repo({"a.ts": "export function f() {}\n", "a.test.ts": "import {f} from './a'\nit('x', () => f())\n"})
    assert [test.entity.id for test in repo.project.impact("f").tests] == ["a.test.ts"]


@pytest.mark.parametrize(
    "symbol",
    [
        *("Disk.save", "Disk::save", "Disk#save", " Disk.save() ", "shop.store.Disk.save", "store.py::Disk.save"),
        *("shop/store.py::Disk.save", "./shop/store.py:7", "shop\\store.py:6"),
    ],
)
def test_ways_to_name_a_symbol(repo, symbol):
    assert repo.project.callees(symbol).symbol.id == "shop/store.py::Disk.save"


def test_overloads_are_one_symbol_and_a_constructor_is_no_rival_of_its_class(make_repo):
    repo = make_repo({"A.java": "class A {\n A() {}\n void f() {}\n void f(int n) {}\n void g() { f();\n f(1); }\n}\n"})
    assert [call.line for call in repo.project.callers("f").calls] == [5, 6]
    assert [call.line for call in repo.project.callers("A.java:4").calls] == [6]
    assert repo.project.callers("A").symbol.kind == "class"


@pytest.mark.parametrize(
    ("symbol", "said"),
    [
        ("save", "shop/store.py::Cloud.save"),
        ("chekout", "did you mean `checkout`"),
        ("disk.Save", "did you mean `Disk.save`"),
        ("zzzz", "no symbol `zzzz`"),
        ("::", "no symbol"),
        ("shop/store.py:999", "has no line 999"),
        ("", "name a symbol"),
    ],
)
def test_a_name_that_does_not_single_out_a_symbol(repo, symbol, said):
    result = repo.cli("callers", symbol)
    assert (result.code, result.out) == (2, "")
    assert said in result.err


def test_a_capped_answer_says_what_was_cut(repo):
    assert "and 1 more" in repo.cli("callers", "flush", "--limit", "1").out
    answer = json.loads(repo.cli("callers", "flush", "--limit", "1", "--json").out)
    assert (len(answer["calls"]), answer["cut"]) == (1, 1)


def test_show_gives_relatives_and_source_without_secrets(repo):
    shown = repo.project.show("Store")
    assert [place.name for place in shown.related["inherited by"]] == ["Disk", "Cloud"]
    assert shown.source == FILES["shop/store.py"].splitlines()[:3]
    body = 'def login():\n    password = "x9$Lq2!vTz7#"\n'
    repo.write({"keys.py": f'KEY = """{KEY}-----END RSA PRIVATE KEY-----"""\n{body}'})
    assert repo.project.show("login").source == ["def login():", '    password = "[secret]"']
    assert not any(secret in repo.cli("show", "keys.py").out for secret in ("MIIE", "x9$L"))


def test_show_says_each_thing_once(make_repo):
    files = {
        "a.py": 'def first():\n    """Counts the\n    stock."""\n',
        "B.java": "/** Holds the stock. */\nclass B { void put() {} void put(int n) {} }\nclass C extends B {}\n",
    }
    repo = make_repo(files)
    assert repo.cli("show", "first").out.count("Counts the") == 1
    assert "Holds the stock.\nmembers: put\ninherited by:\n  C (class, B.java:3)\n" in repo.cli("show", "B").out


def test_a_long_lived_project_answers_from_memory_until_files_change(repo):
    project = repo.project
    assert len(project.callers("checkout").calls) == 1
    stored = project.workspace.snapshots.current("graph").path / "lookup.json"
    stored.write_bytes(b" " * stored.stat().st_size)
    assert len(project.callers("checkout").calls) == 1
    assert stored.read_bytes().isspace()
    assert len(repo.project.callers("checkout").calls) == 1  # A new one mends the damage.
    repo.write({"more.py": "from shop.orders import checkout\ncheckout()\n"})
    assert len(project.callers("checkout").calls) == 2


def test_a_question_on_a_fresh_graph_loads_nothing_heavy(repo):
    repo.project.scan()
    script = (
        "import sys, stillroom; stillroom.Project().impact('flush'); print({'polars', 'duckdb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True).strip() == "set()"


def test_super_calls_do_not_reach_siblings_and_constructors_are_inherited(repo):
    heir = "class Tape(Store):\n    def save(self):\n        super().save()\ndef make():\n    Tape()\n"
    repo.write({"tape.py": f"from shop.store import Store\n{heir}"})
    assert [call.caller.name for call in repo.project.callers("Disk.save").calls] == ["place"]
    assert [call.caller.name for call in repo.project.callers("Store.__init__").calls] == ["checkout", "make"]


NAMED_OTHERWISE = {
    "state.h": "struct State {\n  int Get(int key);\n  virtual void Drop() = 0;\n};\n",
    "state.cc": '#include "state.h"\nint State::Get(int key) { return key; }\n',
    "state_test.cc": "TEST(State, Gets) {}\n",
    "app.py": "class Base:\n    def route(self): ...\nclass Middle(Base): ...\nclass App(Middle): ...\n",
    "lib/a.rb": "module Web\n  module Helpers\n    def path; end\n  end\nend\n",
    "lib/b.rb": "module Web\n  class Request\n    include Helpers\n  end\nend\n",
    "A.cs": "partial class Form {}\n",
    "B.cs": "partial class Form {}\n",
    "ui/Card.vue": "<script setup>\nconst size = 1\n</script>\n",
    "ui/Page.vue": "<script setup>\nimport Card from './Card.vue'\n</script>\n<template><Card /></template>\n",
}


def test_a_symbol_is_found_as_the_users_of_its_language_name_it(make_repo):
    repo = make_repo(NAMED_OTHERWISE)
    meant = {
        "State::Get": "state.cc::State.Get",
        "State::Get(int key)": "state.cc::State.Get",
        "state.h:2": "state.cc::State.Get",
        "State::Drop": "state.h::State.Drop",
        "TEST(State, Gets)": "state_test.cc::TEST(State, Gets)",
        "App.route": "app.py::Base.route",
        "Web::Request#path": "lib/a.rb::Web.Helpers.path",
        "Web": "lib/a.rb::Web",
        "Form": "A.cs::Form",
        "Card": "ui/Card.vue",
    }
    assert {typed: repo.project.callers(typed).symbol.id for typed in meant} == meant
    assert repo.cli("callers", "App.path").code == 2
    assert "ui/Page.vue:2  ui/Page.vue (imports it)" in repo.cli("callers", "Card").out
