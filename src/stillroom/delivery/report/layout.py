"""Places the main modules in rows, a band for each layer."""

from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from stillroom.delivery.outline import by_importance, direct_uses, parts_of
from stillroom.graph.panorama.model import Module, Panorama

WIDTH = 1100
MOST_SHOWN = 32
_IN_A_ROW = 6
_GUTTER, _BOX_WIDTH, _BOX_HEIGHT, _ROW_HEIGHT = 70, 164, 38, 58
_LABEL_LENGTH = 21
_HOT_SPOTS, _UPWARD_SHOWN = 3, 6
_LEAN = 130


class Box(NamedTuple):
    module: Module
    label: str
    x: float
    """Of its centre."""
    y: float
    in_cycle: bool
    is_hot: bool


class Arrow(NamedTuple):
    source: int
    target: int
    path: str
    kind: str
    """`direct`, or `upward` against the layers. An `implied` one shows only while one of its ends is pointed at."""


class Band(NamedTuple):
    layer: int
    top: int
    height: int


class ModuleMap(NamedTuple):
    boxes: list[Box]
    arrows: list[Arrow]
    bands: list[Band]
    height: int
    width: int = WIDTH
    box_width: int = _BOX_WIDTH
    box_height: int = _BOX_HEIGHT


def lay_out(panorama: Panorama) -> ModuleMap:
    shown = by_importance(panorama)[:MOST_SHOWN]
    cyclic = {name for cycle in panorama.cycles for name in cycle}
    hot = sorted((module for module in shown if module.fan_in > 1), key=lambda module: -module.fan_in)[
        : min(_HOT_SPOTS, len(shown) // 4)
    ]
    boxes: dict[str, Box] = {}
    bands, top = [], 0

    def beneath_its_users(module: Module) -> float:
        users = [boxes[link.source].x for link in panorama.links if link.target == module.name and link.source in boxes]
        return fmean(users or [WIDTH / 2])

    for layer, members in groupby(sorted(shown, key=lambda m: -(m.layer or 0)), lambda module: module.layer or 0):
        ordered, start = sorted(members, key=beneath_its_users), top
        rows = -(-len(ordered) // _IN_A_ROW)
        for row in (ordered[number::rows] for number in range(rows)):
            for place, module in enumerate(row):
                # Rows lean left and right by turns, so that an arrow that skips one does not run behind its boxes.
                room = (WIDTH - _GUTTER) / len(row)
                lean = min(_LEAN, (room - _BOX_WIDTH) / 2) * (-1) ** (top // _ROW_HEIGHT) * (len(shown) > 1)
                x = round(_GUTTER + room * (place + 0.5) + lean)
                y = top + _ROW_HEIGHT / 2
                boxes[module.name] = Box(module, _label(module.name), x, y, module.name in cyclic, module in hot)
            top += _ROW_HEIGHT
        bands.append(Band(layer, start, top - start))
    return ModuleMap(list(boxes.values()), _arrows(panorama, boxes), bands, top)


def _arrows(panorama: Panorama, boxes: dict[str, Box]) -> list[Arrow]:
    direct = set(direct_uses([part for part in parts_of(panorama) if part.name in boxes]))
    places, arrows = {name: place for place, name in enumerate(boxes)}, list[Arrow]()
    for link in sorted(panorama.links, key=lambda link: -link.uses):
        if link.source in boxes and link.target in boxes:
            start, end = boxes[link.source], boxes[link.target]
            is_upward = link.upward and not link.deferred
            kind = "upward" if is_upward else "direct" if (link.source, link.target) in direct else "implied"
            if is_upward and sum(arrow.kind == "upward" for arrow in arrows) >= _UPWARD_SHOWN:
                kind = "upward implied"
            edge, aside = (_BOX_HEIGHT / 2, 0) if end.y > start.y else (-_BOX_HEIGHT / 2, 24)
            x1, y1, x2, y2 = start.x + aside, start.y + edge, end.x + aside, end.y - edge
            bend = (y2 - y1) / 2 + edge / 2
            path = f"M{x1} {y1}C{x1} {y1 + bend} {x2} {y2 - bend} {x2} {y2}"
            arrows.append(Arrow(places[link.source], places[link.target], path, kind))
    return arrows


def _label(name: str) -> str:
    """As many of the last folders as fit."""
    while len(name) > _LABEL_LENGTH and "/" in name:
        name = name.partition("/")[2]
    return name if len(name) <= _LABEL_LENGTH else f"…{name[1 - _LABEL_LENGTH :]}"
