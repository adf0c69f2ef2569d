"""The limits and names that the server and its client share."""

HOST, PORT = "127.0.0.1", 18420
SERVICE_HEADER = "x-tdai-service-id"
MAX_BODY_BYTES = 1 << 20
MAX_BATCH = 100
MAX_CONTENT = 8192
MAX_QUERY = 2048
MAX_NAME = 512
"""For a session id or a scene's path."""
MAX_SERVICE_ID = 128
