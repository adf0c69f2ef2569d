import json

import pytest

STORE = (
    "class Store:\n    def fetch_rows(self, query):\n        return self.run(query)\n\n\ndef open_store():\n    pass\n"
)
GONE = {
    "app/util/dates.py": "def parse(text):\n    return text\n",
    "scripts/release.sh": "echo release\n",
    "app/legacy.py": "from typing import OrderedDict\n\n\nclass LegacyQueue:\n    pass\n",
    "settings.json": "{}\n",
    "build/out.js": "x\n",
}


@pytest.fixture
def repo(make_repo):
    """One in which files, a method and tasks were renamed or removed."""
    tasks = {"package.json": '{"scripts": {"test:unit": "vitest run"}}', "Makefile": "check:\n\tpytest\n"}
    repo = make_repo({"app/store.py": STORE, "app/old_name.py": "A = 1\nB = 2\n", **GONE, **tasks})
    repo.git("mv", "app/old_name.py", "app/fresh.py")
    repo.git("mv", "app/util", "app/helpers")
    repo.git("rm", "-q", "scripts/release.sh", "app/legacy.py", "settings.json", "build/out.js")
    return repo.commit(
        {
            "app/store.py": STORE.replace("fetch_rows", "select") + "\n\n# Once fetch_rows.\nopen('settings.json')\n",
            "package.json": '{"scripts": {"unit": "vitest run"}, "devDependencies": {"vitest": "1"}}',
            "Makefile": "verify:\n\tpytest\n\nlint fmt:\n\truff\n",
            ".gitignore": "build/\n",
        }
    )


def findings(repo, text):
    outcome = repo.write({"AGENTS.md": text}).cli("audit", "--json")
    found = [(each["line"], each["kind"], each["name"], each["successor"]) for each in json.loads(outcome.out)]
    assert outcome.code == bool(found)
    return found


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_what_is_gone_is_found_with_its_successor(repo, saved):
    text = (
        "Constants are in `app/old_name.py:12`.\n"
        "See [the dates](app/util/dates.py#parse) and `util/`.\n"
        "Call `Store.fetch_rows()`; queue with `LegacyQueue`.\n"
        "```sh\nnpm run test:unit && make check\n./scripts/release.sh --now\nmake lnt\n```\n"
        "The cache is in `app/cache.py`.\n"
    )
    assert findings(repo, saved(text)) == [
        (1, "path", "app/old_name.py", "app/fresh.py"),
        (2, "path", "app/util/dates.py", "app/helpers/dates.py"),
        (2, "path", "util/", "app/helpers/"),
        (3, "symbol", "LegacyQueue", None),
        (3, "symbol", "Store.fetch_rows", "Store.select"),
        (5, "command", "make check", "make verify"),
        (5, "command", "npm run test:unit", "npm run unit"),
        (6, "path", "./scripts/release.sh", None),
        (7, "command", "make lnt", "make lint"),
        (9, "path", "app/cache.py", None),
    ]


def test_what_only_looks_stale_is_left_alone(repo):
    text = """
`store.py`, `helpers/dates.py`, `app/*.py` and `app/**/*.py` hold `Store` and `open_store()`.
Run `make fmt`, `pnpm unit`, `pnpm vitest` and `npm install`. Then make sure of it, and/or just ask.
Never use `OrderedDict` or `os.path.join`. Read https://example.com/app/legacy.py and `/api/users`, in `text/html`.
`LegacyQueue` is deprecated. Tests go in `app/test_EventNameHere.py`. See `app/other.py` in that repo.
`app/legacy.py` was removed. Create `app/plugin.py` for a plugin. Yours is `app/my_thing.py` or `app/<name>.py`.
It reads `settings.json`, and `build/out.js` is the bundle. So is `../sibling/app/legacy.py`.
```python
LegacyQueue("app/legacy.py")
```
<!-- stillroom:begin 0123abcd -->
`app/legacy.py`
<!-- stillroom:end -->
"""
    assert findings(repo, text) == []


def test_an_uncommitted_rename_counts(repo):
    repo.write({"app/store.py": STORE.replace("open_store", "connect")})
    assert findings(repo, "Use `open_store`.\n") == [(1, "symbol", "open_store", "connect")]


def test_in_a_shell_session_the_commands_count_and_their_output_does_not(repo):
    text = "```sh\n> make lnt\napp/old_name.py\n$ cat \\\n  app/old_name.py\nutil/\n```\n```\napp/old_name.py\n```\n"
    assert [line for line, *_ in findings(repo, text)] == [2, 5, 9]


def test_a_no_break_space_reads_as_a_space(repo):
    assert findings(repo, "Run `make\u00a0nothing`.\n") == findings(repo, "Run `make nothing`.\n") != []


def test_every_tools_files_are_read_and_paths_start_beside_them(repo):
    names = [".claude/skills/a/SKILL.md", ".cursor/rules/a.mdc", ".github/copilot-instructions.md", "app/CLAUDE.md"]
    repo.write(dict.fromkeys([*names, "README.md"], "See `old_name.py`.\n") | {"app/AGENTS.md": "[It](fresh.py)\n"})
    assert repo.cli("audit").out.splitlines() == [
        *(f"{name}:1: path `old_name.py` is gone; likely now `app/fresh.py`" for name in names),
        "4 stale in 5 instruction files.",
    ]
    assert "README.md:1:" in repo.cli("audit", "README.md").out
    assert repo.cli("audit", "absent.md").code == 2


def test_a_plain_folder_is_judged_without_history(make_repo):
    files = {"app/a.py": STORE + "\n\nclass Row(dict):\n    size = 1\n", "app/sub/b.py": ""}
    text = "See `app/b.py`, `SomeClass` and `Row.setdefault`.\nCall `Store.fetch_all()` or `open_stores()`.\n"
    assert findings(make_repo(files, git=False), text) == [
        (1, "path", "app/b.py", "app/sub/b.py"),
        (2, "symbol", "Store.fetch_all", "Store.fetch_rows"),
        (2, "symbol", "open_stores", "open_store"),
    ]


def test_what_a_sparse_checkout_lacks_is_not_gone(repo):
    repo.git("sparse-checkout", "set", "docs")
    assert not (repo.root / "app").exists()
    assert findings(repo, "`open_store()` is in `app/store.py`.\n") == []


@pytest.mark.parametrize(
    ("name", "declaration", "command"),
    [
        ("justfile", "{} *flags:\n    run it\n", "just {}"),
        ("Taskfile.yml", "tasks:\n  {}:\n    cmds: [run it]\n", "task {}"),
        ("composer.json", '{{"scripts": {{"{}": "run it"}}}}', "composer {}"),
        ("tox.ini", "[testenv:{}]\ncommands = run it\n", "tox -e {}"),
        ("noxfile.py", "def {}(session):\n    pass\n", "nox -s {}"),
        ("pyproject.toml", '[tool.poe.tasks]\n{} = "run it"\n', "uv run poe {}"),
        ("pyproject.toml", '[project.scripts]\n{} = "app:main"\n', "uv run {}"),
        ("crates/a/Cargo.toml", '[package]\nname = "{}"\n', "cargo test -p {}"),
    ],
)
def test_a_renamed_task_is_found_in_each_runner(make_repo, name, declaration, command):
    repo = make_repo({name: declaration.format("style")})
    text = f"Run `{command.format('style')}`.\n"
    assert findings(repo, text) == []
    repo.commit({name: declaration.format("lint")})
    assert findings(repo, text) == [(1, "command", command.format("style"), command.format("lint"))]


def test_a_task_that_moved_to_another_runner_is_followed(repo):
    repo.git("mv", "Makefile", "justfile")
    assert findings(repo, "Run `make verify`.\n") == [(1, "command", "make verify", "just verify")]
