import json
import subprocess
import sys

import pytest

from stillroom import UsageError
from stillroom.knowledge.agreed import write_agreed
from stillroom.knowledge.recipe import Recipe, Scope
from stillroom.resonance import spool
from stillroom.resonance.engine import Resonance
from stillroom.resonance.model import ORIGINAL, Settings
from stillroom.store.usage import UsageEvent

TOOLS = [
    {"id": "forecast", "text": "Get the weather forecast for a place"},
    {"id": "locate", "text": "Find the device's position"},
    {"id": "send_mail", "text": "Send an email"},
    {"id": "contacts", "text": "Look up a person's address"},
]
HISTORY = [
    {"at": "2025-01-01T09:00:00Z", "task": "Will I need an umbrella?", "used": ["forecast", "locate"]},
    {"at": "2025-01-02T09:00:00Z", "task": "Write to Ada", "used": ["send_mail", "contacts"]},
]
SHOP = {
    "billing/invoice.py": "from billing.tax import rate\n\ndef total(order):\n    return order * rate()\n",
    "billing/tax.py": "def rate():\n    return 1.2\n",
    "auth/session.py": "def refresh_token(user):\n    '''Renew an expired cookie.'''\n",
    "docs/guide.md": "Deploy with the blue-green switch.\n",
}


def ids(found, plane=None):
    return [item.id for item in found if plane in (None, item.plane)]


@pytest.fixture
def shop(make_repo):
    return make_repo(SHOP | {f"misc/part{number}.py": f"VALUE = {number}\n" for number in range(20)})


def test_past_tasks_find_what_descriptions_cannot():
    found = Resonance.build(TOOLS, HISTORY).recall("umbrella tomorrow")
    assert {item.id: item.why.partition(";")[0] for item in found} == dict.fromkeys(
        ("forecast", "locate"), 'used for "Will I need an umbrella?"'
    )


@pytest.mark.parametrize("settings", [None, ORIGINAL], ids=["defaults", "original"])
def test_what_is_used_together_comes_up_together(settings):
    assert set(Resonance.build(TOOLS, HISTORY, settings=settings).rank("weather", 2)) == {"forecast", "locate"}


def test_without_history_recall_falls_back_to_text():
    [found] = Resonance.build(TOOLS).recall("check the Weather")
    assert (found.id, found.plane, found.why) == ("forecast", "skill", "matches Weather")


@pytest.mark.parametrize("task", ["", " \n", "the of and", "?!", "bake a chocolate cake", "\udcff", "x" * 1_000_000])
@pytest.mark.parametrize("history", [[], HISTORY], ids=["cold", "used"])
def test_an_empty_or_unrelated_task_returns_nothing(task, history):
    assert Resonance.build(TOOLS, history).recall(task) == []


def test_one_familiar_word_is_not_enough_in_a_large_vocabulary():
    filler = [{"id": f"tool{number}", "text": f"word{number}x word{number}y"} for number in range(3000)]
    engine = Resonance.build(TOOLS + filler)
    assert engine.recall("bake a chocolate cake for a person") == []
    assert ids(engine.recall("address of a person")) == ["contacts"]


def test_no_items_give_no_results():
    engine = Resonance.build([])
    assert (engine.recall("anything"), engine.rank("anything")) == ([], [])


def test_the_budget_and_k_limit_the_results():
    engine = Resonance.build(TOOLS, HISTORY)
    assert [len(engine.recall("umbrella", budget=budget)) for budget in (5, 35, 600)] == [0, 1, 2]
    assert len(engine.recall("umbrella", k=1)) == 1


def test_a_rebuild_fits_the_mix_to_its_own_history():
    # Here a task names one thing and always uses another.
    items = [{"id": f"tool{number}", "text": f"topic{chr(97 + number)}"} for number in range(20)]
    history = [{"at": at, "task": items[at % 20]["text"], "used": [items[(at + 1) % 20]["id"]]} for at in range(300)]
    mixes = {
        ranking: Resonance.build(items, history, settings=Settings(ranking=ranking)) for ranking in ("fitted", "mix")
    }
    fitted, default = (engine.matrix.registry.weights[""] for engine in mixes.values())
    assert fitted[0] < default[0]
    assert mixes["fitted"].rank("topicc", 1) == ["tool3"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Resonance.build([{"text": "no id"}]), "bad items.*id"),
        (lambda: Resonance.build(TOOLS, [{"at": "soon", "used": []}]), "bad history.*ISO 8601"),
        (lambda: Resonance.build(TOOLS).recall("x", planes=["files"]), "no plane `files`"),
        (lambda: Resonance.build(TOOLS).rank("x", 0), "at least 1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_file_is_found_by_its_name_its_symbols_and_its_words(shop):
    shop.project.scan()
    firsts = [shop.project.recall(task)[0] for task in ("invoice", "refreshToken fails", "expired cookie", "deploy")]
    assert [(item.id, item.why) for item in firsts] == [
        ("billing/invoice.py", "matches invoice"),
        ("auth/session.py", "defines refreshToken"),
        ("auth/session.py", "mentions expired, cookie"),
        ("docs/guide.md", "mentions deploy"),
    ]


def test_the_graph_brings_the_neighbours_of_an_open_file(shop):
    shop.project.scan()
    found = shop.project.recall("deploy", open_files=["billing/invoice.py"])
    assert {item.id: item.why for item in found}["billing/tax.py"] == "goes with billing/invoice.py"
    assert "billing/invoice.py" not in ids(found)


def test_history_follows_a_renamed_file(shop):
    shop.commit({"billing/tax.py": "def rate():\n    return 1.2\n\n"}, "Handle Swiss cantons")
    shop.git("mv", "billing/tax.py", "billing/levy.py")
    shop.commit(message="Move")
    assert ids(shop.project.recall("cantons")) == ["billing/levy.py"]


def test_rules_come_with_the_files_in_their_scope(shop):
    project = shop.project
    project.scan()
    for name, state, folder in [
        ("cents", "active", "billing"),
        ("old", "rejected", "billing"),
        ("far", "active", "auth"),
    ]:
        recipe = Recipe(id=name, title="Keep money whole", do="Use cents", state=state, scope=Scope(paths=(folder,)))
        write_agreed(project.workspace, recipe)
    [rule] = project.recall("invoice", planes=["soul"])
    assert (rule.id, rule.summary, rule.why) == (
        "cents",
        "Keep money whole. Use cents.",
        "goes with billing/invoice.py",
    )


def test_a_rule_that_the_task_names_goes_before_those_that_only_cover_its_files(shop):
    project = shop.project
    project.scan()
    for title in ("Sort imports", "Name constants", "Annotate results", "Avoid lambdas"):
        recipe = Recipe(id=title[:4].lower(), title=title, state="active", scope=Scope(paths=("billing",)))
        write_agreed(project.workspace, recipe)
    project.note("Never round an amount before the currency, the locale and the discount are known")
    assert (
        "Never round"
        in project.recall("round the billing invoice total, tax rate and discount", planes=["soul"])[0].summary
    )


def test_a_note_is_recalled_until_it_is_forgotten_and_then_leaves_no_trace(shop, home):
    project = shop.project
    project.note("The staging server drops idle zebrafish connections")
    [note] = project.recall("why does staging drop connections", planes=["memory"])
    assert ids(project.recall("invoice"), "memory") == []
    project.forget(note.id)
    assert project.recall("why does staging drop connections") == []
    assert not [
        path for path in home.glob("repositories/**/*.*") if path.is_file() and b"zebrafish" in path.read_bytes()
    ]


def test_spooled_usage_counts_at_once_and_survives_the_rebuild(shop):
    project = shop.project
    assert project.recall("flaky nightly job") == []
    spool.append(
        project.workspace, UsageEvent(1e9, ("file:billing/tax.py", "skill:pytest"), "mend the flaky nightly job")
    )
    assert ids(project.recall("flaky nightly job")) == ["billing/tax.py", "pytest"]
    project.rebuild_matrix()
    assert spool.waiting(project.workspace) == []
    assert ids(project.recall("flaky nightly job")) == ["billing/tax.py", "pytest"]


def test_the_command_prints_reasons_or_json(shop):
    assert shop.cli("recall", "invoice", "-k", "1").out.split() == ["file", "billing/invoice.py", "matches", "invoice"]
    [found] = json.loads(shop.cli("recall", "invoice", "--json", "--plane", "file").out)
    assert found.keys() == {"id", "plane", "score", "summary", "why"}
    assert [(done.code, done.out) for done in (shop.cli("recall", ""), shop.cli("recall", "cake"))] == [(0, "")] * 2
    assert shop.cli("recall").code == 2


def test_a_folder_with_nothing_in_it_says_what_to_do(make_repo):
    done = make_repo({}, git=False).cli("recall", "anything")
    assert done.code == 2
    assert "stillroom bootstrap" in done.err


def test_recall_loads_nothing_heavy(shop):
    shop.project.rebuild_matrix()
    script = "import sys; from stillroom.cli.main import run; run(['recall', 'invoice']); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script], cwd=shop.root, capture_output=True, text=True
    ).stdout.split()
    assert "billing/invoice.py" in printed
    assert not {"scipy", "polars", "sqlalchemy", "dagster", "pydantic", "yaml", "rich"} & set(printed)
