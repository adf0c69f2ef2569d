import json
import random

import msgspec

from stillroom.graph.panorama import Panorama, mermaid, profile
from stillroom.graph.panorama.layers import layers

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["sqlalchemy>=2"]\n'
    'scripts = {shop = "shop.cli.run:main"}\n',
    "shop/__init__.py": "",
    "shop/cli/run.py": "from shop.orders.place import place\nfrom shop.utils.text import tidy\n"
    "def main():\n    place()\n    tidy()\n",
    "shop/orders/place.py": "from shop.db.rows import save\nfrom shop.utils.text import tidy\nLIMIT = 1\n"
    "def place():\n    save(tidy())\n",
    "shop/db/rows.py": "import sqlalchemy\nfrom shop.orders.place import LIMIT\ndef save(row): ...\n",
    "shop/utils/text.py": "def tidy():\n    from shop.cli import run\n" + "\n" * 3,
    "tests/test_db.py": "from shop.db.rows import save\ndef test_a(): save(1)\ndef test_b(): save(2)\n",
}


def test_roles_layers_cycles_and_hot_spots(make_repo):
    repo = make_repo(FILES)
    for number in range(3):
        repo.commit({"shop/db/rows.py": FILES["shop/db/rows.py"] + f"# {number}\n"})
    panorama = repo.project.panorama()
    assert {module.name: (module.role, module.layer) for module in panorama.modules if module.lines} == {
        "shop/cli": ("app", 2),
        "shop/orders": ("feature", 1),
        "shop/db": ("storage", 0),
        "shop/utils": ("utility", 0),
        "tests": ("test", None),
    }
    assert panorama.cycles == [["shop/db", "shop/orders"]]  # An import inside a function closes none.
    assert [(found.name, found.count) for found in panorama.most_called] == [("tidy", 2)]
    assert [(found.name, found.count) for found in panorama.churn] == [("shop/db/rows.py", 4)]
    assert [point.location for point in panorama.entry_points] == [
        *("shop.cli.run:main", "shop/cli/run.py:3", "shop/__init__.py")
    ]
    assert "architecture" in [gap.dimension for gap in panorama.gaps]
    assert "`shop/db/rows.py:2` → `shop/orders`" in profile(panorama)
    assert (mermaid(panorama).count("-->"), mermaid(panorama).count("-.->")) == (3, 1)
    assert msgspec.convert(json.loads(repo.cli("panorama", "--json").out), Panorama) == panorama


def test_a_commit_counts_although_the_graph_stays(make_repo):
    repo = make_repo(FILES)
    repo.commit({"shop/db/rows.py": "A = 1\n"})
    repo.write(edit := {"shop/db/rows.py": "A = 2\n"})
    before = repo.project.panorama()
    assert repo.project.panorama() == before
    repo.commit(edit)
    assert [found.churn[0].count for found in (before, repo.project.panorama())] == [2, 3]


def test_a_program_starts_on_top_of_its_cycle(make_repo):
    files = {
        "Cargo.toml": '[package]\nname = "find"\n',
        "src/main.rs": "mod exec;\npub fn a() {}\npub fn b() {}\nfn main() { exec::run(); }\n",
        "src/exec/mod.rs": "use crate::{a, b};\nmod command;\npub fn run() { a(); b(); a(); }\n",
        "src/exec/command.rs": "pub struct Command;\n",
    }
    modules = {module.name: module for module in make_repo(files).project.panorama().modules}
    assert (modules["src"].layer, modules["src/exec"].layer) == (1, 0)
    assert modules["src/exec"].role != "app"


def test_a_plain_folder_of_only_tests_is_still_described(make_repo):
    result = make_repo({"tests/test_a.py": "def test_a(): ...\n"}, git=False).cli("panorama")
    assert (result.code, result.err) == (0, "")
    assert "| 0 | `tests` | test | 1 | 1 | 0 | 0 |" in result.out


def test_names_stay_text(make_repo):
    panorama = make_repo({"a/x.py": "x = 1\n"}).project.panorama()
    panorama.modules[0].name = '`<b>|"]\n# x'
    assert '| `?<b>\\|"]?# x` |' in profile(panorama)
    assert '["#96;#60;b#62;#124;#34;#93;#10;#35; x<br/>' in mermaid(panorama)


def test_every_edge_points_down_unless_it_is_set_aside():
    chance, names = random.Random(1), list("abcdefgh")
    for _ in range(100):
        weights = {tuple(chance.sample(names, 2)): chance.randint(1, 9) for _ in range(chance.randrange(20))}
        layer, upward = layers(names, weights)
        assert all(layer[source] > layer[target] for source, target in weights.keys() - upward)
        assert 2 * sum(weights[edge] for edge in upward) <= sum(weights.values())


def test_overloads_are_one_hot_spot(make_repo):
    calls = "".join(f"  void f{n}() {{ Log.say({argument}); }}\n" for n, argument in enumerate(["", "", "1", "2"]))
    log = "class Log {\n  static void say() {}\n  static void say(int n) {}\n}\n"
    panorama = make_repo({"Log.java": log, "App.java": f"class App {{\n{calls}}}\n"}).project.panorama()
    assert [(found.name, found.count) for found in panorama.most_called] == [("Log.say", 4)]
