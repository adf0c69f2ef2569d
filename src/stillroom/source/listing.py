"""Which paths belong to a working tree: what git would list, less dependencies and build output."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from stillroom.source.git import git, split_paths
from stillroom.source.settings import ScanSettings
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.store.home import write_atomically

NEVER_SOURCE = frozenset(
    {
        AGREED_FOLDER,
        "node_modules",
        "bower_components",
        "site-packages",
        "__pycache__",
        ".venv",
        ".tox",
        ".yarn",
        "Pods",
    }
    | {"Carthage", "DerivedData", ".build", ".gradle", ".dart_tool", ".next", ".nuxt", ".svelte-kit"}
)
_BUILD_OUTPUT = frozenset({"build", "dist", "out", "target", "obj", "bin", "coverage", "htmlcov"})
_PROJECT_FILE = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|Cargo\.toml|pom\.xml|build\.gradle.*|.*\.csproj|CMakeLists\.txt|pubspec\.yaml"
)
_BIN_IS_SOURCE = ("package.json", "pubspec.yaml", "pyproject.toml", "setup.py", "Cargo.toml")
_VENDORING_MANIFESTS = ("go.mod", "composer.json", "Gemfile", "Cargo.toml")


@dataclass(frozen=True)
class Listing:
    paths: list[str]
    nested_repositories: list[str]


def list_paths(workspace: Workspace) -> Listing:
    entries = split_paths(git(workspace.root, *_list_command(workspace)))
    paths = {entry[2:] for entry in entries}
    untracked = {entry[2:] for entry in entries if entry[0] == "?"}
    tracked_folders = {path.rpartition("/")[0] for path in paths - untracked}
    home = f"{workspace.home.resolve().as_posix()}/".removeprefix(f"{workspace.root.as_posix()}/")

    @cache
    def holds_project(folder: str) -> bool:
        return any(_PROJECT_FILE.fullmatch(path, len(folder)) for path in paths if path.startswith(folder))

    @cache
    def is_left_out(folder: str) -> bool:
        if not folder:
            return False
        parent, separator, name = folder.rpartition("/")
        beside = parent + separator
        return (
            is_left_out(parent)
            or name in NEVER_SOURCE
            or f"{folder}/" == home
            or f"{folder}/pyvenv.cfg" in paths
            or (name == "vendor" and any(beside + manifest in paths for manifest in _VENDORING_MANIFESTS))
            or (name in _BUILD_OUTPUT and is_build_output(folder, beside))
            or (workspace.root / folder).is_symlink()
        )

    def is_build_output(folder: str, beside: str) -> bool:
        # Whatever its name, a folder that people committed, or made a Python package of, is source.
        if f"{folder}/__init__.py" in paths or any(f"{other}/".startswith(f"{folder}/") for other in tracked_folders):
            return False
        keeps_programs = any(beside + manifest in paths for manifest in _BIN_IS_SOURCE)
        return holds_project(beside) and not (folder.endswith("bin") and keeps_programs)

    kept = sorted(path for path in paths if not is_left_out(path.rpartition("/")[0]))
    return Listing([path for path in kept if path[-1] != "/"], [path[:-1] for path in kept if path[-1] == "/"])


def chooser(settings: ScanSettings) -> Callable[[str], bool]:
    """Whether the `include` and `exclude` settings let a path in."""
    if not settings.include and not settings.exclude:
        return lambda _path: True
    from pathspec import GitIgnoreSpec

    # RE2 runs in linear time, whatever pattern a repository brings.
    include, exclude = (
        GitIgnoreSpec.from_lines(lines, backend="re2") for lines in (settings.include or ["*"], settings.exclude)
    )
    return lambda path: include.match_file(path) and not exclude.match_file(path)


def _list_command(workspace: Workspace) -> list[str]:
    command = [
        "ls-files",
        "-zt",
        "--cached",
        "--others",
        "--exclude-standard",
        *(f"-x{name}/" for name in NEVER_SOURCE),
    ]
    if workspace.in_git:
        # Named outright, so that the repository's `core.worktree` cannot point elsewhere.
        return ["--work-tree=.", *command]
    # An empty git directory lets git apply its ignore rules to a plain folder.
    empty = workspace.home / "empty.git"
    if not (empty / "HEAD").exists():
        for name in ("objects", "refs"):
            (empty / name).mkdir(parents=True, exist_ok=True)
        write_atomically(empty / "HEAD", b"ref: refs/heads/main\n")
    return [f"--git-dir={empty}", "--work-tree=.", *command]
