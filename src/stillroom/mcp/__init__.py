"""The MCP server, and its registration with the clients that start it."""
