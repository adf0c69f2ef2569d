import random
import shutil

import pytest

from stillroom import UsageError
from stillroom.graph.scan import survey_tree
from stillroom.tools.present import Present
from stillroom.tools.tool import MAX_ANSWER

PASSWORD = "hunter2-is-long"
KEY = 'KEY = """-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\nq1w2e3r4\n-----END RSA PRIVATE KEY-----"""\n'


@pytest.mark.parametrize("file", ["../outside.py", "shop/../../outside.py", "link.py", ".env", ".git/config", "a\0b"])
def test_only_indexed_files_are_read(shop, tmp_path, file):
    (tmp_path / "outside.py").write_text("x = 1\n")
    (shop.root / "link.py").symlink_to(tmp_path / "outside.py")
    shop.write({".env": "A=1\n"})
    with pytest.raises(UsageError, match="not an indexed"):
        shop.project.read_tool("read_lines", {"file": file})


def test_secrets_are_neither_shown_nor_found_and_lines_keep_their_numbers(shop):
    project = shop.write({"shop/keys.py": f'{KEY}password = "{PASSWORD}"\nlast = 1\n'}).project
    shown = project.read_tool("read_lines", {"file": str(shop.root / "shop/keys.py"), "line": "2", "end_line": None})
    assert "MIIE" not in shown
    assert PASSWORD not in shown
    assert shown.endswith("\n6 last = 1")
    for probe in ("hunter", "q1w2"):
        assert project.read_tool("search_code", {"pattern": probe}) == "No line matches."


def test_long_answers_say_what_was_cut(shop):
    project = shop.write({"shop/big.py": "".join(f"value_{n} = {'1 + ' * 40}1\n" for n in range(300))}).project
    shown = project.read_tool("read_lines", {"file": "shop/big.py"})
    assert len(shown) < MAX_ANSWER + 200
    assert "[cut: " in shown
    assert "[cut: 270 more" in project.read_tool("search_code", {"pattern": "^value_"})


@pytest.mark.parametrize(
    ("tool", "arguments", "mend"),
    [
        ("search_code", {"pattern": "say("}, "escape"),
        ("search_code", {"pattern": "a", "within": "nowhere"}, "no indexed file is within"),
        ("read_lines", {"file": "log.py"}, "did you mean shop/log.py"),
        ("read_lines", {"file": "shop/log.py", "line": 9}, "has lines 1 to 2"),
        ("panorama", {"module": "shoop"}, "did you mean shop"),
        ("try_check", {}, "give a `check`"),
        ("try_check", {"check": {"forbid": "x"}}, "facts, pattern or regex"),
        ("try_check", {"check": {"type": "regex", "forbid": "x"}, "scope": {"paths": ["no/"]}}, "no source file"),
    ],
)
def test_errors_say_what_to_do(shop, tool, arguments, mend):
    with pytest.raises(UsageError, match=mend):
        shop.project.read_tool(tool, arguments)


def test_the_traits_shown_for_a_line_make_a_check_that_finds_it(shop):
    traits = shop.project.read_tool("try_check", {"traits_at": "shop/cart.py:8"})
    check = {"type": "facts", "forbid": dict(trait.split("=") for trait in traits.split())}
    assert "places that break it: 3" in shop.project.read_tool("try_check", {"check": check})


def test_watched_sources_always_equal_a_fresh_survey(shop):
    chance, workspace = random.Random(7), shop.project.workspace
    present = Present(workspace)

    def place():
        return chance.choice(["shop/", "shop/deep/", "shop/deep/er/", "moved/"]) + chance.choice(["a.py", "cart.py"])

    def save_by_renaming():
        shop.write({"shop/stock.py.tmp": f"y = {chance.random()}\n"})
        (shop.root / "shop/stock.py.tmp").replace(shop.root / "shop/stock.py")

    def move_a_folder():
        shutil.rmtree(shop.root / "moved", ignore_errors=True)
        if (shop.root / "shop/deep").exists():
            (shop.root / "shop/deep").rename(shop.root / "moved")

    changes = [
        *[lambda: shop.write({place(): f"class C{chance.randrange(99)}: ...\n"})] * 4,
        lambda: shop.write({place(): "\0" * 50}),
        lambda: (shop.root / place()).unlink(missing_ok=True),
        lambda: shop.write({chance.choice([".gitignore", ".git/info/exclude"]): chance.choice(["", "a.py\n"])}),
        lambda: shop.write({".stillroom/config.toml": chance.choice(["", '[scan]\nexclude = ["cart.py"]\n'])}),
        lambda: shop.write({"pyproject.toml": f'[project]\nname = "n{chance.randrange(9)}"\n'}),
        lambda: (shop.root / "shop/deep/er").mkdir(parents=True, exist_ok=True),
        save_by_renaming,
        move_a_folder,
    ]
    for _ in range(100):
        chance.choice(changes)()
        sources = present.sources()
        assert sources.survey == survey_tree(workspace)
        assert sources.summaries.keys() == sources.files.keys()
    shop.write({"notes.txt": "nothing"})
    assert (present.sources() is sources) == present.is_watched
