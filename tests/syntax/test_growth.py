"""A pattern that pairs a node with its later siblings keeps a state for each, and takes cubic time on a long file."""

from pathlib import Path

import pytest
import tree_sitter

from stillroom.syntax import extract
from stillroom.syntax.languages import language_for, language_name
from stillroom.syntax.parsing import parse_text

LANGUAGES = sorted({path.stem for path in Path(__file__).with_name("fixtures").glob("*.txt")} - {"vue", "svelte"})
MOST_STATES = 60


def lines_in(node, source):
    """The nodes that start a line, each with its indentation."""
    for child in node.named_children:
        indent = source[child.start_byte - child.start_point[1] : child.start_byte]
        if not indent.strip() and child.type != "modifier":
            yield child, indent
        yield from lines_in(child, source)


@pytest.mark.parametrize("name", LANGUAGES)
def test_no_run_of_statements_or_comments_piles_up_states(fixture_files, name):
    seen, comment = set(), b"# note" if name in ("python", "ruby") else b"// note"
    for path, text in fixture_files(name).items():
        if language_name(path) != name:
            continue
        language, source = language_for(path), text.encode()
        parser = extract.parser_for(language.dialect(source) if language.dialect else language)
        for node, indent in lines_in(parser._parser.parse(source).root_node, source):
            for line in (node.text, comment) if (node.parent.type, node.type) not in seen else ():
                run = (line + b"\n" + indent) * 2 * MOST_STATES
                root = parser._parser.parse(source[: node.start_byte] + run + source[node.start_byte :]).root_node
                cursor = tree_sitter.QueryCursor(parser._query, match_limit=MOST_STATES)
                cursor.matches(root)
                assert root.has_error or not cursor.did_exceed_match_limit, (path, node.parent.type, line)
            seen.add((node.parent.type, node.type))
    assert seen


def test_a_file_past_the_time_limit_is_given_up(monkeypatch):
    monkeypatch.setattr(extract, "MAX_SECONDS", -1)
    assert parse_text("a.py", "print(1)\n" * 500)[0].failure == "it took too long to read"
