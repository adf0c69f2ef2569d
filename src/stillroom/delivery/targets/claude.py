"""Claude Code: an import of AGENTS.md, and rules that load when a matching file is read."""

import re

from stillroom.delivery.blocks import Page, without_block
from stillroom.delivery.material import Material, Pages, Target
from stillroom.delivery.targets.agents import AGENTS
from stillroom.delivery.writing import existing_text
from stillroom.source.listing import list_paths
from stillroom.source.paths import resolved
from stillroom.source.workspace import Workspace

_IMPORTS = {"CLAUDE.md": f"@{AGENTS}", ".claude/CLAUDE.md": f"@../{AGENTS}"}
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def render(material: Material) -> Pages:
    if material.recipes and (name := _file_for_import(material.workspace)):
        yield name, Page(_IMPORTS[name], shared=True)
    for name, globs, body in material.scoped:
        paths = "\n".join(f'  - "{glob}"' for glob in globs)
        yield f".claude/rules/stillroom-{name}.md", Page(body, f"paths:\n{paths}")


def _file_for_import(workspace: Workspace) -> str | None:
    """None where Claude Code reads AGENTS.md already."""
    root = workspace.root
    present = [name for name in _IMPORTS if (root / name).is_symlink() or (root / name).exists()]
    for name in present:
        if resolved(root / name) == resolved(root / AGENTS):
            return None
        text = _CODE.sub("", without_block(existing_text(workspace, name).removeprefix("\ufeff")))
        if re.search(rf"(?<!\S)@(\./)?{re.escape(_IMPORTS[name][1:])}\b", text):
            return None
        if text == _IMPORTS[name][1:]:  # A link, as git checks it out where there are none.
            return None
    if present:
        return present[0]
    # A new CLAUDE.md would stop Claude Code from reading the AGENTS.md files of subfolders.
    return None if any(path.endswith(f"/{AGENTS}") for path in list_paths(workspace).paths) else "CLAUDE.md"


TARGET = Target(render, writes=(*_IMPORTS, ".claude/rules/stillroom-*.md"), signs=("CLAUDE.md", ".claude"))
