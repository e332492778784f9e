"""Runs in LangChain's own environment: lists the tools of each server given, and calls every one."""

import asyncio
import json
import sys

from langchain_mcp_adapters.client import MultiServerMCPClient


async def call_all(tools):
    return {tool.name: await tool.ainvoke({"package": "left-pad"}) for tool in tools}


async def current(server):
    results = await call_all(await MultiServerMCPClient({"npm and pypi": server}).get_tools())
    return {name: blocks[0]["text"] for name, blocks in results.items()}


async def pinned(server):
    async with MultiServerMCPClient({"npm and pypi": server}) as client:
        return await call_all(client.get_tools())


if __name__ == "__main__":
    form = {"current": current, "pinned": pinned}[sys.argv[1]]
    print(json.dumps([asyncio.run(form(server)) for server in json.loads(sys.argv[2])]))
