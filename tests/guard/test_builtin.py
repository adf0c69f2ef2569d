import re
import tomllib
from pathlib import Path

import pytest
from msgspec.structs import replace

from stillroom.graph.sources import Sources
from stillroom.guard.documents import Tree
from stillroom.guard.faults import fault_in
from stillroom.guard.judging import failures
from stillroom.guard.scope import Scope
from stillroom.knowledge.rulebook import every_builtin
from stillroom.source.survey import Survey
from stillroom.syntax.languages import LANGUAGE_NAMES, language_name

RULES = {rule.id: rule for rule in every_builtin()}
EXAMPLES = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
ACROSS_FILES = {
    "js-mutual-imports": (
        {"a.ts": "import { b } from './b'", "b.ts": "import { a } from './a'"},
        {"a.ts": "import { b } from './b'", "b.ts": "import type { A } from './a'"},
    ),
    "java-repeated-class": (
        {"a/Job.java": "package a; class Job {}", "b/Job.java": "package b; class Job {}"},
        {"a/Job.java": "package a; class Job {}", "b/Task.java": "package b; class Task {}"},
    ),
    "objc-exposed-mutable": (
        {"a.m": "@interface A : NSObject\n@property NSMutableArray *items;\n@end"},
        {"a.m": "@interface A : NSObject\n@property NSArray *items;\n@end"},
    ),
}


def cases(rule_id):
    if example := EXAMPLES.get(rule_id):
        return [{f"a.{example['extension']}": example[kind] + "\n"} for kind in ("bad", "good")]
    return ACROSS_FILES[rule_id]


def test_ids_are_unique():
    assert len(RULES) == len(every_builtin())


@pytest.mark.parametrize("rule_id", RULES)
def test_a_rule_tells_its_bad_example_from_its_good_one(rule_id, make_repo):
    rule, found, workspace = RULES[rule_id], [], make_repo({}, git=False).project.workspace
    for files in cases(rule_id):
        path = next(iter(files))
        if not language_name(path):
            pytest.skip(f"{path} is in no language that is read")
        document = Tree(Sources(workspace, Survey([], {}, {})), files).open(path)
        found.append(bool(failures(replace(rule, scope=Scope()), document)))
    assert found == [True, False]


def test_every_pattern_and_expression_compiles():
    for rule in RULES.values():
        if languages := tuple(name for name in rule.scope.languages if name in LANGUAGE_NAMES):
            assert fault_in(rule.check, Scope(languages)) is None, rule.id


def test_the_manual_says_which_rules_are_on_and_which_are_off():
    manual = (Path(__file__).parents[2] / "docs" / "guard.md").read_text("utf-8")
    rows = [line.split("|") for line in manual.partition("| Off by default |")[2].strip().splitlines()]
    listed = {name: column == 2 for row in rows for column in (2, 3) for name in re.findall("`(.+?)`", row[column])}
    assert listed == {rule.id: rule.default for rule in RULES.values()}
