"""The panorama as a page of Markdown and as a Mermaid diagram. Names from the repository stay text in both."""

import re
from collections.abc import Iterator, Sequence

from stillroom.graph.panorama.model import Gap, Link, Module, Panorama, Ranked

SHOWN_MODULES = 25
SHOWN_ITEMS = 6
_ENOUGH_COMMITS = 10
_ENTRY_POINTS = {"command": "Commands", "main": "Programs", "library": "Library roots"}
_DISAGREEMENTS = {"undeclared": "Imported but not declared", "unused": "Declared but never imported"}


def profile(panorama: Panorama, gaps: Sequence[Gap] = ()) -> str:
    """The project profile: one page, whatever the size of the repository."""
    languages = ", ".join(f"{language} {count:,}" for language, count in panorama.lines.items())
    files = ", ".join(f"{count:,} {role}" for role, count in panorama.files.items())
    sections = {
        "Modules": _modules(panorama),
        "Entry points": _entry_points(panorama),
        "Hot spots": _hot_spots(panorama),
        "Cycles": _cycles(panorama),
        "Outside packages": _outside(panorama),
        "Gaps": _item("No recipe covers these yet", [gap.dimension for gap in gaps or panorama.gaps], 30),
    }
    bodies = {title: "\n".join(lines) for title, lines in sections.items()}
    opening = [f"# Project profile: {_code(panorama.name)}", f"Lines of source: {languages}. Files: {files}."]
    return "\n\n".join([*opening, *(f"## {title}\n\n{body}" for title, body in bodies.items() if body)])


def mermaid(panorama: Panorama) -> str:
    """The main modules. An arrow that a longer path implies is left out, and one against the layers is dotted."""
    shown = _shown(panorama)
    nodes = {module.name: f"m{i}" for i, module in enumerate(shown)}
    links = [link for link in panorama.links if link.source in nodes and link.target in nodes]
    lines, beneath = ["flowchart TD"], dict[str, set[str]]()
    for module in shown:
        label = re.sub(r"[^\w ./…@-]", lambda found: f"#{ord(found[0])};", _short(module.name))
        lines.append(f'    {nodes[module.name]}["{label}<br/>{module.role}"]')
    for module in reversed(shown):
        direct = [link.target for link in links if link.source == module.name and not link.upward]
        implied = {name for target in direct for name in beneath[target]}
        beneath[module.name] = {*direct, *implied}
        lines += [f"    {nodes[module.name]} --> {nodes[target]}" for target in direct if target not in implied]
    lines += [f"    {nodes[link.source]} -.-> {nodes[link.target]}" for link in _upward(links)[:SHOWN_ITEMS]]
    return "\n".join(lines)


def _shown(panorama: Panorama) -> list[Module]:
    """The largest and the most used, from the top layer down."""
    modules = [module for module in panorama.modules if module.layer is not None]
    main = sorted(modules, key=lambda module: -module.lines * (1 + module.fan_in) ** 0.5)[:SHOWN_MODULES]
    return sorted(main, key=lambda module: (-(module.layer or 0), -module.lines))


def _modules(panorama: Panorama) -> Iterator[str]:
    shown = _shown(panorama)
    yield "A module stands on those in lower layers.\n"
    yield "| layer | module | role | files | lines | used by | uses |\n|--:|---|---|--:|--:|--:|--:|"
    for m in shown:
        name = _code(_short(m.name)).replace("|", "\\|")
        yield f"| {m.layer} | {name} | {m.role} | {m.files:,} | {m.lines:,} | {m.fan_in} | {m.fan_out} |"
    others: dict[str, list[str]] = {}
    for module in panorama.modules:
        if module not in shown:
            title = "Smaller modules" if module.layer is not None else f"{module.role.capitalize()} code"
            others.setdefault(title, []).append(_code(_short(module.name)))
    yield from [""] * bool(others)
    for title, names in others.items():
        yield from _item(title, names)


def _entry_points(panorama: Panorama) -> Iterator[str]:
    for kind, title in _ENTRY_POINTS.items():
        points = [point for point in panorama.entry_points if point.kind == kind]
        named = [f"{_code(p.name)} ({_code(p.location)})" if kind == "command" else _code(p.location) for p in points]
        yield from _item(title, named)


def _hot_spots(panorama: Panorama) -> Iterator[str]:
    def counted(ranking: list[Ranked]) -> list[str]:
        return [f"{_code(_short(found.name))} {found.count:,}" for found in ranking[:SHOWN_ITEMS]]

    called = panorama.most_called[:SHOWN_ITEMS]
    named = [f"{_code(found.name)} {found.count:,} ({_code(_short(found.location))})" for found in called]
    yield from _item("Most called, by callers in other files", named)
    yield from _item("Files that most others use", counted(panorama.fan_in))
    yield from _item("Files that use most others", counted(panorama.fan_out))
    if panorama.commits >= _ENOUGH_COMMITS:
        yield from _item(f"Most changed in {panorama.commits:,} recent commits", counted(panorama.churn))


def _cycles(panorama: Panorama) -> Iterator[str]:
    for cycle in panorama.cycles[:SHOWN_ITEMS]:
        yield from _item(f"{len(cycle)} modules need each other", [_code(_short(name)) for name in cycle])
    groups = {name: number for number, cycle in enumerate(panorama.cycles) for name in cycle}
    closing = [link for link in _upward(panorama.links) if groups.get(link.source, -1) == groups.get(link.target)]
    named = [f"{_code(f'{_short(link.file)}:{link.line}')} → {_code(_short(link.target))}" for link in closing]
    yield from _item("Uses against the layers", named)


def _upward(links: list[Link]) -> list[Link]:
    return sorted((link for link in links if link.upward and not link.deferred), key=lambda link: -link.uses)


def _outside(panorama: Panorama) -> Iterator[str]:
    named = [_code(f"{found.name} {found.version}".strip()) for found in panorama.outside]
    yield from _item("Declared, the most imported first", named, 2 * SHOWN_ITEMS)
    for status, title in _DISAGREEMENTS.items():
        differing = (found for found in panorama.disagreements if found.status == status)
        yield from _item(title, [f"{_code(found.name)} ({_code(found.location)})" for found in differing])


def _item(title: str, entries: list[str], limit: int = SHOWN_ITEMS) -> Iterator[str]:
    if entries:
        more = f" and {len(entries) - limit:,} more" if len(entries) > limit else ""
        yield f"- {title}: {', '.join(entries[:limit])}{more}"


def _short(path: str) -> str:
    """Without the folders that only spell out a JVM package's publisher."""
    return re.sub(r"src/\w+/(?:java|kotlin)/(?:[^/]+/)+(?=[^/]+/[^/]+$)", "…/", path)


def _code(text: str) -> str:
    return "`" + "".join(c if c.isprintable() and c != "`" else "?" for c in text[:200]) + "`"
