import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.calls.arguments import check_arguments
from studio.calls.plain_arguments import plain_validator
from tests.support.binding import schema_of

NAMES = st.sampled_from("ab")
NUMBERS = st.sampled_from([-1, 0, 1, 2, 1.0, 1.5, 2**53 + 1, 10**30, 10**400])
VALUES = NUMBERS | st.sampled_from([None, True, False, "", "1", "ab", "😀", "true", [], {}])
RULES = {
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), NUMBERS),
    **dict.fromkeys(("minLength", "maxLength"), st.integers(0, 2)),
    "enum": st.lists(VALUES, min_size=1),
    "const": VALUES,
    "default": VALUES,
}
PROPERTIES = st.builds(
    lambda kind, rules: {"type": kind, **dict(rules)},
    st.sampled_from(["string", "integer", "number", "boolean", "array", ["string", "null"]]),
    st.lists(st.one_of(st.tuples(st.just(name), rule) for name, rule in RULES.items()), max_size=2),
)


@settings(max_examples=500, deadline=None)
@given(st.dictionaries(NAMES, PROPERTIES), st.lists(NAMES, unique=True), st.lists(st.dictionaries(NAMES, VALUES)))
def test_what_it_passes_a_full_check_passes_unmended(properties, required, calls):
    schema = {"type": "object", "properties": properties, "required": required}
    full = schema | {"minProperties": 0}
    assert plain_validator(full) is None
    plain = plain_validator(schema)
    for arguments in filter(plain.isinstance_python, calls) if plain else ():
        assert repr(check_arguments(schema, arguments)) == repr(check_arguments(full, arguments))


@pytest.mark.parametrize(
    ("schema", "passed", "refused"),
    [
        ({"type": "integer", "minimum": 0, "description": "A count"}, 0, -1),
        ({"type": "string", "maxLength": 1, "x-slashes": True}, "😀", "ab"),
        ({"type": "string", "enum": ["a", 1]}, "a", 1),
        ("number", 1, True),
        ("boolean", True, 1),
    ],
)
def test_usual_inputs_need_no_full_check(schema, passed, refused):
    plain = plain_validator(schema_of(v=schema))
    assert plain.isinstance_python({"v": passed})
    assert not plain.isinstance_python({"v": refused})
