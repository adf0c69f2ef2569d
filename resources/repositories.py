"""From what a user names, or from a key on the roster, to a working tree on this machine."""

from collections.abc import Iterable
from pathlib import Path

from stillroom.errors import UsageError
from stillroom.resources.bootstrap import ClaimedWorkspace, last_ticket
from stillroom.source.remote import clone_folder, is_clone, is_url, public_url, remove_tree, update_clone
from stillroom.source.workspace import Workspace
from stillroom.store.fact_cache import FILE_NAME
from stillroom.store.home import lock
from stillroom.store.mirror import Mirror, configured_mirror
from stillroom.store.registry import Identity, Registry
from stillroom.store.roster import Entry, Roster


def add_repository(home: Path, source: str, analyst: str | None = None) -> Workspace:
    """Put a folder or a git URL on the roster. A URL is cloned, or its clone updated."""
    roster = Roster(home)
    entries = roster.entries()
    trees_of(home, entries.values())
    workspace = Workspace.open(update_clone(home, source) if is_url(source) else Path(source), home)
    key = workspace.identity.key
    if is_url(source):
        roster.add(key, public_url(source), analyst)
    else:
        roster.add(key, entries[key].source if key in entries and is_clone(workspace) else str(workspace.root), analyst)
    return workspace


def entry_of(home: Path, key: str) -> Entry:
    if entry := Roster(home).entries().get(key):
        return entry
    raise UsageError(f"no repository is called {key}; see `stillroom repos list`, or add it with `stillroom repos add`")


def trees_of(home: Path, entries: Iterable[Entry]) -> dict[str, Workspace]:
    """Where each is, or will be, on this machine. Another machine may have named it."""
    places = {
        Identity.parse(entry.key): clone_folder(home, entry.source) if is_url(entry.source) else Path(entry.source)
        for entry in entries
    }
    Registry(home).adopt(places)
    roots = Registry(home).roots()
    return {identity.key: Workspace(roots[identity], home, identity) for identity in places}


def open_repository(home: Path, key: str, update: bool = False) -> Workspace:
    """The working tree, with whatever other machines have published of it."""
    entry = entry_of(home, key)
    tree = trees_of(home, [entry])[key]
    if is_url(entry.source) and tree.root != clone_folder(home, entry.source):
        raise UsageError(f"{home} already uses the name {key} for another repository; use a home of its own")
    if pull(tree):
        update = True
        if (ticket := last_ticket(tree)) and ticket.token == entry.token:
            ClaimedWorkspace(tree.root, home, tree.identity, ticket.token).claim.take()
    if is_url(entry.source) and (update or not tree.root.exists()):
        update_clone(home, entry.source)
    return Workspace.named(key, home)


def pull(tree: Workspace) -> bool:
    return bool((mirror := _mirror(tree)) and mirror.pull())


def share(tree: Workspace, token: str) -> None:
    """Publish a bootstrap's snapshots to the other machines, if there are any."""
    if mirror := _mirror(tree):
        roster = Roster(tree.home)
        mirror.push(lambda: roster.while_current(tree.identity.key, token))


def remove_repository(home: Path, key: str) -> None:
    """Take it off the roster, with what was derived from it. Its name stays reserved, so its memories stay its own."""
    tree = trees_of(home, [entry_of(home, key)])[key]
    Roster(home).remove(key)
    if mirror := _mirror(tree):
        mirror.delete()
    drop_derived(tree)
    if is_clone(tree):
        remove_tree(tree.root.parent)


def drop_derived(tree: Workspace) -> None:
    with lock(tree.folder / "scan.lock"):
        for name in ("claim", "ticket"):
            (tree.snapshots.tree_folder() / name).unlink(missing_ok=True)
        tree.snapshots.clean_up(drop=True)
        if not tree.snapshots.kept("graph"):
            (tree.folder / FILE_NAME).unlink(missing_ok=True)


def _mirror(tree: Workspace) -> Mirror | None:
    return configured_mirror(tree.folder, tree.identity)
