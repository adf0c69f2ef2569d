"""A repository seen from above: its modules with their roles and layers, and where its weight lies."""

from stillroom.graph.panorama.build import build_panorama
from stillroom.graph.panorama.model import Gap, Panorama
from stillroom.graph.panorama.render import mermaid, profile

__all__ = ["Gap", "Panorama", "build_panorama", "mermaid", "profile"]
