"""`export`: everything is drafted first, so that a refusal leaves the repository as it was."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from stillroom.delivery import choice
from stillroom.delivery.blocks import Page
from stillroom.delivery.choice import OUTLINE, RuleChange
from stillroom.delivery.material import Material
from stillroom.delivery.outline import Outline, take_outline
from stillroom.delivery.targets import TARGETS
from stillroom.delivery.writing import Change, Draft, draft_page, draft_removal, draft_text, ignored, real_path, write
from stillroom.errors import StillroomError, UsageError
from stillroom.knowledge.agreed import path_of, read_agreed, write_agreed
from stillroom.knowledge.exports import EXPORT_RECORD, ExportRecord
from stillroom.knowledge.recipe import Recipe
from stillroom.knowledge.stored import stored_recipes
from stillroom.source.workspace import Workspace
from stillroom.store.home import lock

ALWAYS = "agents"


class Exported(msgspec.Struct):
    targets: list[str]
    files: list[Change]
    rules: list[RuleChange]
    """How the choice of rules changed; empty unless they were chosen in this run."""
    up_to_date: bool
    """Nothing needed writing."""


def export(
    workspace: Workspace, *, to: Sequence[str], drop: Sequence[str], refresh: bool, check: bool, force: bool
) -> Exported:
    with lock(workspace.snapshots.tree_folder() / "export.lock"):
        recorded, agreed = choice.read_recorded(workspace, EXPORT_RECORD, ExportRecord), read_agreed(workspace)
        earlier = recorded or ExportRecord([name for name in TARGETS if _is_used(workspace, name)])
        record, recipes = ExportRecord(_targets(earlier, to, drop), earlier.withheld, earlier.mined), agreed
        if refresh or not recorded:
            if not workspace.snapshots.current("knowledge") and (recorded or not agreed):
                raise UsageError("there are no rules to choose from; run `stillroom bootstrap` first")
            record, recipes = choice.choose(record, agreed, stored_recipes(workspace))
        outline = _outline(workspace, record.targets, added=record.targets if refresh else _added(recorded, record))
        material = Material(workspace, choice.exported(record, recipes), outline or Outline())
        drafts = [
            *_page_drafts(workspace, render(material, record.targets), force),
            *_recorded_drafts(workspace, OUTLINE, outline, Outline),
            *_recorded_drafts(workspace, EXPORT_RECORD, record, ExportRecord),
        ]
        if not check:
            _refuse_edits(drafts)
            _write_recipes(workspace, agreed, recipes)
            for draft in drafts:
                write(workspace, draft)
    files = [draft.change for draft in drafts]
    if check and recorded:  # No clone has the files that git ignores, as it often does `.claude/`.
        personal = ignored(workspace, (file.path for file in files if file.action == "created"))
        files = [file for file in files if file.path not in personal]
    rules = choice.differences(choice.exported(earlier, agreed) if recorded else (), material.exported)
    return Exported(record.targets, files, rules, all(file.action == "unchanged" for file in files))


def render(material: Material, targets: Iterable[str]) -> dict[str, Page]:
    return {name: page for target in targets for name, page in TARGETS[target].render(material)}


def _is_used(workspace: Workspace, target: str) -> bool:
    paths = (workspace.root / sign for sign in TARGETS[target].signs)
    return any(path.exists() or path.is_symlink() for path in paths)


def _targets(record: ExportRecord, to: Sequence[str], drop: Sequence[str]) -> list[str]:
    for name in (*record.targets, *to, *drop):
        if name not in TARGETS:
            place = f"{EXPORT_RECORD}: " if name in record.targets else ""
            raise UsageError(f"{place}there is no target {name!r}; choose from {', '.join(TARGETS)}")
    if ALWAYS in drop:
        raise UsageError(f"the other targets rely on AGENTS.md, so `{ALWAYS}` cannot be dropped")
    return [name for name in TARGETS if name in (ALWAYS, *record.targets, *to) and name not in drop]


def _added(recorded: ExportRecord | None, record: ExportRecord) -> list[str]:
    return [name for name in record.targets if not recorded or name not in recorded.targets]


def _outline(workspace: Workspace, targets: list[str], added: list[str]) -> Outline | None:
    """The recorded one, unless a target that needs it is new."""
    if not any(TARGETS[name].needs_outline for name in targets):
        return None
    is_due = any(TARGETS[name].needs_outline for name in added)
    if not is_due and (recorded := choice.read_recorded(workspace, OUTLINE, Outline)):
        return recorded
    from stillroom.graph.panorama import build_panorama
    from stillroom.graph.scan import current_graph

    graph = current_graph(workspace)
    return take_outline(build_panorama(workspace, graph), graph, with_definitions="wiki" in targets)


def _page_drafts(workspace: Workspace, pages: dict[str, Page], force: bool) -> list[Draft]:
    """Where links make two names one file, the first page for it is written."""
    drafts: dict[Path, Draft] = {}
    for name, page in pages.items():
        if (path := real_path(workspace, name)) not in drafts:
            drafts[path] = draft_page(workspace, name, page, force)
    globs = (glob for target in TARGETS.values() for glob in target.writes)
    for path in sorted(path for glob in globs for path in workspace.root.glob(glob) if path.is_file()):
        name = path.relative_to(workspace.root).as_posix()
        if path.resolve() not in drafts and (removal := draft_removal(workspace, name, force)):
            drafts[path.resolve()] = removal
    return list(drafts.values())


def _recorded_drafts(workspace: Workspace, name: str, value: msgspec.Struct | None, shape: type) -> list[Draft]:
    if value is None:
        return [draft_text(workspace, name, "")] if workspace.contains(name) else []
    try:
        if choice.read_recorded(workspace, name, shape) == value:
            return [Draft(Change(name, "unchanged"), "")]
    except UsageError:
        pass  # Writing it again is the mend.
    return [draft_text(workspace, name, choice.as_toml(value))]


def _refuse_edits(drafts: list[Draft]) -> None:
    if edited := [draft.change.path for draft in drafts if draft.change.action == "edited"]:
        raise StillroomError(
            f"nothing was written, since the generated part of {', '.join(edited)} was edited; "
            "move the edit outside the markers or into .stillroom/recipes/, then run again with --force"
        )


def _write_recipes(workspace: Workspace, before: dict[str, Recipe], after: dict[str, Recipe]) -> None:
    write_agreed(workspace, *(recipe for key, recipe in after.items() if before.get(key) != recipe))
    for key in before.keys() - after.keys():
        path_of(workspace, key).unlink()
