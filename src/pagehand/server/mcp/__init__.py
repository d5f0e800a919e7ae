"""`McpTools`: the tools of an MCP server, through the official client."""
