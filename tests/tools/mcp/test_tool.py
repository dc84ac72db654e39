import re
from itertools import product
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from mcp import types

from tests.support.loopback import Loopback, json_response
from tools.contract import inline_schema
from tools.mcp.servers import McpServer
from tools.mcp.tool import adopt, tool_name


def adopted(schema, server="shop", name="find"):
    link = SimpleNamespace(server=McpServer(server, "stdio"))
    return adopt(link, types.Tool(name=name, input_schema=schema))


@given(st.text(), st.text())
def test_any_name_is_valid_for_chat_completions_and_unlike_ours(server, tool):
    assert re.fullmatch(r"mcp_[A-Za-z0-9_-]{1,60}", tool_name(server, tool))


def test_no_two_tools_share_a_name():
    awkward = ["a", "a_", "_a", "a__a", "a.a", "a-a", "地图", "天气", "x" * 70, "x" * 71, "", "_"]
    pairs = list(product(awkward, awkward))
    assert len({tool_name(*pair) for pair in pairs}) == len(pairs)


def test_braces_in_a_name_are_shown_as_they_are():
    assert adopted({}, "{x", "{0.y}").describe({}).en == "Using {x: {0.y}"


def test_references_are_written_out_for_the_model_and_still_checked():
    schema = {"properties": {"n": {"$ref": "#/$defs/N"}}, "$defs": {"N": {"type": "integer"}}}
    tool = adopted(schema)
    assert tool.parameters == {"type": "object", "properties": {"n": {"type": "integer"}}}
    assert tool.faults({"n": "x"}) == ["n: 'x' is not of type 'integer'"]


def test_a_schema_that_is_broken_or_lives_elsewhere_is_left_to_the_server():
    assert adopted({"properties": {"n": {"type": "whole"}}}).faults({"n": 1}) == []
    with Loopback(lambda _: json_response({"type": "string"})) as elsewhere:
        assert adopted({"properties": {"n": {"$ref": elsewhere.url}}}).faults({"n": 1}) == []
    assert elsewhere.received == []


def test_an_argument_may_have_the_name_of_a_schema_keyword():
    names = {name: {"type": "string"} for name in ("definitions", "$defs", "title", "$ref")}
    schema = {"type": "object", "properties": names}
    assert inline_schema(schema | {"title": "Words", "definitions": {}}) == schema
