"""Curlsmith and its peers, each set up for the same tools."""

import json
import socket
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, Popen

import psutil
import yaml

from tests.benchmarks.client import Client
from tests.benchmarks.job import API_KEY, MEMBERS, item
from tests.support.installs import npm_folder, python_with
from tests.support.serving import SERVER_KEY, Home

DESCRIPTION = "Get the notices of one harbour"
NUMBER = {"type": "integer", "minimum": 0, "description": "The harbour's number"}
LANGUAGE = {"type": "string", "description": "A language code"}
START_SECONDS = 120


def routes(count):
    """Each tool's name, and its route in the API."""
    return ["items", "slow", "sized", *(f"route_{number}" for number in range(3, count))]


class Contender:
    """`count` tools of the API at `api`, in `folder`, which is also its home."""

    name: str
    variables: dict[str, str]
    structured = True

    def __init__(self, folder, api, count):
        self.home = Home(folder)
        self.write_tools(api, routes(count))

    def start(self, command, **pipes):
        return Popen(command, env=self.home.environment | self.variables, cwd=self.home.folder, **pipes)

    @contextmanager
    def serving(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with self.start(self.http(port), stdin=DEVNULL, stdout=DEVNULL) as process:
            try:
                _wait_for_port(port, process)
                yield Server(self, port, psutil.Process(process.pid))
            finally:
                process.terminate()

    def check(self, result, number):
        """Fail unless the result holds that item, whole."""
        expected = item(number)
        assert not result.get("isError") and json.loads(result["content"][0]["text"]) == expected, result
        assert not self.structured or result["structuredContent"] == expected, result


class Curlsmith(Contender):
    name = "Curlsmith"
    variables = {"CURLSMITH_SECRET_HARBOUR_KEY": API_KEY}  # noqa: RUF012

    def write_tools(self, api, names):
        schema = {"type": "object", "required": ["number"], "properties": {"number": NUMBER, "language": LANGUAGE}}
        fields = [{"name": member, "path": member} for member in MEMBERS]
        for name in names:
            curl = f"curl '{api}/{name}/{{number}}?language={{language}}' -H \"Authorization: Bearer $HARBOUR_KEY\""
            self.home.write_tool(name, curl, description=DESCRIPTION, inputSchema=schema, output_fields=fields)

    def stdio(self):
        return [self.home.program, "serve", "--stdio"]

    def http(self, port):
        return [self.home.program, "serve", "--port", str(port)]


class FastMcp(Contender):
    name = "FastMCP"
    variables = {  # noqa: RUF012
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "FASTMCP_TELEMETRY_MODE": "off",
        "FASTMCP_LOG_LEVEL": "ERROR",
    }

    def write_tools(self, api, names):
        reply = {"type": "object", "properties": {member: {} for member in MEMBERS}}
        operation = {
            "description": DESCRIPTION,
            "parameters": [
                {"name": "number", "in": "path", "required": True, "schema": NUMBER},
                {"name": "language", "in": "query", "schema": LANGUAGE},
            ],
            "responses": {"200": {"description": "OK", "content": {"application/json": {"schema": reply}}}},
        }
        description = {
            "openapi": "3.1.0",
            "info": {"title": "Harbours", "version": "1"},
            "servers": [{"url": api}],
            "paths": {f"/{name}/{{number}}": {"get": {"operationId": name, **operation}} for name in names},
        }
        (self.home.folder / "openapi.json").write_text(json.dumps(description), encoding="utf-8")

    def stdio(self):
        python = python_with("fastmcp==4.2.12", "httptools", *["uvloop"] * (sys.platform != "win32"))
        return [python, "-P", Path(__file__).with_name("fastmcp_server.py"), "openapi.json", API_KEY]

    def http(self, port):
        return [*self.stdio(), str(port)]


class Toolbox(Contender):
    """Its own binary, without the Node script that launches it. It gives no structured content."""

    name = "Toolbox"
    variables = {}  # noqa: RUF012
    structured = False

    def write_tools(self, api, names):
        source = {"kind": "source", "name": "api", "type": "http", "baseUrl": api, "allowPrivateNetworks": True}
        tool = {
            "kind": "tool",
            "type": "http",
            "source": "api",
            "method": "GET",
            "description": DESCRIPTION,
            "headers": {"Authorization": f"Bearer {API_KEY}"},
            "pathParams": [{"name": "number", "type": "integer", "description": NUMBER["description"]}],
            "queryParams": [{"name": "language", "required": False, **LANGUAGE}],
        }
        documents = [source, *(tool | {"name": name, "path": f"/{name}/{{{{.number}}}}"} for name in names)]
        (self.home.folder / "tools.yaml").write_text(yaml.safe_dump_all(documents), encoding="utf-8")

    def stdio(self):
        return [*self._command(), "--stdio"]

    def http(self, port):
        return [*self._command(), "--address", "127.0.0.1", "--port", str(port)]

    def _command(self):
        [program] = npm_folder("@toolbox-sdk/server@1.12.0").glob("node_modules/@toolbox-sdk/server-*/bin/toolbox*")
        program.chmod(0o755)
        return [program, "--config", "tools.yaml", "--disable-version-check", "--log-level", "ERROR"]


@dataclass(frozen=True)
class Server:
    contender: Contender
    port: int
    process: psutil.Process

    async def connect(self, era):
        return await Client.connect(self.port, SERVER_KEY, era)

    def megabytes(self):
        """Resident memory, with that of its child processes."""
        total = 0
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])


def _wait_for_port(port, process):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError(f"{process.args} did not start.")
