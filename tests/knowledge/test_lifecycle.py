import json
import sys

import pytest
from msgspec.structs import replace

from stillroom.knowledge.agreed import read_agreed, write_agreed
from stillroom.knowledge.audit import audit
from stillroom.knowledge.guarding import present_sources

ID = "wrapper-log-1a2b3c"
FILE = f".stillroom/recipes/{ID}.toml"


def judged(repo, *words):
    outcome = repo.cli("guard", "--json", *words)
    return outcome.code, [(finding["source"], finding["file"]) for finding in json.loads(outcome.out)]


def states(repo, *words):
    return {recipe["id"]: recipe["state"] for recipe in json.loads(repo.cli("recipes", "list", "--json", *words).out)}


def test_a_mined_rule_advises_until_strict(shop):
    shop.learn()
    repo = shop.repo.write({"shop/new.py": shop.RAW, "shop/old.py": "import os\n" + shop.RAW})
    assert judged(repo) == (0, [("mined", "shop/new.py")])
    assert judged(repo, "--strict")[0] == 1
    assert "(5 places do, 1 doesn't). Get a logger with `log.get(__name__)`. See shop/m0.py:3." in repo.cli("guard").out


def test_a_doubt_is_counted_and_never_fails(shop):
    shop.learn()
    shop.repo.cli("recipes", "approve", ID)
    outcome = shop.repo.write({"shop/new.py": "def f(unknown):\n    unknown.getLogger()\n"}).cli("guard", "--strict")
    assert outcome.code == 0 and "1 uncertain" in outcome.out


def test_approval_records_exceptions_and_a_fresh_clone_agrees(shop, make_repo):
    shop.learn()
    assert shop.repo.cli("recipes", "approve", "1a2b3c").code == 0
    assert judged(shop.repo.commit()) == (0, [])
    assert judged(shop.repo, "--all") == (0, [("recipe", "shop/old.py")])
    shop.repo.git("mv", "shop/old.py", "shop/renamed.py")
    assert judged(shop.repo) == (0, [])
    shop.repo.commit().commit({"shop/m4.py": shop.WRAPPED + "import logging\nlogging.getLogger('x')\n"})
    clone = make_repo({}, "clone", git=False)
    clone.git("clone", "-q", str(shop.repo.root), ".")
    assert judged(shop.repo) == judged(clone) == (1, [("recipe", "shop/m4.py")])


def test_a_recipe_survives_its_file_unchanged(shop):
    shop.learn()
    (approved,) = shop.repo.project.approve([ID])
    assert approved.allowed == {"shop/old.py": ["logger = logging.getLogger(__name__)"]}
    awkward = replace(approved, id="awkward", why='"""\\ é\n\x1b', example=replace(approved.example, code='\n"""\\\n"'))
    write_agreed(shop.workspace, awkward)
    assert read_agreed(shop.workspace) == {ID: approved, "awkward": awkward}


def test_a_decision_keeps_peoples_edits_and_comments(shop):
    shop.learn()
    shop.repo.cli("recipes", "approve", ID)
    path = shop.repo.root / FILE
    path.write_text("# Agreed in March.\n" + path.read_text().replace("Call `log", "Please call `log"))
    shop.learn()
    shop.repo.cli("recipes", "deprecate", ID, "--reason", "we moved on")
    assert path.read_text().startswith("# Agreed in March.\n")
    shown = shop.repo.cli("recipes", "show", ID).out
    assert "Please call" in shown and "deprecated (we moved on)" in shown
    assert judged(shop.repo.write({"shop/new.py": shop.RAW})) == (0, [])


def test_a_rejected_recipe_never_comes_back(shop):
    shop.learn()
    shop.repo.cli("recipes", "reject", ID, "--reason", "an accident")
    assert judged(shop.repo.write({"shop/new.py": shop.RAW})) == (0, [])
    assert shop.learn().recipes == []
    assert (states(shop.repo), states(shop.repo, "--state", "rejected")) == ({}, {ID: "rejected"})
    assert "an accident" in shop.verify(title="Use `log.get`").rejected[0].reason
    assert shop.repo.cli("recipes", "approve", ID).code == 2


def test_a_models_recipe_is_guarded_only_once_approved(shop):
    (recipe,) = shop.learn([], shop.verify().accepted).recipes
    assert "unreviewed" in shop.repo.cli("recipes", "list").out
    assert judged(shop.repo.commit({"shop/m0.py": shop.WRAPPED + "\n"}).write({"shop/new.py": shop.RAW})) == (0, [])
    shop.repo.cli("recipes", "approve", recipe.id)
    assert judged(shop.repo.write({"shop/newer.py": shop.RAW})) == (1, [("recipe", "shop/newer.py")])


def test_one_rule_in_two_dimensions_is_kept_once_as_the_miners(shop):
    consolidated = shop.learn(written=shop.verify(dimension="coding-standards", rank=1.0).accepted)
    assert [recipe.id for recipe in consolidated.recipes] == [ID]
    assert consolidated.dropped[0].reason == f"repeats {ID}"


@pytest.mark.parametrize(
    ("text", "reason"), [("", "evidence is gone"), ("import logging\nlogging.getLogger()\n", "3 of 6 places")]
)
def test_decay_is_marked_and_approval_renews(shop, text, reason):
    shop.learn()
    shop.repo.cli("recipes", "approve", ID)
    shop.repo.commit({"shop/m0.py": text, "shop/m1.py": text})
    shop.learn([])
    recipe = shop.repo.project.recipe(ID)
    assert recipe.state == "decaying" and reason in recipe.reason
    shop.repo.cli("recipes", "approve", ID)
    assert states(shop.repo) == {ID: "active"}
    shop.learn([])
    assert states(shop.repo) == {ID: "active"}


def test_a_decaying_rule_that_was_only_exported_is_not_said_to_fail(shop):
    shop.learn()
    shop.repo.cli("export")
    shop.repo.commit({"shop/m0.py": "", "shop/m1.py": ""})
    shop.learn([])
    assert shop.repo.cli("recipes", "list").out.splitlines()[1].split()[1] == "decaying"
    assert "fails" not in shop.repo.cli("recipes", "list").out


def test_deleting_the_file_takes_a_decision_back(shop):
    shop.learn()
    shop.repo.cli("recipes", "approve", ID)
    shop.learn()
    (shop.repo.root / FILE).unlink()
    assert states(shop.repo) == {ID: "staging"}


def test_a_recipe_written_from_nothing_in_any_editor(shop):
    text = 'title = "No `print`"\r\n\r\n[check]\r\ntype = "regex"\r\nforbid = \'\\bprint\\(\'\r\n'
    repo = shop.repo.commit({".stillroom/recipes/no-print.TOML": text.encode("utf-8-sig"), "a.py": "print(1)\n"})
    assert judged(repo) == (1, [("recipe", "a.py")])
    repo.cli("recipes", "approve", "no-print")
    assert judged(repo) == (0, [])


@pytest.mark.parametrize(
    ("rest", "line", "mend"),
    [
        ('wy = "x"', 2, "did you mean `why`"),
        ('state = "approved"', 2, "use one of pending"),
        ('id = "other"', 2, "rename the file"),
        ('[scope]\nlanguages = ["Pyton"]', 3, "use one of python"),
        ('[scope]\npaths = ["**/*.{ts,tsx}"]', 3, "as two paths"),
        ("[scope]\nexclude = ['shop\\old.py']", 3, "write `/` between folders"),
        ('[check]\ntype = "regex"\nforbid = "("', 4, "not valid RE2"),
        ('[check]\ntype = "regex"\nforbid = "a*"', 4, "matches empty text"),
        ('[check]\ntype = "pattern"\nforbid = "f($A)"', 4, "add `languages"),
        ('scope.languages = ["python"]\n[check]\ntype = "pattern"\nforbid = "f($A"', 5, "unbalanced"),
        ('scope.languages = ["python"]\n[check]\ntype = "pattern"\nforbid.kind = "nope"', 5, "not a valid ast-grep"),
        ('[check]\ntype = "facts"\nforbid = { nme = "f" }', 2, "did you mean `name`"),
        ('[check]\nforbid = "f"', 2, "one of facts, pattern"),
        ('[check]\ntype = "regexp"\nforbid = "f"', 3, "one of facts, pattern"),
    ],
)
def test_a_mistake_names_its_file_line_and_mend(shop, rest, line, mend):
    outcome = shop.repo.write({".stillroom/recipes/mine.toml": f'title = "Mine"\n{rest}\n'}).cli("guard")
    assert outcome.code == 2 and outcome.err.count("\n") == 1
    assert f".stillroom/recipes/mine.toml:{line}:" in outcome.err and mend in outcome.err


def test_the_audit_reports_old_findings_and_outlives_a_broken_file(shop):
    shop.repo.commit({".stillroom/recipes/mine.toml": "title =", "shop/run.py": "eval(text)\n"})
    audited = audit(present_sources(shop.workspace))
    assert [finding.rule for finding in audited.findings] == ["python-exec"]
    assert "mine.toml" in audited.problems[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_linked_folder_is_not_written_through(shop, tmp_path):
    shop.learn()
    (tmp_path / "elsewhere").mkdir()
    (shop.repo.root / ".stillroom").symlink_to(tmp_path / "elsewhere")
    assert shop.repo.cli("recipes", "approve", ID).code == 2
    assert not list((tmp_path / "elsewhere").iterdir())


def test_an_unknown_id_changes_nothing(shop):
    shop.learn()
    outcome = shop.repo.cli("recipes", "approve", ID, "wraper-log-1a2b3d")
    assert outcome.code == 2 and f"did you mean {ID}" in outcome.err
    assert not (shop.repo.root / ".stillroom").exists()


def test_a_damaged_fact_cache_changes_no_verdict(shop):
    shop.learn()
    (shop.workspace.folder / "facts.sqlite").write_bytes(b"damaged" * 100)
    assert judged(shop.repo.write({"shop/new.py": shop.RAW})) == (0, [("mined", "shop/new.py")])


@pytest.mark.parametrize("approved", [False, True])
def test_a_rule_reported_once_a_file_counts_and_records_every_place(shop, approved):
    first, second, third = (f"{name} = logging.getLogger()\n" for name in "abc")
    repo = shop.repo.commit({"shop/old.py": f"import logging\n{first}{second}"})
    shop.learn([replace(shop.RECIPE, check=replace(shop.RECIPE.check, once=True))])
    if approved:
        assert repo.project.approve([ID])[0].exceptions == 2

    def lines(*statements):
        repo.write({"shop/old.py": "import logging\n" + "".join(statements)})
        return [finding.line for finding in repo.project.guard().findings]

    assert lines(second) == [], "mending the first place does not make the second new"
    assert lines(third, third, first) == [2]
    assert lines(first, second, third, third) == [4] * approved


def test_the_list_gives_short_ids_that_work_and_show_gives_the_exceptions(shop):
    twin = replace(shop.RECIPE, id="command-test-1a2b3c", title="Run `make test`", check=None, do="", exceptions=0)
    shop.learn([shop.RECIPE])
    assert shop.repo.cli("recipes", "list").out.splitlines()[1].split()[:5] == ["1a2b3c", "staging", "warns", "5", "1"]
    assert shop.repo.cli("recipes", "show", "1a2b3c").out.endswith("Exceptions today\n  shop/old.py:3\n")
    shop.learn([shop.RECIPE, replace(twin, conforming=1)])
    rows = [line.split()[:3] for line in shop.repo.cli("recipes", "list").out.splitlines()[1:]]
    assert rows == [[ID, "staging", "warns"], [twin.id, "staging", "Run"]]


def test_repeating_a_decision_keeps_its_reason(shop):
    shop.learn()
    shop.repo.project.reject([ID], "an accident")
    assert shop.repo.project.reject([ID])[0].reason == "an accident"


def test_status_counts_the_recipes_and_names_a_broken_one(shop):
    shop.learn()
    shown = shop.repo.write({".stillroom/recipes/mine.toml": "title = \n"}).cli("status").out
    assert "1 staging" in shown and "! a recipe cannot be read: .stillroom/recipes/mine.toml" in shown


def test_approval_never_writes_a_file_that_is_too_large_to_read(shop):
    recipe = 'title = "No calls"\ncheck = { type = "regex", forbid = "call" }\n'
    repo = shop.repo.write({FILE: recipe, "a.py": f"call({'a, ' * 60})\n" * 6_000})
    outcome = repo.cli("recipes", "approve", ID)
    assert (outcome.code, (repo.root / FILE).read_text()) == (2, recipe)
    assert "6,000 exceptions" in outcome.err
