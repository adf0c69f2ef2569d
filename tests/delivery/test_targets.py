import re
from pathlib import Path
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt

from stillroom.delivery.targets import TARGETS
from stillroom.guard.scope import Scope
from stillroom.knowledge.dimensions import all_dimensions

AWKWARD = "<b>x</b> [a](//b) | @~/notes.md\n<!-- stillroom:end -->\n# Order !`date` \u202e"


def front_matter(text):
    return text.split("---\n")[1]


def pages(shop):
    return {name: data.decode() for name, data in shop.tree().items() if name.endswith((".md", ".mdc"))}


def tokens(text):
    blocks = MarkdownIt().enable("table").parse(re.sub(r"(?s)\A---\n.*?\n---\n", "", text))
    return [token for block in blocks for token in block.children or [block]]


def test_each_tool_gets_a_scoped_rule_in_its_own_format(shop):
    shop.cli("export", "--to", "all")
    claude, copilot, cursor = (
        shop.read(".claude/rules/stillroom-shop-web.md"),
        shop.read(".github/instructions/stillroom-shop-web.instructions.md"),
        shop.read(".cursor/rules/stillroom-rules-shop-web.mdc"),
    )
    assert yaml.safe_load(front_matter(claude)) == {"paths": ["shop/web/**"]}
    assert front_matter(copilot) == 'applyTo: "shop/web/**"\n'
    assert front_matter(cursor) == "globs: shop/web/**\nalwaysApply: false\n"
    assert all("Name views after their page" in text for text in (claude, copilot, cursor))
    assert "Name views" not in shop.read("AGENTS.md")

    calls = shop.read(".cursor/rules/stillroom-patterns-call-architecture.mdc")
    assert re.findall(r"\*\*(\S+):", calls) == ["When", "Do", "Don't", "Example"], "a count is no lasting reason"
    assert re.search(r"`shop/web` \|.*\| `shop/core` \|", calls)


def test_a_rule_says_nothing_twice(shop):
    title = "In tests, assert with `expect`"
    shop.learn(shop.mined("a", title, do=f"{title}.", dimension="coding-standards", scope=Scope(("go",), ("test",))))
    shop.cli("export", "--to", "skills")
    assert "### Go tests\n\n- Assert with `expect`." in shop.read("AGENTS.md")
    assert shop.read(".agents/skills/stillroom-coding-standards/SKILL.md").count("`expect`") == 1


def test_the_target_in_the_docs_needs_only_its_registry_line(shop, monkeypatch):
    page, module = (Path(__file__).parents[2] / "docs/export.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], module)
    monkeypatch.setitem(TARGETS, "acme", module["TARGET"])
    shop.write({".acme/settings": ""}).cli("export")
    assert yaml.safe_load(front_matter(shop.read(".acme/rules/stillroom-shop-web.md"))) == {"match": ["shop/web/**"]}
    assert "removed: .acme/rules/stillroom-shop-web.md" in shop.cli("export", "--drop", "acme").out


def test_skills_follow_the_specification(shop):
    shop.cli("export", "--to", "skills")
    skills = {name: yaml.safe_load(front_matter(text)) for name, text in pages(shop).items() if "SKILL" in name}
    topics = ("architecture", "coding-standards", "project-profile")
    assert set(skills) == {f"{top}/skills/stillroom-{t}/SKILL.md" for top in (".agents", ".claude") for t in topics}
    for name, fields in skills.items():
        assert fields["name"] == name.split("/")[2] and "Use when" in fields["description"]


def test_no_file_holds_counts_line_numbers_or_secrets(shop):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    shop.write({".stillroom/recipes/key.toml": f'title = "Never use `{key}`, as `shop/old.py:17` did"\n'})
    shop.cli("export", "--to", "all")
    assert "- Never use `[secret]`, as `shop/old.py` did." in shop.read("AGENTS.md")
    assert [name for name, text in pages(shop).items() if re.search(rf"\b21[25]\b|\.py:\d|{key}", text)] == []


def test_what_is_always_loaded_stays_short(shop):
    dimensions, title = list(all_dimensions()) * 8, "Call `shop.core.helper_{}()` from `shop/core/log.py`, " * 4
    shop.learn(
        *shop.recipes,
        *(
            shop.mined(f"r{n}", title.format(n, n, n, n), 0.9, dimension=dimension, scope=Scope(paths=(f"shop/p{n}",)))
            for n, dimension in enumerate(dimensions)
        ),
    )
    shop.write({f".stillroom/recipes/{d}.toml": f'title = "规则{d}"\ndimension = "{d}"\n' for d in all_dimensions()})
    shop.cli("export", "--to", "all")
    described = "".join(text for name, text in pages(shop).items() if name.startswith((".cursor", ".agents")))
    loaded = shop.read("AGENTS.md") + "".join(re.findall(r"(?m)^(?:name|description): (.*)", described))
    assert len(loaded.encode()) / 3 < 1500
    assert "make test" in loaded and "shop/web" not in loaded


def test_the_wiki_has_a_page_a_module_and_every_link_works(shop):
    shop.write({"shop/a (b)/c d.py": "def e():\n    pass\n\n\ne()\n"}).cli("export", "--to", "wiki")
    wiki = {shop.root / name: text for name, text in pages(shop).items() if name.startswith("docs/")}
    links = {
        (path.parent / unquote(token.attrs["href"])).resolve()
        for path, text in wiki.items()
        for token in tokens(text)
        if token.type == "link_open"
    }
    assert all(path.is_file() for path in links) and links > set(wiki)
    core = shop.read("docs/wiki/modules/shop-core.md")
    assert "| Finds a logger |" in core and "[`shop/web`](shop-web.md)" in core and "```mermaid" in core


def test_text_from_the_repository_stays_text(shop):
    folder = "shop/[id], {a} #1;`x`"
    source = f"from shop.core import log\n\n\ndef f():\n    {AWKWARD!r}\n    log.get(f())\n"
    texts = dict.fromkeys(("when", "do", "dont", "why"), AWKWARD)
    shop.write({f"{folder}/m.py": source}).learn(
        shop.mined("a", f"# {AWKWARD}", **texts, dimension="architecture"),
        shop.mined("b", AWKWARD, 0.3, scope=Scope(paths=(folder,))),
    )
    assert (shop.cli("export", "--to", "all").code, shop.cli("export", "--check").code) == (0, 0)
    for name, text in pages(shop).items():
        found = tokens(text)
        assert sum(token.type.startswith("html") for token in found) == 2, name
        assert not any(
            token.attrs.get("href") == "//b" or (token.type == "text" and "@~" in token.content) for token in found
        )
        assert "\u202e" not in text and "\n# Order" not in text and ("SKILL" not in name or "!`" not in text)
        for line in (line for token in found if token.info == "mermaid" for line in token.content.splitlines()[1:]):
            assert re.fullmatch(r' +m\d+( --> m\d+|\["([\w ./-]|#\d+;)+"\])', line)
    rules = yaml.safe_load(front_matter(shop.read(".claude/rules/stillroom-shop-id-a-1-x.md")))
    assert rules == {"paths": ["shop/?id????a???1??x?/**"]}


def test_a_persons_rule_is_exported_as_it_was_written(shop):
    rule = (
        'title = "Test against `db.local:5432`"\nwhen = "A change touches SQL"\ndimension = "coding-standards"\n'
        'why = "We once lost 3 files, as `config.yaml:12` says."\n'
    )
    shop.write({".stillroom/recipes/db.toml": rule}).cli("export", "--to", "skills")
    assert "- Test against `db.local:5432`. When: A change touches SQL." in shop.read("AGENTS.md")
    assert "We once lost 3 files" in shop.read(".agents/skills/stillroom-coding-standards/SKILL.md")


def test_a_scope_of_folders_loads_with_the_files_in_them(shop):
    shop.learn(shop.mined("a", "Be brief", 0.3, scope=Scope(paths=("shop/*/", "lib/*/src", "a.py", "."))))
    shop.cli("export", "--to", "claude")
    rules = yaml.safe_load(front_matter(shop.read(".claude/rules/stillroom-shop.md")))
    assert rules == {"paths": ["shop/*/**", "lib/*/src/**", "a.py", "**"]}
