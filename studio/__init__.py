"""Curlsmith turns a curl command into an MCP tool."""
