"""How a working tree stands, with a mend for each fault."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec

from stillroom.knowledge.stored import list_recipes
from stillroom.pipelines.watching import current_stamp
from stillroom.resources.inputs import source_stamp
from stillroom.source.workspace import Workspace
from stillroom.store.hook_health import outcomes
from stillroom.store.roster import Entry, Roster
from stillroom.store.snapshots import Kind

_MADE_BY: dict[Kind, str] = {"graph": "scan", "knowledge": "bootstrap", "matrix": "bootstrap"}


class Published(msgspec.Struct):
    id: str
    published_at: float
    borrowed: bool
    """From the main working tree, until this one is bootstrapped itself."""


class Fault(msgspec.Struct):
    problem: str
    mend: str


class Hook(msgspec.Struct):
    succeeded_at: float | None = None
    failed_at: float | None = None
    error: str = ""
    tokens: int = 0
    """An estimate of all that it has added to agents' contexts."""


class Status(msgspec.Struct):
    repository: str
    worktree: str
    """Empty for the main one."""
    root: str
    home: str
    bootstrap: str
    """The state of the last one."""
    snapshots: dict[str, Published | None]
    bytes_used: dict[str, int]
    faults: list[Fault]
    hooks: dict[str, Hook]
    recipes: dict[str, int]
    """How many there are in each state."""


def read_status(workspace: Workspace) -> Status:
    identity, snapshots = workspace.identity, workspace.snapshots
    entry = Roster(workspace.home).entries().get(identity.key) or Entry(identity.key, "")
    faults = _bootstrap_faults(workspace, entry)
    published: dict[str, Published | None] = dict.fromkeys(_MADE_BY)
    for kind, command in _MADE_BY.items():
        pointer = snapshots.pointer(kind)
        if current := snapshots.current(kind):
            borrowed = snapshots.pointer_path(kind).parent != snapshots.tree_folder()
            published[kind] = Published(current.id, pointer.published_at, borrowed)
        elif pointer.history:
            faults.append(Fault(f"the {kind} snapshot is damaged", f"run `stillroom {command}`"))
    recipes = list_recipes(workspace, lambda error: faults.append(Fault("a recipe cannot be read", str(error))))
    hooks = _hooks(workspace)
    for name, hook in hooks.items():
        if (hook.failed_at or 0) > (hook.succeeded_at or 0):
            mend = "mend that, then run `stillroom bootstrap`; `stillroom install claude` sets the hooks up afresh"
            faults.append(Fault(f"the {name} hook last failed ({hook.error})", mend))
    used = {"repository": _size(workspace.folder), "home": _size(workspace.home)}
    root, home = str(workspace.root), str(workspace.home)
    states = dict(Counter[str](recipe.state for recipe in recipes).most_common())
    return Status(identity.repository, identity.tree, root, home, entry.state, published, used, faults, hooks, states)


def _hooks(workspace: Workspace) -> dict[str, Hook]:
    hooks: dict[str, Hook] = {}
    for outcome in outcomes(workspace.home, workspace.root):
        hook = hooks.setdefault(outcome["hook"], Hook())
        if "error" in outcome:
            hook.failed_at, hook.error = outcome["at"], outcome["error"]
        else:
            hook.succeeded_at, hook.tokens = outcome["at"], hook.tokens + outcome["tokens"]
    return dict(sorted(hooks.items()))


def _bootstrap_faults(workspace: Workspace, entry: Entry) -> list[Fault]:
    again = "run `stillroom bootstrap`"
    if entry.state == "new":
        return [] if workspace.snapshots.current("knowledge") else [Fault("no conventions have been learned", again)]
    if entry.state == "interrupted":
        return [Fault("the last bootstrap was interrupted", f"{again} to resume it")]
    if entry.problem:
        return [Fault(f"in the last bootstrap: {entry.problem}", f"{again}; `stillroom ui` has the log")]
    if entry.stamp and entry.stamp != source_stamp(workspace, current_stamp(workspace)):
        return [Fault("the code or stillroom has changed since the last bootstrap", f"{again} to learn from it")]
    return []


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # A clean-up may be at work.
                total += Path(parent, name).lstat().st_size
    return total
