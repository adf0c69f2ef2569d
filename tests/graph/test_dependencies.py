import json

import pytest

from stillroom.graph.outside import providers
from stillroom.source.manifests import Dependency


def rows(repo, query):
    return set(repo.project.sql(query).rows)


def test_manifests_and_imports_are_compared(make_repo):
    repo = make_repo(
        {
            "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["PyYAML>=6", "rich"]\n'
            '[dependency-groups]\ndev = ["ruff"]\n',
            "shop/a.py": "import os, yaml\nimport requests\ndef f():\n    import ujson\n",
            "package.json": json.dumps({"name": "root", "devDependencies": {"vitest": "3"}}),
            "web/package.json": json.dumps({"name": "web", "dependencies": {"@s/idle": "workspace:*"}}),
            "web/a.ts": "import fs from 'node:fs'\nimport 'path'\nimport {b} from '@s/kit'\nimport '@/gone'\n",
            "web/a.test.ts": "import {it} from 'vitest/node'\n",
            "kit/package.json": json.dumps({"name": "@s/kit"}),
            "kit/index.ts": "export const b = 1\n",
            "idle/package.json": json.dumps({"name": "@s/idle"}),
        }
    )
    query = (
        "select source, target, kind, version, development, status from dependencies where source in ('shop', 'web')"
    )
    assert rows(repo, query) == {
        ("shop", "PyYAML", "outside", ">=6", False, "ok"),
        ("shop", "rich", "outside", "", False, "unused"),
        ("shop", "ruff", "outside", "", True, "unknown"),
        ("shop", "requests", "outside", None, False, "undeclared"),
        ("shop", "ujson", "outside", None, False, "deferred"),
        ("web", "vitest", "outside", "3", True, "ok"),
        ("web", "@s/kit", "package", None, False, "undeclared"),
        ("web", "@s/idle", "package", "workspace:*", False, "unused"),
        ("web", "kit", "module", None, False, "ok"),
    }


@pytest.mark.parametrize(
    ("ecosystem", "module", "declared", "expected"),
    [
        ("python", "dateutil.parser", "python-dateutil pytest", "python-dateutil"),
        ("python", "pytest", "pytest-xdist pytest", "pytest"),
        ("python", "google.cloud.storage", "google-cloud-pubsub google-cloud-storage", "google-cloud-storage"),
        ("python", "PIL.Image", "Pillow", "Pillow"),
        ("npm", "@a/b/c", "@a/c @types/a__b", "@types/a__b"),
        ("go", "x.io/a/v2/b", "x.io/a x.io/a/v2 x.io/a/v", "x.io/a/v2"),
        ("cargo", "serde_json::Value", "serde serde-json", "serde-json"),
        ("maven", "com.google.common.truth", "com.google.truth:truth com.google.guava:guava", "com.google.truth:truth"),
        ("maven", "com.other.thing", "com.google.guava:guava", ""),
    ],
)
def test_an_import_finds_its_package(ecosystem, module, declared, expected):
    assert providers(ecosystem, module, map(Dependency, declared.split())) == expected.split()


def test_use_without_an_import_counts_where_a_language_allows_it(make_repo):
    repo = make_repo(
        {
            "a/A.java": "package p;\nclass A { void run() { B.go(); } }\n",
            "b/B.java": "package p;\nclass B { static void go() {} }\n",
        }
    )
    assert rows(repo, "select source, target, file, line from dependencies") == {("a", "b", "a/A.java", 2)}


def test_only_large_folders_are_divided_into_modules(make_repo):
    sizes = {"src/big/a/x.py": 50, "src/big/b/y.py": 40, "src/small/x.py": 3, "src/small/deep/y.py": 3}
    sizes |= {"tests/a/test_x.py": 500, "tests/b/test_y.py": 500, "scripts/release.py": 9}
    repo = make_repo({path: "x = 1\n" * lines for path, lines in sizes.items()})
    assert rows(repo, "select name, role, files from modules") == {
        ("src/big/a", "source", 1),
        ("src/big/b", "source", 1),
        ("src/small", "source", 2),
        ("tests", "test", 2),
        ("scripts", "tooling", 1),
    }


def test_go_types_conform_by_their_methods(make_repo):
    repo = make_repo(
        {
            "go.mod": "module x.io/m\n",
            "a/a.go": """package a
type Reader interface { Read(func(a, b int), int) error }
type Store interface { Reader; Close() }
type sealed interface { seal() }
type Anything interface {}
""",
            "b/b.go": """package b
type File struct{}
func (f *File) Read(each func(a, b int), n int) error { return nil }
func (f *File) seal() {}
type Disk struct{ *File }
func (Disk) Close() {}
type Renamed File
type Hiding struct{ File }
func (Hiding) Read(n int) error { return nil }
""",
        }
    )
    query = "select source, kind, target from edges where kind in ('conforms', 'overrides') and target like 'a/%'"
    assert {" ".join(part.rpartition(":")[2] for part in row) for row in rows(repo, query)} == {
        "File conforms Reader",
        "Disk conforms Reader",
        "Disk conforms Store",
        "File.Read overrides Reader.Read",
        "Disk.Close overrides Store.Close",
    }
    repo.write({"a/use.go": "package a\nfunc use(s Store) { s.Close() }\n"})
    assert [call.caller.name for call in repo.project.callers("Disk.Close").calls] == ["use"]


def test_a_crate_that_is_only_a_development_dependency_closes_no_cycle(make_repo):
    repo = make_repo(
        {
            "a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\nb = {path = "../b"}\n',
            "a/src/lib.rs": "pub fn up() { b::down(); }\n",
            "b/Cargo.toml": '[package]\nname = "b"\n[dev-dependencies]\na = {path = "../a"}\n',
            "b/src/lib.rs": "pub fn down() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn works() { a::up(); }\n}\n",
        }
    )
    query = "select source, target, development from dependencies where kind = 'module'"
    assert rows(repo, query) == {("a", "b", False), ("b", "a", True)}
    assert repo.project.panorama().cycles == []
    assert [test.entity.name for test in repo.project.impact("down").tests] == ["tests.works"]
