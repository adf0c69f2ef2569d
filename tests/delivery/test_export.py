import json
import random
import sys
from dataclasses import replace as copied

import pytest
from msgspec.structs import replace

from stillroom.delivery.blocks import Marked, Page
from stillroom.guard.checks import RegexCheck

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="makes symbolic links")


@pytest.mark.parametrize(
    ("sign", "targets"),
    [
        ("README.md", ["agents"]),
        ("CLAUDE.md", ["agents", "claude"]),
        (".cursorrules", ["agents", "cursor"]),
        (".github/copilot-instructions.md", ["agents", "copilot"]),
        (".agents/skills/x/SKILL.md", ["agents", "skills"]),
    ],
)
def test_the_first_export_serves_the_tools_in_use(shop, sign, targets):
    assert json.loads(shop.write({sign: "Ours.\n"}).cli("export", "--json").out)["targets"] == targets


def test_a_fresh_clone_renders_the_same_bytes_with_no_bootstrap(shop, tmp_path, monkeypatch):
    shop.cli("export", "--to", "all")
    written = shop.commit().tree()
    shop.git("clone", "-q", "-c", "core.autocrlf=true", ".", str(tmp_path / "other"))
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "another home"))
    clone = copied(shop, root=tmp_path / "other")
    assert clone.cli("export", "--check").code == 0

    generated = [name for name in written if name.endswith((".md", ".mdc"))]
    for name in generated:
        (clone.root / name).unlink()
    checked = clone.cli("export", "--check")
    assert (checked.code, "missing: AGENTS.md" in checked.out, (clone.root / "AGENTS.md").exists()) == (1, True, False)
    clone.cli("export")
    assert {name: (clone.root / name).read_bytes() for name in generated} == {name: written[name] for name in generated}
    assert clone.cli("export", "--refresh").code == 2


def test_a_check_does_not_miss_what_git_ignores(shop):
    shop.write({".gitignore": ".claude/\n"}).cli("export", "--to", "claude")
    shop.commit().git("clean", "-qfdx")
    assert not (shop.root / ".claude").exists() and shop.cli("export", "--check").code == 0


def test_only_a_refresh_chooses_again(shop):
    shop.cli("export")
    before, (command, log, _) = shop.tree(), shop.recipes
    shop.learn(replace(command, conforming=9), replace(log, title="Call `log.new()`"), shop.mined("new", "Be brief"))
    assert (shop.cli("export").code, shop.cli("export", "--check").code, shop.tree()) == (0, 0, before)
    assert (shop.cli("export", "--check", "--refresh").code, shop.tree()) == (1, before)

    assert shop.cli("export", "--refresh").out.splitlines()[:3] == [
        "changed rule: Call `log.new()`",
        "added rule: Be brief",
        "dropped rule: Name views after their page",
    ]
    assert sorted(path.stem for path in (shop.root / ".stillroom/recipes").iterdir()) == ["log", "new", "test"]
    assert "The rules are the same." in shop.cli("export", "--refresh").out


def test_a_refresh_keeps_what_people_reworded_or_decided(shop):
    shop.cli("export")
    name = ".stillroom/recipes/log.toml"
    shop.write({name: shop.read(name).replace("Call `log.get()`, not", "Always `log.get()`, never")})
    shop.cli("recipes", "reject", "test")
    for recipes in (shop.recipes, ()):
        shop.learn(*recipes)
        shop.cli("export", "--refresh")
        assert "Always `log.get()`" in shop.read("AGENTS.md")
        assert "make test" not in shop.read("AGENTS.md")


def test_a_models_words_wait_for_approval(shop):
    advice = shop.mined("advice", "Trust the zebra", author="claude", state="pending")
    staged = shop.mined("staged", "Feed the zebra", author="agent")
    prose = replace(advice, id="prose", family="prose", title="Architecture", do="A zebra holds it together.")
    shop.learn(*shop.recipes, advice, staged, prose)
    shop.write({".stillroom/recipes/other.toml": 'title = "Pet the zebra"\nauthor = "claude"\nstate = "staging"\n'})
    shop.cli("export", "--to", "all")
    assert [name for name, data in shop.tree().items() if b"zebra" in data] == [".stillroom/recipes/other.toml"]

    shop.cli("recipes", "approve", "advice", "prose")
    assert shop.cli("export", "--check").code == 1
    shop.cli("export")
    assert shop.read("AGENTS.md").count("zebra") == 1
    assert "A zebra holds it together." in shop.read("docs/wiki/architecture.md")


def test_a_decaying_rule_leaves_at_the_next_refresh(shop):
    shop.cli("recipes", "approve", "log")
    shop.cli("export")
    approved = shop.project.recipe("log")
    shop.learn(shop.recipes[0], replace(approved, state="decaying", reason="no place follows it", from_file=True))
    assert "dropped rule: Call `log.get()`" in shop.cli("export", "--refresh").out
    assert "log.get" not in shop.read("AGENTS.md")
    assert shop.cli("export", "--check").code == 0


@pytest.mark.parametrize(
    "start", [b"# Ours\n", b"\xef\xbb\xbf# Ours\r\n\r\ncaf\xe9", b"\xef\xbb\xbf", b"a\r\nb\nc\r\n"]
)
def test_every_byte_outside_the_markers_stays(shop, start):
    path = shop.write({"AGENTS.md": start}).root / "AGENTS.md"
    path.chmod(mode := path.stat().st_mode | 0o111 * (sys.platform != "win32"))
    shop.cli("export")
    path.write_bytes(path.read_bytes() + b"After \xff \t")
    shop.learn(shop.mined("new", "Be brief"))
    assert shop.cli("export", "--refresh").code == 0

    data = path.read_bytes()
    assert data.startswith(start) and data.endswith(b"After \xff \t")
    assert (b"- Be brief.\r\n" if b"\r" in start else b"- Be brief.\n") in data
    assert (data.count(b"stillroom:begin"), path.stat().st_mode) == (1, mode)


def test_a_block_is_replaced_in_place_whatever_surrounds_it():
    pieces = ["\n", "\r\n", "---\n", "text", " ", "\ufeff", "<!-- note -->", "`<!-- stillroom:end -->`", "\udcff"]
    draw = random.Random(0)
    for _ in range(500):
        before, after = ("".join(draw.choices(pieces, k=draw.randrange(8))) for _ in range(2))
        first = Marked(before, "x").holding(Page("One")) + after
        assert not Marked(first, "x").is_edited
        second = Marked(first, "x").holding(Page("Two"))
        assert second.startswith(before) and second.endswith(after)
        assert "One" not in second and Marked(second, "x").holding(Page("Two")) == second


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("AGENTS.md", "make test", "make check"), (".claude/rules/stillroom-shop-web.md", "shop/web/**", "shop/**")],
)
def test_an_edit_inside_the_markers_is_never_overwritten_unasked(shop, name, old, new):
    shop.cli("export", "--to", "claude")
    edited = shop.write({name: shop.read(name).replace(old, new)}).tree()
    shop.learn(shop.mined("new", "Be brief"))
    refused = shop.cli("export", "--refresh")
    assert (refused.code, name in refused.err, shop.tree()) == (1, True, edited)
    assert f"edited by hand: {name}" in shop.cli("export", "--check").out
    assert shop.cli("export", "--force").code == 0
    assert old in shop.read(name)


def test_a_formatter_is_no_editor(shop):
    shop.cli("export")
    wrapped = shop.write({"AGENTS.md": shop.read("AGENTS.md").replace(" and further", "\nand further")}).tree()
    assert (shop.cli("export", "--check").code, shop.cli("export").code, shop.tree()) == (0, 0, wrapped)


def test_dropping_a_target_removes_only_what_export_wrote(shop):
    theirs = {"CLAUDE.md": "Ours.\n\n", ".claude/rules/stillroom-mine.md": "Mine.\n", "docs/wiki/notes.md": "Notes.\n"}
    shop.write(theirs).cli("export", "--to", "all")
    assert "removed: docs/wiki/README.md" in shop.cli("export", "--drop", "all").out
    left = {name: data.decode() for name, data in shop.tree().items() if name.endswith((".md", ".mdc"))}
    assert left == theirs | {"AGENTS.md": shop.read("AGENTS.md")}
    assert not (shop.root / ".cursor").exists()


@pytest.mark.parametrize(
    ("files", "words", "cause"),
    [
        ({"docs/wiki/README.md": "Ours.\n"}, ["--to", "wiki"], "stillroom did not write it"),
        ({"AGENTS.md": "Ours.\n".encode("utf-16")}, [], "save it as UTF-8"),
        ({"AGENTS.md": "Ours.\n<!-- stillroom:end -->\n"}, [], "AGENTS.md:2: stillroom's markers"),
        ({"AGENTS.md/x": ""}, [], "in its way"),
        ({".stillroom/export.toml": "target = []\n"}, [], "did you mean `targets`"),
        ({}, ["--to", "emacs"], "choose from agents, claude"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(shop, files, words, cause):
    before = shop.write(files).tree()
    refused = shop.cli("export", *words)
    assert (refused.code, cause in refused.err, shop.tree()) == (2, True, before)


def test_with_nothing_to_say_no_instruction_file_is_made(shop, make_repo):
    assert "run `stillroom bootstrap`" in make_repo({"a.py": ""}).cli("export").err
    shop.learn()
    assert shop.cli("export", "--to", "claude,copilot").code == 0
    assert not [name for name in shop.tree() if name.endswith(".md")]


@pytest.mark.parametrize(
    ("files", "imports"),
    [
        ({}, {"CLAUDE.md": 1}),
        ({"CLAUDE.md": "\ufeff@AGENTS.md\r\n"}, {"CLAUDE.md": 1}),
        ({"CLAUDE.md": "Write `@AGENTS.md` to import it.\n"}, {"CLAUDE.md": 2}),
        ({"CLAUDE.md": "AGENTS.md"}, {"CLAUDE.md": 1}),
        ({".claude/CLAUDE.md": "Ours.\n"}, {".claude/CLAUDE.md": 1}),
        ({"shop/AGENTS.md": "Nested.\n"}, {}),
    ],
)
def test_claude_gets_the_import_only_where_it_needs_one(shop, files, imports):
    shop.write(files).cli("export", "--to", "claude")
    assert {name: data.count(b"AGENTS.md") for name, data in shop.tree().items() if "CLAUDE" in name} == imports
    assert shop.cli("export", "--check").code == 0


@needs_links
@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_instruction_files_get_one_block_and_stay_linked(shop, link, real):
    (shop.write({real: "Ours.\n"}).root / link).symlink_to(real)
    assert (shop.cli("export").code, shop.cli("export", "--check").code) == (0, 0)
    assert (shop.root / link).is_symlink()
    assert shop.read(real).count("stillroom:begin") == 1 and "@AGENTS.md" not in shop.read(real)


@needs_links
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("AGENTS.md", "../outside/notes.md"),
        ("AGENTS.md", "../outside/absent.md"),
        ("CLAUDE.md", "../outside/notes.md"),
        (".cursor", "../outside"),
        (".stillroom", "../outside"),
        ("docs", ".git"),
        ("AGENTS.md", "shop/web/views.py"),
        ("AGENTS.md", "AGENTS.md"),
    ],
)
def test_nothing_is_written_through_a_link_that_leads_elsewhere(shop, tmp_path, link, target):
    (outside := tmp_path / "outside").mkdir()
    (outside / "notes.md").write_text("Private.\n")
    (shop.root / link).symlink_to(target)
    before = shop.tree()
    assert (shop.cli("export", "--to", "all").code, shop.tree()) == (2, before)
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"notes.md": "Private.\n"}


def test_an_edit_to_an_exported_rule_holds_for_the_guard_and_outlives_approval(shop):
    log = replace(shop.recipes[1], check=RegexCheck(r"getLogger\("))
    shop.learn(log)
    shop.cli("export")
    shop.learn(replace(log, why="Mined again."))
    assert shop.project.recipe("log").why == "Mined again.", "a file that nobody edited gives way to the bootstrap"

    name = ".stillroom/recipes/log.toml"
    edited = shop.read(name).replace("Call `log.get()`, not", "Always `log.get()`, never")
    shop.write({name: edited.replace("[scope]", '[scope]\nexclude = ["shop/web"]'), "shop/web/a.py": "getLogger()\n"})
    assert shop.project.guard().findings == []
    shop.cli("recipes", "approve", "log")
    assert "Always `log.get()`" in shop.read(name) and 'exclude = ["shop/web"]' in shop.read(name)
