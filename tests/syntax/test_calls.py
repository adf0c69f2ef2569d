"""One check for every language: each line with a call ends in a comment that names its targets, or says `none`."""

import re
from collections import defaultdict

import pytest

from stillroom.syntax.languages import LANGUAGE_NAMES

EXPECTATION = re.compile(r"(?://|#) => (.+)")


def is_meant(expected, entity_id):
    """An expectation is the end of an entity's id: `Item.price`, or `item.c::tax` where the file matters."""
    return re.search(rf"(^|[./:]){re.escape(expected)}$", entity_id) is not None


@pytest.mark.parametrize("language", LANGUAGE_NAMES)
def test_each_call_has_the_target_that_its_comment_names(language, fixture_files, make_repo, graph_of):
    files = fixture_files(language)
    graph = graph_of(make_repo(files, git=False))
    found = defaultdict(list)
    for path, line, target in graph.table("calls", ["file", "line", "target"]).iter_rows():
        found[path, line] += [target] if target else []

    faults = []
    for path, text in files.items():
        for number, line in enumerate(text.splitlines(), 1):
            comment, targets = EXPECTATION.search(line), found.get((path, number))
            expected = [name for name in comment[1].split() if name != "none"] if comment else []
            left = list(targets or ())
            missing = [name for name in expected if not remove_first(left, name)]
            if left or missing or bool(comment) != (targets is not None):
                faults.append(f"{path}:{number}: {line.strip()} | found {targets}")
    assert not faults, "\n".join(faults)
    assert language in graph.table("files")["language"]


def remove_first(targets, expected):
    meant = next((target for target in targets if is_meant(expected, target)), None)
    if meant:
        targets.remove(meant)
    return meant
