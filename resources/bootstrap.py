"""One bootstrap of one working tree. All that it has done is in the store, so any process can take it further."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import msgspec

from stillroom.errors import StillroomError
from stillroom.graph.scan import Scan, scan, survey_tree
from stillroom.graph.sources import Sources
from stillroom.resources.inputs import tree_stamp
from stillroom.source.workspace import Workspace
from stillroom.store.home import lock, write_atomically
from stillroom.store.snapshots import Snapshot, Snapshots, fingerprint
from stillroom.store.superseding import Claim
from stillroom.syntax.parsing import TreeChangedError
from stillroom.syntax.pool import bulk_work

T = TypeVar("T")


class Options(msgspec.Struct, frozen=True):
    full: bool = False
    skip_guard: bool = False
    max_files: int | None = None
    dimensions: tuple[str, ...] = ()
    """Only these are analysed; the others keep what they had. None named means all."""
    model: str | None = None
    token_cap: int | None = None


class Ticket(msgspec.Struct):
    token: str
    options: Options
    graph: str
    stamp: str


@dataclass(frozen=True)
class ClaimedWorkspace(Workspace):
    """Whichever phase it is handed to, its writes are refused once a newer bootstrap has begun."""

    token: str

    @cached_property
    def claim(self) -> Claim:
        return Claim(Snapshots(self.folder, self.identity.tree).tree_folder(), self.token)

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.folder, self.identity.tree, self.claim)


def last_ticket(workspace: Workspace) -> Ticket | None:
    try:
        return msgspec.json.decode((workspace.snapshots.tree_folder() / "ticket").read_bytes(), type=Ticket)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


class Bootstrap:
    def __init__(self, workspace: ClaimedWorkspace, ticket: Ticket) -> None:
        self.workspace = workspace
        self.ticket = ticket
        self._scan = Scan(workspace, workspace.snapshots.open("graph", ticket.graph))

    @classmethod
    def begin(cls, tree: Workspace, options: Options, token: str) -> "Bootstrap":
        """Become the tree's current bootstrap. What an earlier one finished for the same content is kept."""
        workspace = ClaimedWorkspace(tree.root, tree.home, tree.identity, token)
        workspace.claim.take()
        with lock(workspace.folder / "scan.lock"):
            survey = survey_tree(workspace, options.max_files)
            graph = Scan.start(workspace, survey, options.full).snapshot
            bootstrap = cls(workspace, Ticket(token, options, graph.id, ""))
            bootstrap._settle_on(graph)
        return bootstrap

    @classmethod
    def resume(cls, tree: Workspace, token: str | None = None) -> "Bootstrap":
        """The bootstrap with this token, or else whichever is current."""
        ticket = last_ticket(tree)
        if ticket is None or not tree.snapshots.open("graph", ticket.graph).has_record("survey"):
            raise StillroomError(f"{tree.identity.key} has no bootstrap to go on with; materialise `files` first")
        workspace = ClaimedWorkspace(tree.root, tree.home, tree.identity, token or ticket.token)
        workspace.claim.check()
        return cls(workspace, ticket)

    @property
    def graph(self) -> Snapshot:
        return self._scan.snapshot

    @property
    def sources(self) -> Sources:
        return self._scan.sources

    @property
    def work(self) -> Snapshot:
        """What the phases after the graph found, one record each."""
        return self.workspace.snapshots.open("bootstrap", fingerprint(self.ticket.graph, self.ticket.stamp))

    def advance(self, step: Callable[[Scan], T]) -> T:
        """Run one of the graph's phases."""
        try:
            with lock(self.workspace.folder / "scan.lock"), bulk_work():
                return step(self._scan)
        except (TreeChangedError, msgspec.DecodeError):
            # A whole scan knows how to start again; on its finished graph, the step has only to report.
            finished = scan(self.workspace, self.ticket.options.max_files, self.ticket.options.full).snapshot
            self._scan = Scan(self.workspace, self.workspace.snapshots.open("graph", finished))
            self._settle_on(self.graph)
            return step(self._scan)

    def once(self, name: str, shape: type[T], make: Callable[[], T]) -> T:
        """A phase's result, made only if no earlier run made it from the same content."""
        if not self.work.has_record(name):
            with bulk_work():
                self.work.write_record(name, make())
        return self.work.record(name, shape)

    def earlier(self, name: str, shape: type[T]) -> T:
        """The result of a phase that comes before the caller's."""
        if not self.work.has_record(name):
            raise StillroomError(
                f"`{name}` has not run on {self.workspace.identity.key} as it is; materialise it first"
            )
        return self.work.record(name, shape)

    def _settle_on(self, graph: Snapshot) -> None:
        self.ticket.graph, self.ticket.stamp = graph.id, tree_stamp(self.workspace, self.sources.survey)
        # Naming the graph here keeps it from the clean-up of scans that run meanwhile.
        self.workspace.snapshots.start("bootstrap", self.work.id, (graph,))
        write_atomically(self.workspace.snapshots.tree_folder() / "ticket", msgspec.json.encode(self.ticket))
