"""Long curl commands, of three shapes."""

import json

from tests.benchmarks.job import item


def json_body(size):
    body = json.dumps({"question": "{question}", **item(0, size * 5 // 8)}, indent=2)
    return f"curl https://harbour.example/notices -H 'Accept: application/json' --json '{body}'"


def headers(size):
    lines = (f"  -H 'X-Field-{number:06}: value number {number:06}'" for number in range(size // 45))
    return " \\\n".join(["curl https://harbour.example/notices", *lines])


def inputs(size):
    pairs = (f"field_{number:06}={{input_{number:06}}}" for number in range(size // 28))
    return f"curl 'https://harbour.example/notices?{'&'.join(pairs)}'"


SHAPES = {"a JSON body": json_body, "many headers": headers, "many inputs": inputs}
