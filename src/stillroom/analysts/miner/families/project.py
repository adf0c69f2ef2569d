"""What the manifests and the log ask of every change: the oldest version, the package manager, the commit message."""

import re
from collections.abc import Iterator
from itertools import islice
from posixpath import basename, dirname

from stillroom.analysts.miner.claims import Claim, recipe_for
from stillroom.analysts.miner.codebase import ASIDE, Codebase, cited
from stillroom.analysts.miner.families.commands import CI, MANAGERS
from stillroom.analysts.miner.wording import code, listed, places
from stillroom.guard.scope import Scope
from stillroom.knowledge.recipe import Evidence, Recipe

_FLOORS = (
    (
        "python",
        "Python",
        r"pyproject\.toml|setup\.(cfg|py)",
        r"^[ \t]*(?:requires-python|python_requires)\W+>= ?(\d+\.\d+)",
    ),
    ("go", "Go", r"go\.mod", r"^go (\d+\.\d+)"),
    ("rust", "Rust", r"Cargo\.toml", r'^rust-version = "(\d+\.\d+)'),
    ("javascript", "Node", r"package\.json", r'"node":\s*">= ?(\d+(?:\.[1-9]\d*)?)'),
    ("jvm", "Java", r"pom\.xml", r"<(?:(?:maven\.compiler\.)?(?:release|target)|java\.version)>(?:1\.)?(\d+)<"),
    ("jvm", "Java", r"build\.gradle(\.kts)?", r"(?:targetCompatibility|options\.release)\D{1,30}(?:1[._])?(\d+)"),
    ("swift", "Swift", r"Package@swift-.*", r"swift-tools-version: ?(\d+\.\d+)"),
    ("swift", "Swift", r"Package\.swift", r"swift-tools-version: ?(\d+\.\d+)"),
    ("ruby", "Ruby", r".*\.gemspec", r"required_ruby_version\W+>= ?(\d+\.\d+)"),
    ("php", "PHP", r"composer\.json", r'"php":\s*"(?:\^|>= ?)(\d+\.\d+)'),
)
_LOCKS = {
    "javascript": ("npm", MANAGERS),
    "python": ("pip", {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}),
}
_COMMIT_TYPES = "feat|fix|chore|docs|refactor|test|perf|ci|build|style|revert"
_SUBJECTS = {
    "as `type(scope): summary`, after Conventional Commits": rf"({_COMMIT_TYPES})(\(.*?\))?!?: ",
    "as `area: summary`": r"[\w./,-]+: ",
    "as `[area] summary`": r"\[[\w./ -]+\] ",
    "with the ticket's number first": r"(\[?[A-Z]+-\d+|(Fixed|Refs) #\d+)",
}
_MESSAGES = {
    "commit subjects": {f"write commit subjects {form}": pattern for form, pattern in _SUBJECTS.items()},
    "sign-off": {"sign each commit off, with `git commit -s`": r"(?s).*\nSigned-off-by: "},
}
_OTHER_SYSTEMS = {"Windows": r"windows-(latest|20\d\d)\b", "Linux": r"(container|image): .?swift"}
_SHIPPING = re.compile(r"release|publish|deploy|nightly|wheel")
_FATAL_WARNINGS = (
    ("the tests", r"pyproject\.toml|setup\.cfg|pytest\.ini|tox\.ini", r"^filterwarnings\s*=[\s\[\"']*error[\"',\n]"),
    ("the build", r"pom\.xml", r"<failOnWarning>true<|>-Werror<"),
    ("the build", r"build\.gradle(\.kts)?|CMakeLists\.txt", r"-Werror(?![=\w])|allWarningsAsErrors\W+(set\()?true"),
    ("the build", r"Directory\.Build\.props", r"<TreatWarningsAsErrors>true<"),
)
_SIZEABLE = 30
_COMMITS = 100
_FROM_COMMITS = 30
_SUBJECT_SHARE = 0.7


def project(codebase: Codebase) -> Iterator[Recipe]:
    if codebase.corpora:
        family = codebase.corpora[0].family
        yield from _floor(codebase, family)
        yield from _platforms(codebase)
        yield from _other_systems(codebase)
        yield from _fatal_warnings(codebase)
        yield from _manager(codebase, family)
        yield from _no_dependencies(codebase)
        yield from _commit_messages(codebase)


def _floor(codebase: Codebase, family: str) -> Iterator[Recipe]:
    corpus = codebase.corpora[0]
    folders = {"", *(corpus.package_folders[part] for part in corpus.by_role["source"])}
    manifests = [path for path in codebase.paths if path.rpartition("/")[0] in folders and not ASIDE.search(path)]
    floors = [
        ([int(number) for number in found[1].split(".")], f"{name} {found[1]}", cited(path, found))
        for served, name, file_name, pattern in _FLOORS
        if served == family
        for path in filter(lambda path: re.fullmatch(file_name, basename(path)), manifests)
        for found in re.finditer(pattern, codebase.text(path), re.MULTILINE)
    ]
    if at_root := [floor for floor in floors if "/" not in floor[2].file]:
        numbers, version, evidence = min(at_root, key=lambda floor: floor[0])
        do = f"use nothing that needs more than {version}"
        lowest, older, _ = min(floors, key=lambda floor: floor[0])
        if lowest < numbers:
            do += f", or {older} in {places([dirname(one.file) for _, its, one in floors if its == older])}"
        yield _recipe("oldest version", do, f"{code(evidence.file)} promises that it is enough.", 0.5, evidence)


def _other_systems(codebase: Codebase) -> Iterator[Recipe]:
    """Those on which most contributors cannot try a change."""
    workflows = [path for path in codebase.paths if CI.fullmatch(path) and not _SHIPPING.search(path)]
    found = {
        system: cited(path, at)
        for system, sign in _OTHER_SYSTEMS.items()
        for path in reversed(workflows)
        if (at := re.search(sign, codebase.text(path), re.MULTILINE))
    }
    for evidence in islice(found.values(), 1):
        do = f"keep the code working on {listed(list(found))} too"
        yield _recipe("other systems", do, f"{code(evidence.file)} runs there.", 0.42, evidence)


def _fatal_warnings(codebase: Codebase) -> Iterator[Recipe]:
    found = ((what, at) for what, name, sign in _FATAL_WARNINGS for _, at in codebase.search_root(name, sign))
    for what, evidence in islice(found, 1):
        do = f"cause no warnings, deprecations included: any warning fails {what}"
        yield _recipe("warnings", do, f"{code(evidence.file)} makes them errors.", 0.5, evidence)


def _platforms(codebase: Codebase) -> Iterator[Recipe]:
    found = list(codebase.search_root(r"Package\.swift", r"\.(iOS|macOS|tvOS|watchOS|visionOS)\(\.v([\d_]+)\)"))
    if found:
        systems = listed([f"{system[1]} {system[2].replace('_', '.')}" for system, _ in found], limit=4)
        do = f"put `@available` on whatever needs more than {systems}"
        yield _recipe("oldest systems", do, "`Package.swift` promises that they are enough.", 0.5, found[0][1])


def _manager(codebase: Codebase, family: str) -> Iterator[Recipe]:
    usual, locks = _LOCKS.get(family, ("", {}))
    for lock in [lock for lock in locks if lock in codebase.paths][:1]:
        do = f"manage dependencies with {code(locks[lock])}, not {code(usual)}"
        yield _recipe("package manager", do, f"Only it keeps {code(lock)} up to date.", 0.6, Evidence(lock, 1))


def _no_dependencies(codebase: Codebase) -> Iterator[Recipe]:
    """Only for a sizeable package in an ecosystem where that is rare."""
    corpus = codebase.corpora[0]
    for package in codebase.sources.declared[0]:
        size = sum(corpus.packages[part] is package for part in corpus.by_role["source"])
        needs = [dependency for dependency in package.dependencies if not dependency.development]
        is_main = not package.folder and size >= max(_SIZEABLE, len(corpus.by_role["source"]) / 2)
        # An app bundles what it calls its development dependencies.
        modules = [one.name + rest for one in package.dependencies for rest in ("", "/*")]
        shipped = (corpus.paths[part] for part in corpus.meeting({"module": modules}) & corpus.by_role["source"])
        if (
            is_main
            and not needs
            and corpus.family in ("javascript", "swift")
            and not any(path.startswith("src/") for path in shipped)
        ):
            do, why = f"keep {code(package.name)} free of runtime dependencies", f"Its {size} files do without any."
            yield _recipe("no dependencies", do, why, 0.7, Evidence(package.manifest, 1))


def _commit_messages(codebase: Codebase) -> Iterator[Recipe]:
    commits = codebase.history[:_COMMITS]
    for subject, forms in _MESSAGES.items():
        for do, pattern in forms.items():
            keeping = [commit for commit in commits if re.match(pattern, commit.message)]
            touched = [one.path for commit in keeping for one in commit.changes if one.path in codebase.roles]
            if touched and len(keeping) >= max(_FROM_COMMITS, _SUBJECT_SHARE * len(commits)):
                why = f"{len(keeping)} of the last {len(commits)} commits do."
                yield _recipe(subject, do, why, 0.5, Evidence(touched[0], 1), len(keeping), len(commits) - len(keeping))
                break


def _recipe(
    subject: str, do: str, why: str, weight: float, evidence: Evidence, keeping: int = 1, others: int = 0
) -> Recipe:
    claim = Claim(family="project", subject=subject, dimension="agent-guidelines", do=do, why=why, weight=weight)
    return recipe_for(None, claim, Scope(), (evidence,), keeping, others)
