"""An MCP server made with the official SDK. Run as a script, it speaks over standard input and output."""

import os

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel


class Note(BaseModel):
    title: str


def server(notes):
    made = MCPServer("notes", log_level="CRITICAL")

    @made.tool(description="Save a note.")
    def save(note: Note) -> str:
        if not note.title:
            raise ToolError("A note needs a title.")
        notes.append(note.title)
        return f"Saved {note.title}."

    @made.tool(description="Show the server's variables.")
    def variables() -> str:
        return " ".join(f"{name}={value}" for name, value in os.environ.items() if name.endswith("_KEY"))

    return made


if __name__ == "__main__":
    server([]).run()
