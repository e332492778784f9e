"""MCP over SSE, Streamable HTTP and stdio."""
