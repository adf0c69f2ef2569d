"""What the fixtures' entities, relations, imports and scopes come to, in the same terms for every language."""

import random

import pytest

from stillroom.graph.tables import SCHEMAS
from stillroom.syntax.facts import Literal
from stillroom.syntax.languages import LANGUAGE_NAMES, language_name
from stillroom.syntax.parsing import parse_text

# An entity's qualified name, with its kind and some of its modifiers.
ENTITIES = {
    "python": {"Item.origin": "property", "Item.free": "method", "Item.maker": "property assigned"},
    "typescript": {"Priced": "protocol export", "make": "function async", "Item.constructor": "constructor"},
    "javascript": {"Item": "class", "Item.price": "method", "app.start": "method", "tax": "function export"},
    "go": {"Priced": "protocol", "Maker.Rate": "method", "Item.Maker": "property"},
    "java": {"Item.Maker": "class public static", "Item.Item": "constructor public"},
    "swift": {"Item.free": "method static", "Item.maker": "property let", "Product": "alias"},
    "rust": {"Priced": "protocol pub", "Item.free": "method pub", "tax": "macro"},
    "kotlin": {"Item": "class data", "Item.free": "method static", "Till.total": "method suspend", "Size": "enum"},
    "csharp": {"Item._maker": "property private readonly", "Gift.Total": "method async", "IPriced": "protocol"},
    "php": {"Dated": "class trait", "Item.free": "method public static", "Item.CODE": "property const"},
    "ruby": {"Shop.Item.tax": "method private", "Shop.Item.sample": "method static", "Shop.Dated": "class module"},
    "dart": {"Item.parse": "constructor factory", "Item.origin": "property", "make": "function async"},
    "c": {"TWICE": "macro", "item_t": "alias", "hidden": "function static", "item.price": "property"},
    "cpp": {"shop.Item.maker_": "property private", "shop.Item.Price": "method virtual", "shop": "namespace"},
    "objc": {"Size": "enum", "Maker.rate:then:": "method", "Item.maker": "property nonatomic strong"},
}
RELATIONS = {
    "python": ["Gift inherits Item", "Gift.price overrides Item.price", "total references Box"],
    "typescript": ["Gift inherits Item", "Item conforms Priced", "Item.price overrides Priced.price"],
    "javascript": ["Item inherits Base"],
    "go": ["Gift inherits Item", "Item.Maker references Maker"],
    "java": ["Gift inherits Item", "Item conforms Priced", "Gift.price overrides Item.price"],
    "swift": ["Gift inherits Item", "Item conforms Priced", "Priced extends Priced"],
    "rust": ["Item conforms Priced", "Item.price overrides Priced.price"],
    "kotlin": ["Crate inherits Box", "Item conforms Priced", "Item.price overrides Priced.price"],
    "csharp": ["Gift inherits Item", "Item conforms IPriced", "Gift.Price overrides Item.Price"],
    "php": ["Gift inherits Item", "Item inherits Dated", "Item conforms Priced", "label references Item"],
    "ruby": ["Shop.Gift inherits Shop.Item", "Shop.Item inherits Shop.Dated"],
    "dart": ["Gift inherits Item", "Item inherits Dated", "Item.price overrides Priced.price"],
    "c": ["total references item_t"],
    "cpp": ["Gift inherits shop.Item", "Gift.Price overrides shop.Item.Price"],
    "objc": ["Gift inherits Item", "Item conforms Priced", "Item.price overrides Priced.price"],
}
# A module as it is written, with the file that it leads to.
IMPORTS = {
    "python": {"shop.model": "shop/model.py", "typing": None},
    "typescript": {"./model": "model/index.ts"},
    "javascript": {"./lib": "lib/index.js", "util": None},
    "go": {"example.com/shop/model": "model/item.go", "strings": None},
    "java": {"shop.model.Item": "shop/model/Item.java", "java.util": None},
    "rust": {"model": "src/model.rs"},
    "kotlin": {"shop.model": "shop/model/Model.kt"},
    "csharp": {"Shop.Tools.Labels": "Tools.cs", "System.Collections.Generic": None},
    "php": {"Shop\\Model": "src/Model.php"},
    "ruby": {"./model": "lib/shop/model.rb", "json": None},
    "dart": {"package:shop/shop.dart": "lib/shop.dart"},
    "c": {"<shop/item.h>": "include/shop/item.h", "<stdio.h>": None},
    "cpp": {"shop/item.h": "shop/item.h", "<memory>": None},
    "objc": {"Item.h": "Item.h", "UIKit": None},
}
# One call in a loop in a handler, with a string that holds a value and a labelled number.
SNIPPETS = {
    "a.kt": '@Old fun f() { try {} catch (e: E) { for (x in y) g("a$x", size = 1) } }',
    "a.cs": 'class A { [Old] void f() { try {} catch (E e) { foreach (var x in y) g($"a{x}", size: 1); } } }',
    "a.php": '<?php #[Old] function f() { try {} catch (E $e) { foreach ($y as $x) g("a$x", size: 1); } }',
    "a.dart": "@Old void f() { try {} catch (e) { for (var x in y) g('a$x', size: 1); } }",
    "a.rb": 'def f\nrescue E\n  while true do g("a#{1}", size: 1) end\nend',
}


def name_in(entity_id):
    return entity_id.partition("::")[2].partition("#")[0]


@pytest.mark.parametrize("language", ENTITIES)
def test_entities_relations_and_imports(language, fixture_files, make_repo, graph_of):
    graph = graph_of(make_repo(fixture_files(language), git=False))

    entities = graph.table("entities", ["qualified_name", "kind", "modifiers", "doc"]).rows()
    for name, words in ENTITIES[language].items():
        described = [{kind, *modifiers.split()} for found, kind, modifiers, _ in entities if found == name]
        assert any(set(words.split()) <= found for found in described), (name, described)
    assert any("Something with a price." in doc or "Makes an item." in doc for *_, doc in entities)
    relations = graph.table("relations", ["source", "kind", "target"]).rows()
    assert set(RELATIONS[language]) <= {f"{name_in(source)} {kind} {name_in(to)}" for source, kind, to in relations}
    assert set(IMPORTS.get(language, {}).items()) <= set(graph.table("imports", ["module", "target_file"]).rows())


@pytest.mark.parametrize("path", SNIPPETS)
def test_a_call_keeps_its_literals_labels_and_surroundings(path):
    _, facts = parse_text(path, SNIPPETS[path])
    (call,) = facts.calls
    kinds, scope = [], call.scope
    while scope:
        kinds.append(facts.scopes[scope].kind)
        scope = facts.scopes[scope].parent

    assert [kind for kind in kinds if kind in ("loop", "catch")] == ["loop", "catch"]
    assert (call.arguments[0].kind, call.arguments[1], call.labels) == (
        "template",
        Literal("number", "1"),
        ("", "size"),
    )
    function = next(symbol for symbol in facts.symbols if symbol.name == "f")
    assert ("Old" in "".join(function.decorators)) == ("Old" in SNIPPETS[path])


def test_an_import_for_type_checkers_is_marked():
    _, facts = parse_text("a.py", "import a\nif t.TYPE_CHECKING:\n    from b import c\nelse:\n    import d\n")
    assert [(imported.module, imported.modifiers) for imported in facts.imports] == [
        ("a", ()),
        ("b", ("type",)),
        ("d", ()),
    ]


@pytest.mark.parametrize("language", LANGUAGE_NAMES)
def test_half_written_code_is_still_read(language, fixture_files):
    """Files are scanned while they are being edited."""
    chance = random.Random(language)
    for path, text in fixture_files(language).items():
        for _ in range(40 if language_name(path) else 0):
            start = chance.randrange(len(text))
            broken = text[:start] + text[start + chance.choice((1, 3, 10, 60)) :]
            assert not parse_text(path, broken)[0].failure, broken


@pytest.mark.parametrize("language", LANGUAGE_NAMES)
def test_an_incremental_scan_equals_a_clean_one(language, fixture_files, make_repo, graph_of):
    chance, files = random.Random(language), fixture_files(language)
    repo = make_repo(files, git=False)
    graph_of(repo)
    for step in range(4):
        path = chance.choice([path for path in files if language_name(path)])
        lines = fixture_files(language)[path].splitlines(keepends=True)
        del lines[chance.randrange(len(lines))]
        files[path] = "".join(lines)
        edited, clean = graph_of(repo.write({path: files[path]})), graph_of(make_repo(files, f"clean{step}", git=False))
        for table in SCHEMAS.keys() - {"files"}:
            assert edited.table(table).rows() == clean.table(table).rows(), (path, table)
