"""The store as an MCP server, at /mcp."""
