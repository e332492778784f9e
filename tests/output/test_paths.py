import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from studio.output.paths import MISSING, PathError, locations, parse_path, picks, resolve, write_path
from studio.output.picking import choices

REPLY = {
    "a": {"b": 1, "0": "zero", "null": None},
    "dist-tags": {"latest": "2.0"},
    "two words": 2,
    "rows": [{"n": "x", "t": [{"v": 1}, {}]}, {"m": 0}, {"n": "z", "t": []}],
    "versions": {"1.2.3": {"size": 5}, 'q"]': 6},
    "output": [3, {"type": True, "id": "a"}, {"type": 1, "id": "b"}, {"type": "m]", "id": "c"}, {"type": None}],
}
NAMES = st.text() | st.sampled_from(["0", "-1", "00", "", ".", "[]", "a.b", " a", "type", "$", "a=1", "\n"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=12,
)


def nodes(value, location=()):
    yield location, value
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        yield from nodes(member, (*location, key))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", REPLY),
        (".", REPLY),
        ("a.b", 1),
        (" .a.b ", 1),
        ("a.null", None),
        ("dist-tags.latest", "2.0"),
        ("two words", 2),
        ("a.0", "zero"),
        ("rows.0.n", "x"),
        ("rows[0].n", "x"),
        ("rows.[0].n", "x"),
        ("rows[-1].n", "z"),
        ("rows.-1.n", "z"),
        ("rows[].n", ["x", None, "z"]),
        ("rows[].t[].v", [[1, None], None, []]),
        ('versions["1.2.3"].size', 5),
        (r'versions["q\"]"]', 6),
        ('output[type="m]"].id', "c"),
        ("output[type=1].id", "b"),
        ("output[type=1.0].id", "b"),
        ("output[ type = true ].id", "a"),
        ('output["type"=null]', {"type": None}),
        ("a[0]", MISSING),
        ('rows["0"]', MISSING),
        ("rows.3", MISSING),
        ("rows[-4]", MISSING),
        ("a[]", MISSING),
        ("a.null.x", MISSING),
        ("dist-tags.latest.0", MISSING),
        ('output[type="none"]', MISSING),
    ],
)
def test_a_path_gives(path, expected):
    assert resolve(parse_path(path), REPLY) == expected


@pytest.mark.parametrize(
    ("path", "position", "advice"),
    [
        ("a..b", 2, "a name"),
        ("a.", 2, "a name"),
        ("a[", 2, "every item"),
        ("a[*].b", 2, "[] for every item"),
        ("a[1:2]", 2, "[0] for one"),
        ("a[0]b", 4, "`.` or `[`"),
        ('a["b]', 2, "double quotes"),
        ('a."b.c"', 2, '["any name"]'),
        ("a[type=message]", 7, "JSON value"),
        ('a[type="m"', 10, "`]`"),
        ("a]", 1, "`.` or `[`"),
    ],
)
def test_a_fault_names_its_position(path, position, advice):
    with pytest.raises(PathError) as caught:
        parse_path(path)
    assert (f"at character {position + 1}:" if position < len(path) else "ends too soon") in str(caught.value)
    assert advice in str(caught.value)
    assert path in str(caught.value)


@given(st.text('ab01.[]"=- \\'))
def test_any_text_is_a_path_that_survives_writing_or_a_fault(text):
    try:
        path = parse_path(text)
    except PathError as error:
        assert text in str(error)
    else:
        assert parse_path(write_path(path)) == path


@given(JSON)
@example(REPLY)
def test_the_path_of_any_clicked_node_resolves_to_that_node(root):
    for location, value in nodes(root):
        path = parse_path(choices(root, location)[0].path)
        assert resolve(path, root) is value
        assert [found for found, _ in locations(path, root)] == [location]


@given(JSON)
@example(REPLY)
def test_marks_agree_with_what_each_choice_finds(root):
    everywhere = [location for location, _ in nodes(root)]
    for path in {choice.path for location in everywhere for choice in choices(root, location)}:
        found = [location for location, _ in locations(parse_path(path), root)]
        assert found
        assert found == [location for location in everywhere if picks(parse_path(path), root, location)]


@pytest.mark.parametrize(("path", "expected"), [("item[].id", ["1"]), ("item.0.id", "1"), ('item[id="1"].id', "1")])
def test_a_lone_xml_element_is_a_list_of_one(path, expected):
    assert resolve(parse_path(path), {"item": {"id": "1"}}, xml=True) == expected
