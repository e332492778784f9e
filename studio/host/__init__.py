"""The hosted service: the same pipeline and MCP server, for many accounts."""
