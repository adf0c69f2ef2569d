"""The read tools that the Claude analyst and the MCP server share. None can leave the indexed files."""

from typing import Any

from stillroom.tools.checking import try_check
from stillroom.tools.reading import read_lines, search_code
from stillroom.tools.structure import graph, panorama
from stillroom.tools.tool import Tool
from stillroom.tools.view import GraphView

__all__ = ["READ_TOOLS", "GraphView", "Tool"]

READ_TOOLS: dict[str, Tool[GraphView, Any]] = {
    tool.name: tool for tool in (read_lines, search_code, graph, panorama, try_check)
}
