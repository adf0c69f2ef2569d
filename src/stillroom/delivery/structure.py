"""The outline in Markdown and Mermaid."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from stillroom.delivery.markdown import bullets, code, one_line, paragraphs, raw_table, sentence
from stillroom.delivery.outline import Outline, direct_uses
from stillroom.delivery.wording import language_title

Naming = Callable[[str], str]


def essentials(outline: Outline, file: Naming = code) -> str:
    facts = {
        "Languages": ", ".join(sentence(language_title(name)) for name in outline.languages),
        "Entry points": ", ".join(map(file, outline.entry_points)),
        "Main outside packages": ", ".join(map(code, outline.packages)),
    }
    return bullets(f"{name}: {text}" for name, text in facts.items() if text)


def layers(outline: Outline, module: Naming = code) -> str:
    parts, uses = outline.main_modules, defaultdict(list)
    for user, used in direct_uses(parts):
        uses[user].append(module(used))
    rows = [(str(part.layer), module(part.name), sentence(part.role), ", ".join(uses[part.name])) for part in parts]
    opening = "The main modules, from the top down. What a module reaches through another is not repeated."
    return paragraphs(opening, raw_table(("layer", "module", "role", "stands on"), rows)) if len(rows) > 1 else ""


def cycles(outline: Outline, module: Naming = code) -> str:
    return bullets(f"These need each other: {', '.join(map(module, cycle))}" for cycle in outline.cycles if cycle)


def diagram(arrows: Iterable[tuple[str, str]], direction: str = "TD") -> str:
    arrows = list(arrows)
    nodes = {name: f"m{place}" for place, name in enumerate(dict.fromkeys(name for pair in arrows for name in pair))}
    lines = [f'    {node}["{_label(name)}"]' for name, node in nodes.items()]
    lines += [f"    {nodes[user]} --> {nodes[used]}" for user, used in arrows]
    return "\n".join(["```mermaid", f"flowchart {direction}", *lines, "```"]) if arrows else ""


def _label(name: str) -> str:
    return re.sub(r"[^\w ./-]|_", lambda found: f"#{ord(found[0])};", one_line(name)) or "?"
