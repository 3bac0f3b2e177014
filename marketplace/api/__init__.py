"""The HTTP and websocket routes for programs."""
