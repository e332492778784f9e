"""Reads JSON that holds variables. It follows only brackets, commas and strings, so NDJSON and near-JSON work too."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from studio.curl.command import Place, Syntax
from studio.curl.credentials import is_credential_name
from studio.curl.findings import MOST_EXAMPLES, Findings, Site
from studio.curl.source import Refusal
from studio.curl.template import Container, Hole, Member, Setting, Text, Typed
from studio.curl.traced import SLOT, Traced

DEEPEST = 128
_TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"\\]++|\\[\s\S])*+")(?P<colon>\s*+:)?|(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<comma>,)
    |(?P<slot>{SLOT})|(?P<word>[^\s"{{}}\[\],{SLOT}]++|"[\s\S]*)""",
    re.VERBOSE,
)
_START = re.compile(rf"""\s*+(?:\{{\s*+(?:["'}}{SLOT}]|\w+\s*:)|\[\s*+(?:[\[{{"\]{SLOT}]|-?\d|true|false|null))""")
_SCALAR = re.compile(r"true|false|-?\d{1,18}(?:\.\d{1,18})?")
_ESCAPES = re.compile(r"""(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))+""")

Part = str | Hole | Typed | Container


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def unescape(inside: str) -> str:
    """The text of a JSON string, given without its quotes."""
    return _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"').encode(errors="replace").decode(), inside)


@dataclass(slots=True)
class _Level:
    opening: str = ""
    key: str = ""
    members: list[Member] = field(default_factory=list)
    lead: list[Part] = field(default_factory=list)
    value: list[Part] = field(default_factory=list)

    def end_member(self, separator: str) -> None:
        self.members.append(Member(_merged(self.lead), _merged(self.value), separator))
        self.lead, self.value = [], []

    def flat(self) -> list[Part]:
        parts: list[Part] = [self.opening]
        for member in self.members:
            parts += [*member.lead, *member.value, member.separator]
        return [*parts, *self.lead, *self.value]


def read_json(source: Traced, findings: Findings) -> Text:
    levels, position = [_Level()], 0
    for found in _TOKEN.finditer(source.text):
        level, gap, position = levels[-1], source.text[position : found.start()], found.end()
        if found["comma"] and level.opening:
            level.end_member(gap + ",")
        elif found["close"] and level.opening:
            level.end_member("")
            levels.pop()
            levels[-1].value += _closed(level, gap + found[0], nested=len(levels) > 1)
        else:
            (level.value if level.value else level.lead).append(gap)
            if found["colon"]:
                level.key = found["string"][1:-1]
                findings.colour(Syntax.JSON_KEY, source.between(*found.span("string")))
                (level.value if level.value else level.lead).extend(_key(source, found, findings))
            elif found["open"]:
                if len(levels) > DEEPEST and SLOT in source.text:
                    raise Refusal(f"This JSON is nested over {DEEPEST} deep.", source.between(*found.span()))
                levels.append(_Level(found[0], level.key))
            else:
                level.value += _leaf(source, found, level.key, findings)
    return _merged([*(part for level in levels for part in level.flat()), source.text[position:]])


def _closed(level: _Level, closing: str, nested: bool) -> list[Part]:
    if all(isinstance(part, str) for member in level.members for part in (*member.lead, *member.value)):
        return [*_merged([*level.flat(), closing])]
    return [Container(level.opening, tuple(level.members), closing, nested)]


def _key(source: Traced, found: re.Match[str], findings: Findings) -> Text:
    if SLOT not in found[0]:
        return (found[0],)
    site = Site(Place.JSON, setting=Setting.JSON_STRING, decode=unescape)
    return ('"', *findings.text(source.group(found, "string")[1:-1], site), '"', found["colon"])


def _leaf(source: Traced, found: re.Match[str], key: str, findings: Findings) -> Text:
    start, end = found.span()
    if found["slot"]:
        return findings.text(source[start:end], Site(Place.JSON, key, is_credential_name(key), Setting.JSON_VALUE))
    if not found["string"]:
        findings.colour(Syntax.JSON_LITERAL, span := source.between(start, end))
        if len(findings.examples) < MOST_EXAMPLES and _SCALAR.fullmatch(found[0]) and not source.slots[start]:
            with suppress(ValueError):
                findings.suggest(key, json.loads(found[0]), span, Place.JSON)
        return (
            findings.text(source[start:end], Site(Place.JSON, key, False, Setting.JSON_STRING))
            if SLOT in found[0]
            else (found[0],)
        )
    findings.colour(Syntax.JSON_STRING, source.between(start, end))
    site = Site(Place.JSON, key, is_credential_name(key), Setting.JSON_STRING, unescape)
    inside = findings.value(source[start + 1 : end - 1], site, example=str)
    if len(inside) == 1 and isinstance(inside[0], Hole):
        return (replace(inside[0], setting=Setting.JSON_QUOTES),)
    return ('"', *inside, '"')


def _merged(parts: list[Part]) -> Text:
    merged: list[Part] = []
    for plain, run in groupby(parts, lambda part: isinstance(part, str)):
        group = list(run)
        merged += ["".join(map(str, group))] if plain else group
    return tuple(part for part in merged if part)
