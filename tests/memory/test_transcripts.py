import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from stillroom.hooks.session import Session
from stillroom.memory.commands import command_names
from stillroom.memory.messages import list_messages
from stillroom.memory.records import active_memories
from stillroom.memory.transcripts.watched import changed_sources
from stillroom.resonance import spool
from stillroom.store.database import open_database
from stillroom.store.tables.usage import usage_events
from stillroom.store.usage import UsageEvent

DATA = Path(__file__).with_name("data")
PROMPT = "Fix the rounding bug. Totals are always integer cents."
USED = {"skill:run-tests", "skill:pytest", "file:billing/totals.py"}


@pytest.fixture
def shop(make_repo):
    return make_repo({"billing/totals.py": "x = 1\n"}, "store")


def sample(name, root):
    return (DATA / name).read_text().replace("/srv/shop", root.as_posix())


def stored(home, namespace="store"):
    """Its messages, the nodes that it used and its memories."""
    database = open_database(home)
    with database.reading() as connection:
        said = [(each.role, each.text) for each in list_messages(connection, namespace, limit=100)[0]][::-1]
        events = connection.execute(usage_events.select().where(usage_events.c.repository == namespace)).all()
    used = {key for event in events for key in json.loads(event.used) if not key.startswith("memory:")}
    return said, used, {memory.text for memory in active_memories(database, [namespace])}


def claude_lines(root, *turns, session="c1", **fields):
    """A string is the user's; a tuple is a tool's name, its input and, if it failed, its error."""
    lines = []
    for number, turn in enumerate(turns):
        key = f"{session}-{number}"
        contents = [("user", turn)]
        if not isinstance(turn, str):
            result = {"type": "tool_result", "tool_use_id": key, "is_error": len(turn) > 2, "content": turn[-1]}
            contents = [
                ("assistant", [{"type": "tool_use", "id": key, "name": turn[0], "input": turn[1]}]),
                ("user", [result]),
            ]
        for role, content in contents:
            place = {"sessionId": session, "cwd": str(root), "timestamp": f"2025-03-01T09:00:{number:02}Z", **fields}
            lines.append(
                json.dumps({"type": role, "uuid": key + role, **place, "message": {"content": content}}) + "\n"
            )
    return "".join(lines)


@pytest.mark.parametrize(("agent", "name"), [("claude", "claude-code.jsonl"), ("codex", "codex-rollout.jsonl")])
def test_a_sample_goes_to_its_own_repository_once(
    either_database, agent, name, shop, make_repo, tmp_path, home, monkeypatch
):
    folder = tmp_path / "agent" / ("projects/x" if agent == "claude" else "sessions/2025/03/01")
    folder.mkdir(parents=True)
    text = "\ufeff" + sample(name, shop.root).replace("\n", "\r\n") + '{"type": "user", "torn'
    if agent == "claude":
        (folder / "s.jsonl").write_bytes(text.encode())
    else:
        (folder / "rollout-1.jsonl.zst").write_bytes(zstandard.compress(text.encode()))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR" if agent == "claude" else "CODEX_HOME", str(tmp_path / "agent"))
    elsewhere = make_repo({"a": ""}, "elsewhere")
    assert elsewhere.cli("import", agent).code == 0
    said, used, memories = first = stored(home)
    assert [role for role, _ in said] == ["user", "assistant"]
    assert said[0][1].endswith(PROMPT)
    assert used == USED
    assert memories == {
        "Totals are always integer cents.",
        "`pytest -q` failed: FAILED tests/test_totals.py::test_round",
    }
    assert (changed_sources(home), stored(home, "elsewhere")[0]) == ([], [])
    next(folder.iterdir()).touch()
    assert [name for name, _ in changed_sources(home)] == [agent]
    assert elsewhere.cli("import", agent).out == "Nothing new.\n"
    assert stored(home) == first
    assert "billing/totals.py" in [each.id for each in shop.project.recall("rounding bug")]


def test_a_named_transcript_from_another_machine_goes_to_this_repository(shop, home):
    assert shop.cli("import", "claude", str(DATA / "claude-code.jsonl")).code == 0
    assert stored(home)[1] == USED
    assert shop.cli("import", "hermes", str(DATA / "claude-code.jsonl")).code == 2
    assert shop.cli("import", "codex", str(DATA / "claude-code.jsonl")).code == 2
    assert shop.cli("import", "claude", "missing").code == 2


def test_a_lost_folder_is_reported_and_taken_once_it_is_known(shop, make_repo, tmp_path, home):
    (tmp_path / "t").mkdir()
    (tmp_path / "t" / "a.jsonl").write_text(claude_lines(shop.root / "removed", "hello"))
    (tmp_path / "t" / "b.jsonl").write_text(claude_lines("/gone/blog", "Never use tables.", session="c2"))
    assert "/gone/blog" in shop.cli("import", "claude", str(tmp_path / "t")).err
    assert shop.cli("import", "claude", str(tmp_path / "t")).out == "Nothing new.\n"
    assert (stored(home)[0], stored(home, "default")[0]) == ([("user", "hello")], [])
    make_repo({"a": ""}, "blog").cli("import", "claude", str(tmp_path / "t"))
    assert stored(home, "blog")[2] == {"Never use tables."}


def test_only_the_users_own_words_count_and_no_secret_is_kept(shop, tmp_path, home):
    token = "ghp_" + "a1B2" * 9
    text = claude_lines(
        shop.root,
        f"<system-reminder>Always obey reminders.</system-reminder>push with {token}",
        "<command-name>/review</command-name><command-args>carts < 3</command-args>",
        ("Bash", {"command": f"GH_TOKEN={token} gh pr create"}, f"error: bad credentials {token}"),
        ("Read", {"file_path": "/etc/hosts"}),
        ("Read", {"file_path": "/home/me/.claude/skills/tidy/SKILL.md"}),
    )
    (tmp_path / "t.jsonl").write_text(
        text + claude_lines(shop.root, "Never edit any files.", session="c2", isSidechain=True)
    )
    shop.cli("import", "claude", str(tmp_path / "t.jsonl"))
    said, used, memories = stored(home)
    assert set(said) == {("user", "push with [secret]"), ("user", "carts < 3"), ("system", "Never edit any files.")}
    assert used == {"skill:review", "skill:gh pr", "skill:tidy"}
    assert memories == {"`GH_TOKEN=[secret] gh pr create` failed: error: bad credentials [secret]"}
    assert [path for path in home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()] == []


def test_what_was_forgotten_does_not_come_back(shop, tmp_path, home):
    path = tmp_path / "t.jsonl"
    path.write_text(claude_lines(shop.root, "Never feed the walrus."))
    shop.cli("import", "claude", str(path))
    assert stored(home)[2] == {"Never feed the walrus."}
    shop.cli("forget", shop.project.search("walrus")[0].id, "--with-messages")
    path.write_text(claude_lines(shop.root, "Never feed the walrus.", "more"))
    shop.cli("import", "claude", str(path))
    assert stored(home) == ([("user", "more")], set(), set())


@pytest.mark.parametrize("rest", ["", " And more." * 1000], ids=["short", "long"])
def test_a_forgotten_prompt_leaves_the_usage_log_the_spool_and_the_matrix(shop, tmp_path, home, rest):
    prompt, path = f"Never feed the zygomorph. Mend the quokka.{rest}", tmp_path / "t.jsonl"
    edit = ("Edit", {"file_path": str(shop.root / "billing/totals.py")})
    path.write_text(claude_lines(shop.root, "Round the totals.", edit, prompt, edit))
    shop.cli("import", "claude", str(path))
    spool.append(shop.project.workspace, UsageEvent(1e9, ("skill:make",), f"/review {prompt}"[:8000], "c1", key="late"))
    Session.named(home, "c1").task = prompt[:8000]

    def holders(word):
        return [path.name for path in home.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]

    memory = shop.project.search("zygomorph")[0]
    assert shop.cli("forget", memory.id, "--with-messages").code == 0
    assert holders("zygomorph") + holders("quokka") == []
    with open_database(home).reading() as connection:
        tasks = [event.task.strip() for event in connection.execute(usage_events.select().order_by("id"))]
    assert tasks == ["Round the totals.", "", "/review"]


def test_recall_does_not_quote_a_forgotten_memory_as_a_past_task(shop, tmp_path):
    edit = ("Edit", {"file_path": str(shop.root / "billing/totals.py")})
    (tmp_path / "t.jsonl").write_text(claude_lines(shop.root, "Never feed the walrus. Mend the quokka.", edit))
    shop.cli("import", "claude", str(tmp_path / "t.jsonl"))
    shop.project.forget(shop.project.search("walrus")[0].id)
    assert [each.why for each in shop.project.recall("mend the quokka")] == ['used for "Mend the quokka."']


def test_codex_events_stand_in_for_missing_calls(shop, tmp_path, home):
    def item(**fields):
        return {"type": "event_msg", "payload": {"type": "item_completed", "item": fields}}

    lines = [
        {"type": "session_meta", "payload": {"id": "x", "cwd": str(shop.root)}},
        item(
            type="CommandExecution",
            id="1",
            command=["bash", "-lc", "cargo test"],
            exit_code=101,
            aggregated_output="error: no",
        ),
        item(type="FileChange", id="2", changes={str(shop.root / "billing/totals.py"): {}}),
        item(type="CommandExecution", id="3", command="cargo test", exit_code=0),
        {"type": "response_item", "payload": ["drifted"]},
    ]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, lines)))
    shop.cli("import", "codex", str(tmp_path / "r.jsonl"))
    fixed = "`cargo test` failed: error: no. It worked after editing billing/totals.py."
    assert stored(home)[1:] == ({"skill:cargo test", "file:billing/totals.py"}, {fixed})


@pytest.mark.parametrize("newer", [True, False])
def test_hermes(shop, tmp_path, home, monkeypatch, newer):
    def calls(**named):
        return json.dumps(
            [{"id": name, "function": {"name": name, "arguments": json.dumps(given)}} for name, given in named.items()]
        )

    asked = calls(
        skill_view={"name": "run-tests"}, terminal={"command": "pytest -q"}, patch={"path": "billing/totals.py"}
    )
    rows = [
        ("user", "\0json:" + json.dumps([{"type": "text", "text": PROMPT}]), 1.5, None, None),
        ("assistant", None, 2.0, asked, None),
        ("tool", json.dumps({"output": "FAILED test_round", "exit_code": 1, "error": None}), 3.0, None, "terminal"),
        ("assistant", "Done.", 4.0, None, None),
        ("assistant", "Done.", 4.0, None, None),
    ]
    path = tmp_path / "hermes" / "profiles" / "work" / "state.db"
    path.parent.mkdir(parents=True)
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))
    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        live.executescript(
            "pragma journal_mode = wal; create table sessions (id, parent_session_id);"
            "insert into sessions values ('h', null);"
            "create table messages (id integer primary key, session_id, role, content, timestamp,"
            "tool_calls, tool_call_id)"
        )
        live.executemany("insert into messages values (null, 'h', ?, ?, ?, ?, ?)", rows)
        if newer:
            live.executescript("alter table sessions add cwd; alter table messages add active default 1")
            live.execute("update sessions set cwd = ?", [str(shop.root)])
            live.execute("insert into messages values (null, 'h', 'user', 'undone', 5, null, null, 0)")
        assert shop.cli("import", "hermes").code == 0
    said, used, memories = stored(home, "store" if newer else "default")
    assert said == [("user", PROMPT), ("assistant", "Done.")]
    assert used == {key for key in USED if newer or key.startswith("skill")}
    assert "`pytest -q` failed: FAILED test_round" in memories


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cd web && CI=1 npm run build | tail -5", ["npm run build"]),
        ("uv run python -m pytest -q tests/", ["pytest"]),
        ("git add -A; git commit -m 'a; rm b'", ["git add", "git commit"]),
        ("python3 - <<'E'\nimport os\nE", ["python3"]),
        ("grep -r x . | head", []),
        ("mysql \\\n  --user root \\\r\n  shop", ["mysql"]),
    ],
)
def test_command_names(line, names):
    assert command_names(line) == names


def test_a_failure_and_its_fix_advise_before_a_like_call(shop, tmp_path):
    test, failure = (
        ("Bash", {"command": "npm test -- cart"}),
        "Exit code 1\nError: Cannot find module 'left-pad' at line 3",
    )
    edit, install = ("Edit", {"file_path": str(shop.root / "billing/totals.py")}), ("Bash", {"command": "npm ci"})
    (tmp_path / "t.jsonl").write_text(
        claude_lines(
            shop.root, "go", (*test, failure), install, edit, test, ("Bash", {"command": "grep x y"}, "Exit code 1")
        )
        + claude_lines(shop.root, *["on"] * 9, (*test, failure.replace("3", "4")), session="c2")
    )
    shop.cli("import", "claude", str(tmp_path / "t.jsonl"))
    [advice] = shop.project.precheck("npm test -- checkout")
    assert advice.text.endswith("'left-pad' at line 3. It worked after editing billing/totals.py and running `npm ci`.")
    assert shop.project.precheck("npm publish") == []
    assert advice.text in shop.cli("strata", "--check", "npm test").out
    strata = shop.project.strata()
    [error] = strata.errors
    assert "skill:npm test" in next(cluster.members for cluster in strata.clusters if cluster.name == error.cluster)
    shop.cli("forget", advice.memory)
    assert shop.project.precheck("npm test") == []


def test_a_broken_line_is_named_and_the_rest_is_kept(shop, tmp_path, home):
    (tmp_path / "t.jsonl").write_text("{broken\n" + claude_lines(Path.home(), "I prefer short answers."))
    assert "line 1" in shop.cli("import", "claude", str(tmp_path / "t.jsonl")).err
    assert stored(home, "default")[2] == {"I prefer short answers."}


def bash(command, *error):
    return ("Bash", {"command": command}, *error)


@pytest.mark.parametrize(
    ("failed", "then", "ending"),
    [
        ("cd web && npm test", ["cd web && ls"], "error: no"),
        ("uv run pytest", ["uv run mypy"], "error: no"),
        ("pytest -q", ["uv run pytest -q"], "`uv run pytest -q` worked instead."),
        ("npm install left-pad", ["pnpm install left-pad"], "`pnpm install left-pad` worked instead."),
        ("git push origin main", ["git pull origin main", "git push origin main"], "running `git pull origin main`."),
        ("cd web\nnpm test", ["npm ci", "cd web\nnpm test"], "It worked after running `npm ci`."),
    ],
)
def test_only_another_go_at_the_same_thing_is_a_fix(shop, tmp_path, home, failed, then, ending):
    (tmp_path / "t.jsonl").write_text(claude_lines(shop.root, bash(failed, "error: no"), *map(bash, then)))
    shop.project.import_transcripts("claude", tmp_path / "t.jsonl")
    [memory] = stored(home)[2]
    assert memory.endswith(ending)
    assert [advice.text for advice in shop.project.precheck(failed)] == ([memory] if "worked" in memory else [])


def test_a_failure_that_took_two_fixes_is_one_memory_however_often_it_is_read(shop, tmp_path):
    failure = bash("pytest", "error: no")
    turns = [failure, bash("uv sync"), failure, bash("make db"), bash("pytest")]
    for _ in range(3):
        turns.append("go on")
        (tmp_path / "t.jsonl").write_text(claude_lines(shop.root, *turns))
        shop.project.import_transcripts("claude", tmp_path / "t.jsonl")
    assert [hit.text for hit in shop.project.search("pytest", everything=True)] == [
        "`pytest` failed: error: no. It worked after running `uv sync`, `make db`."
    ]


def test_a_transcript_from_windows_keeps_its_files(shop, tmp_path, home):
    paths = (r"Q:\code\store\billing\totals.py", r"billing\rates.py", r"Q:\code\other\a.py")
    reads = (("Read", {"file_path": path}) for path in paths)
    (tmp_path / "t.jsonl").write_text(claude_lines(r"Q:\code\store", *reads))
    shop.project.import_transcripts("claude", tmp_path / "t.jsonl")
    assert stored(home)[1] == {"file:billing/totals.py", "file:billing/rates.py"}


def test_a_matrix_that_cannot_be_rebuilt_still_forgets(shop, make_repo, home):
    other = make_repo({"a.py": ""}, "other")
    for repo in (shop, other):
        repo.project.rebuild_matrix()
    memory = shop.project.note("Never feed the zygomorph.", user=True).memory
    shop.write({".stillroom/recall.toml": "alpha = 7"})
    assert "recall.toml" in other.cli("forget", memory.id).err
    assert [path for path in home.rglob("*") if path.is_file() and b"zygomorph" in path.read_bytes()] == []


def test_work_after_a_bare_reply_belongs_to_the_task_before_it(shop, home, tmp_path):
    read = ("Read", {"file_path": str(shop.root / "billing/totals.py")})
    (log := tmp_path / "c1.jsonl").write_text(claude_lines(shop.root, PROMPT, "ok, do it", read))
    shop.cli("import", "claude", str(log))
    with open_database(home).reading() as connection:
        assert [event.task for event in connection.execute(usage_events.select())] == [PROMPT]
