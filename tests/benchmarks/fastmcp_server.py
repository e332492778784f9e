"""FastMCP, tuned. It runs in an environment of its own: `fastmcp_server.py DESCRIPTION API_KEY [PORT]`."""

import asyncio
import json
import sys
from importlib import import_module
from pathlib import Path

import httpx2
from fastmcp import FastMCP

path, key, *port = sys.argv[1:]
description = json.loads(Path(path).read_bytes())
client = httpx2.AsyncClient(
    base_url=description["servers"][0]["url"],
    headers={"Authorization": f"Bearer {key}"},
    limits=httpx2.Limits(max_connections=None),
    timeout=300,
    trust_env=False,
)
server = FastMCP.from_openapi(description, client, validate_output=False)
if port:
    options = {"http": "httptools", "access_log": False, "timeout_keep_alive": 600}
    run = asyncio.run if sys.platform == "win32" else import_module("uvloop").run
    run(server.run_http_async(False, host="127.0.0.1", port=int(*port), json_response=True, uvicorn_config=options))
else:
    server.run(show_banner=False)
