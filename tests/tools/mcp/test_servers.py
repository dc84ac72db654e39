import json

import pytest

from language.phrase import PlainError
from tools.mcp.servers import McpServer, parse_servers

SECRET = "sk-very-secret-123"


def settings(**servers):
    return json.dumps({"mcpServers": servers})


def test_both_kinds_of_server_are_read_and_disabled_ones_are_left_out():
    text = settings(
        local={"command": "npx", "args": ["-y", 8080], "env": {"DEBUG": True}, "cwd": "/srv"},
        remote={"type": "http", "url": "https://a.test/mcp", "headers": {"X-Key": "k"}},
        older={"url": "https://a.test/sse"},
        off={"command": "npx", "disabled": True},
    )
    assert parse_servers(text) == (
        McpServer("local", "stdio", "npx", ("-y", "8080"), (("DEBUG", "true"),), "/srv"),
        McpServer("remote", "http", url="https://a.test/mcp", headers=(("X-Key", "k"),)),
        McpServer("older", "sse", url="https://a.test/sse"),
    )
    assert len({parse_servers(text), parse_servers(text)}) == 1


@pytest.mark.parametrize("text", ["", " \n", "{}", '{"mcpServers": {}}'])
def test_empty_settings_give_no_servers(text):
    assert parse_servers(text) == ()


@pytest.mark.parametrize("form", ["%s", '{"servers": %s}', '\ufeff{"mcpServers": %s}'])
def test_the_forms_that_people_paste_mean_the_same(form):
    assert parse_servers(form % '{"a": {"command": "x"}}') == (McpServer("a", "stdio", "x"),)


def test_printing_a_server_shows_no_secret():
    text = settings(
        a={"command": "x", "args": [SECRET], "env": {"KEY": SECRET}},
        b={"url": f"https://a.test/{SECRET}", "headers": {"Authorization": SECRET}},
    )
    assert SECRET not in repr(parse_servers(text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'{{\n"a": "{SECRET}" oops}}', "line 2"),
        (f'["{SECRET}"]', "should look like"),
        (f'{{"command": "{SECRET}"}}', "should look like"),
        (settings(a={"env": {"KEY": SECRET}}), "either a “command” or a “url”"),
        (settings(a={"command": "x", "url": "http://a.test"}), "either a “command” or a “url”"),
        (settings(a={"command": ["x", SECRET]}), "“command” must be text"),
        (settings(a={"command": "x", "args": SECRET}), "“args” must be a list"),
        (settings(a={"command": "x", "env": {"KEY": [SECRET]}}), "“env” must be pairs"),
        (settings(a={"command": "x", "disabled": "false"}), "true or false"),
        (settings(a={"url": f"a.test/{SECRET}"}), "http://"),
        (settings(a={"url": f"http://a.test:{SECRET}"}), "http://"),
        (settings(a={"url": "http://a.test", "headers": {"K": f"{SECRET}\nB: c"}}), "line breaks"),
    ],
)
def test_a_mistake_is_named_without_quoting_a_secret(text, cause):
    with pytest.raises(PlainError) as refusal:
        parse_servers(text)
    assert cause in refusal.value.phrase.en
    assert SECRET not in repr(refusal.value.phrase)
