"""Go's `conforms` and `overrides` edges, which no declaration states: a type has an interface's methods, or not."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import dirname

import polars as pl

from stillroom.graph.tables import Row, frame
from stillroom.store.snapshots import Snapshot

Shape = tuple[str, int, str]
"""A method's name, its number of parameters and, if it is not exported, its package."""


@dataclass(eq=False)
class _Member:
    id: str
    file: str
    line: int
    is_interface: bool = False
    methods: dict[Shape, "_Member"] = field(default_factory=dict)
    embedded: list["_Member"] = field(default_factory=list)


def structural_edges(snapshot: Snapshot, go_files: pl.Series) -> pl.DataFrame:
    """Rows like those of `relations`, and not among them."""
    if go_files.is_empty():
        return frame("relations", ())
    is_go = pl.col("file").is_in(go_files.implode())
    entities, relations = (snapshot.table(name).filter(is_go) for name in ("entities", "relations"))
    edges = frame("relations", list(zip(*_edges(_types(entities, relations)), strict=True)))
    key = ["source", "target", "kind"]
    return edges.unique(key, maintain_order=True).join(relations, key, "anti", maintain_order="left")


def _types(entities: pl.DataFrame, relations: pl.DataFrame) -> list[_Member]:
    rows = entities.select("id", "file", "line", "kind", "name", "parent", "parameters", "signature").rows()
    types = {
        entity: _Member(entity, file, line, kind == "protocol")
        for entity, file, line, kind, *_ in rows
        if kind in ("struct", "protocol")
    }
    # `type A B` takes B's fields but not its methods, and is the one kind of type whose signature goes past its name.
    renamings = {row[0] for row in rows if row[3] == "struct" and not row[7].endswith((row[4], "]"))}
    for entity, file, line, kind, name, parent, parameters, _ in rows:
        if kind == "method" and parent in types:
            shape = name, parameters, "" if name[0].isupper() else dirname(file)
            types[parent].methods[shape] = _Member(entity, file, line)
    supertypes = relations.filter(pl.col("kind").is_in(["inherits", "conforms"])).select("source", "target")
    for source, target in supertypes.iter_rows():
        if source in types and target in types and (source not in renamings or types[target].is_interface):
            types[source].embedded.append(types[target])
    return list(types.values())


def _method_set(owner: _Member) -> dict[Shape, _Member]:
    """Its own methods, and those promoted from what it embeds; the shallowest of a name hides the others."""
    methods: dict[str, tuple[Shape, _Member]] = {}
    queue = [owner]
    for holder in queue:
        queue += [inner for inner in holder.embedded if inner not in queue]
        for shape, method in holder.methods.items():
            methods.setdefault(shape[0], (shape, method))
    return dict(methods.values())


def _edges(types: list[_Member]) -> Iterator[Row]:
    methods = {owner: _method_set(owner) for owner in types}
    having: dict[Shape, list[_Member]] = {}
    for owner in types:
        for shape in () if owner.is_interface else methods[owner]:
            having.setdefault(shape, []).append(owner)
    for interface, wanted in methods.items():
        if not interface.is_interface or not wanted:
            continue
        is_private = interface.file.endswith("_test.go")
        for owner in min((having.get(shape, []) for shape in wanted), key=len):
            visible = not is_private or dirname(owner.file) == dirname(interface.file)
            if visible and wanted.keys() <= methods[owner].keys():
                yield owner.file, owner.line, owner.id, interface.id, "conforms"
                for shape, declared in wanted.items():
                    if (method := methods[owner][shape]) is not declared:
                        yield method.file, method.line, method.id, declared.id, "overrides"
