import pytest

from stillroom.analysts.miner.mining import mine
from stillroom.graph.scan import survey_tree
from stillroom.graph.sources import Sources
from stillroom.guard.facts.judge import FileJudge
from stillroom.source.roles import assign_roles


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
        resolver = self.sources.resolver({path: text})
        judge = FileJudge(resolver, resolver.index.unit(path), assign_roles([path], ())[path])
        return [one.title for one in self.recipes if one.check and judge.judge(one.check, one.scope).violating]


@pytest.fixture
def mined(make_repo):
    """Takes files, or a repository that a test has prepared."""
    return lambda files: Mined(make_repo(files) if isinstance(files, dict) else files)
