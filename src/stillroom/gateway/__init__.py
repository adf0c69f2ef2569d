"""The v2 conversation API: its server and its bulk client."""
