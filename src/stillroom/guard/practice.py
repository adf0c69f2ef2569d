"""Whether a project's own practice contradicts a built-in rule."""

from bisect import bisect_left

from stillroom.guard.baseline import Baseline
from stillroom.guard.documents import Tree
from stillroom.guard.hits import Hit, hits_in
from stillroom.guard.model import Rule

LEAST_FILES = 3
LEAST_SHARE = 0.03


class Practice:
    """A rule is quiet in a folder where enough committed files break it. It needs no bootstrap to tell."""

    def __init__(self, tree: Tree, baseline: Baseline) -> None:
        # The code under review has no vote: an edited file counts as it was.
        self._tree = Tree(tree.sources, baseline.texts) if baseline.texts else tree
        new = baseline.changed - baseline.texts.keys() if baseline.commit else set()
        self._voters = sorted(tree.sources.files.keys() - new)
        self._covered: dict[str, list[str]] = {}
        self._breaks: dict[tuple[str, str], bool] = {}
        self._quiet: dict[tuple[str, str], bool] = {}

    def learn(self, rules: list[Rule], unchanged: set[str], hits: list[Hit]) -> None:
        """Take over what is known of files that were judged already."""
        self._breaks.update(((rule.id, path), False) for rule in rules for path in unchanged)
        self._breaks.update(((hit.rule.id, hit.file), True) for hit in hits if hit.file in unchanged)

    def contradicts(self, rule: Rule, path: str) -> bool:
        """In the file's folder, or in any above it."""
        folder = path.rpartition("/")[0]
        if (rule.id, folder) not in self._quiet:
            self._quiet[rule.id, folder] = self._is_usual(rule, folder) or bool(
                folder and self.contradicts(rule, folder)
            )
        return self._quiet[rule.id, folder]

    def _is_usual(self, rule: Rule, folder: str) -> bool:
        if rule.id not in self._covered:
            self._covered[rule.id] = [path for path in self._voters if self._tree.covered_by(rule.scope, path)]
        paths = self._covered[rule.id]
        if folder:  # They are sorted, and `0` is the character after the slash.
            paths = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
        wanted = max(LEAST_FILES, LEAST_SHARE * len(paths))
        for path in paths:
            if (rule.id, path) not in self._breaks:
                self._breaks[rule.id, path] = bool(hits_in(self._tree, [path], [rule]))
            wanted -= self._breaks[rule.id, path]
            if wanted <= 0:
                return True
        return False
