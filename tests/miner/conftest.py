import pytest

from stillroom.analysts.miner.mining import mine
from stillroom.graph.scan import survey_tree
from stillroom.graph.sources import Sources
from stillroom.guard.documents import Tree
from stillroom.guard.judging import judge
from stillroom.knowledge.rulebook import as_rules


class Mined:
    """A repository's recipes, and what they say of a new file."""

    def __init__(self, repo):
        workspace = repo.project.workspace
        self.sources = Sources(workspace, survey_tree(workspace))
        found = mine(self.sources)
        assert not found.failures
        self.recipes = found.recipes
        self.titles = [recipe.title for recipe in self.recipes]

    def about(self, words):
        return [recipe for recipe in self.recipes if words in recipe.title]

    def broken_by(self, path, text):
        document = Tree(self.sources, {path: text}).open(path)
        rules = ((one.title, rule) for one in self.recipes for rule in as_rules(one, False))
        return [title for title, rule in rules if any(site.state == "violation" for site in judge(rule, document))]


@pytest.fixture
def mined(make_repo):
    """Takes files, or a repository that a test has prepared."""
    return lambda files: Mined(make_repo(files) if isinstance(files, dict) else files)
