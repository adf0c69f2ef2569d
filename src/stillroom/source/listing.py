"""Which paths belong to a working tree: what git would list, less dependencies and build output."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from stillroom.errors import UsageError
from stillroom.source.git import git, split_paths
from stillroom.source.paths import folders_above
from stillroom.source.settings import CONFIG_PATH, ScanSettings
from stillroom.source.workspace import AGREED_FOLDER, Workspace
from stillroom.store.home import write_atomically

MAX_DEPTH = 100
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
    skipped: dict[str, str]
    """Folder to the reason."""


def list_paths(workspace: Workspace) -> Listing:
    entries = split_paths(git(workspace.root, *_list_command(workspace)))
    too_deep = {entry[2:].partition("/")[0] for entry in entries if entry.count("/") > MAX_DEPTH}
    paths = {entry[2:] for entry in entries if not too_deep or entry.count("/") <= MAX_DEPTH}
    home = f"{workspace.home.resolve().as_posix()}/".removeprefix(f"{workspace.root.as_posix()}/")

    @cache
    def committed_folders() -> set[str]:
        folders = {entry[2 : entry.rfind("/") + 1] for entry in entries if entry[0] != "?"}
        return {above for folder in folders for above in folders_above(folder)}

    @cache
    def project_folders() -> set[str]:
        names = (path.rpartition("/") for path in paths)
        return {folder + separator for folder, separator, name in names if _PROJECT_FILE.fullmatch(name)}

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
        if f"{folder}/__init__.py" in paths or folder in committed_folders():
            return False
        keeps_programs = any(beside + manifest in paths for manifest in _BIN_IS_SOURCE)
        return beside in project_folders() and not (folder.endswith("bin") and keeps_programs)

    kept = sorted(path for path in paths if not is_left_out(path.rpartition("/")[0]))
    skipped = {path[:-1]: "a repository of its own" for path in kept if path[-1] == "/"}
    skipped.update((f"{folder}/…", f"over {MAX_DEPTH} folders deep") for folder in sorted(too_deep))
    return Listing([path for path in kept if path[-1] != "/"], skipped)


def chooser(settings: ScanSettings) -> Callable[[str], bool]:
    """Whether the `include` and `exclude` settings let a path in."""
    if not settings.include and not settings.exclude:
        return lambda _path: True
    import re2
    from pathspec import GitIgnoreSpec

    try:
        # RE2 runs in linear time, whatever pattern a repository brings.
        include, exclude = (
            GitIgnoreSpec.from_lines(lines, backend="re2") for lines in (settings.include or ["*"], settings.exclude)
        )
    except (ValueError, re.error, re2.error) as error:
        raise UsageError(f"{CONFIG_PATH}: cannot use the patterns ({error}); write them as in .gitignore") from error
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
