import pytest
from msgspec.structs import replace

from stillroom.guard.checks import PatternCheck, RegexCheck
from stillroom.guard.scope import Scope
from stillroom.knowledge.evidence import missing_evidence
from stillroom.knowledge.guarding import present_sources
from stillroom.knowledge.recipe import Evidence, Example
from stillroom.knowledge.verification import verify


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"check": PatternCheck("logging.getLogger($$$)", prefer="log.get($$$)")},
        {"check": RegexCheck(r"logging\.getLogger\(", prefer=r"\blog\.get\(")},
    ],
)
def test_counts_state_and_example_come_from_the_code_and_not_from_the_author(shop, changes):
    shop.repo.write({"shop/prose.py": '# logging.getLogger(a)\ntext = "logging.getLogger(a)"\n'})
    claims = {"conforming": 900, "exceptions": 0, "state": "active", "example": Example("shop/old.py", 3, "made()")}
    (recipe,) = shop.verify(**claims, **changes).accepted
    assert (recipe.conforming, recipe.exceptions, recipe.state) == (5, 1, "pending")
    assert recipe.example == Example("shop/m0.py", 3, "logger = log.get(__name__)")


def test_naming_the_miner_as_author_skips_no_review(shop):
    assert shop.verify(author="miner").accepted[0].state == "pending"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"evidence": ()}, "cites no evidence"),
        ({"evidence": (Evidence("shop/m0.py", 4),)}, "shop/m0.py:4 does not exist"),
        ({"evidence": (Evidence("../outside.py", 1),)}, "does not exist"),
        ({"evidence": (Evidence(".git/config", 1),)}, "does not exist"),
        ({"evidence": (Evidence("shop/m0.py", 1),)}, "does not show it"),
        ({"evidence": (Evidence("shop/old.py", 3),)}, "breaks the recipe's own check"),
        ({"check": RegexCheck(r"log\.get\(", prefer="getLogger")}, "5 of 6 places, such as shop/m0.py:3"),
        ({"scope": Scope(paths=("nowhere",))}, "finds no place"),
        ({"title": "Write clear log messages", "do": "Log errors, e.g. on failure.", "check": None}, "any project"),
        ({"check": RegexCheck("(?<=a)b")}, "not valid RE2"),
        ({"dimension": "logging"}, "did you mean `observability-logging`"),
    ],
)
def test_a_candidate_is_rejected_with_its_reason(shop, tmp_path, changes, reason):
    (tmp_path / "outside.py").write_text("log.get(a)\n")
    verdicts = shop.verify(**changes)
    assert not verdicts.accepted
    assert reason in verdicts.rejected[0].reason


def test_a_rewording_is_a_duplicate_and_another_subject_is_not(shop):
    first = replace(shop.RECIPE, author="claude", check=None)
    reworded = replace(first, id="b", title="Always call `log.get()` and not `logging.getLogger()`")
    other = replace(first, id="c", title="Call `log.get()`, not `structlog.get_logger()`")
    verdicts = verify(present_sources(shop.workspace), [first, reworded, other])
    assert [recipe.id for recipe in verdicts.accepted] == [first.id, "c"]
    assert verdicts.rejected[0].reason == f"it repeats {first.id}"


def test_a_go_call_can_be_written_as_a_pattern(make_repo):
    recipe = 'title = "No printing"\nscope.languages = ["go"]\ncheck = { type = "pattern", forbid = "fmt.Println($A)" }'
    repo = make_repo({".stillroom/recipes/quiet.toml": recipe, "a.go": "package a\nfunc f() { fmt.Println(1) }\n"})
    assert "a.go:2: error [quiet]" in repo.cli("guard").out


def test_evidence_outlives_edits_elsewhere_but_not_its_removal(shop):
    recipes = shop.learn().recipes
    shop.repo.write({"shop/m0.py": "import os\r\n" + shop.WRAPPED.replace(" = ", "=")})
    assert missing_evidence(shop.workspace, recipes) == {}
    shop.repo.write({"shop/m0.py": shop.RAW})
    assert [cited.file for cited in missing_evidence(shop.workspace, recipes)[shop.RECIPE.id]] == ["shop/m0.py"]
