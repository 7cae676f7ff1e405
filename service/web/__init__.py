"""The viewer, and the server that puts it and MCP on HTTP."""
