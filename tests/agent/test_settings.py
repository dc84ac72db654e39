"""Settings as people really type them, and what a visitor may change."""

import stat
from dataclasses import replace
from pathlib import Path

import pytest

from agent.settings import load_settings
from agent.settings.choices import Choices
from agent.settings.layers import save
from agent.settings.typed import parse_settings, visitor_settings
from language.phrase import PlainError

HOST = {"OPENAI_API_KEY": "sk-host", "PLAINPLAN_SEARCH": "ddgs", "TAVILY_API_KEY": "tvly-host"}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLAINPLAN_HOME", str(tmp_path / "home"))
    return tmp_path


def connection():
    model = load_settings().model
    return model.base_url, model.api_key


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_dotenv_saved_on_windows_is_read(here, encoding):
    text = 'OPENAI_API_KEY = " sk-a$b "\r\n# 我的密钥，不要外传\r\nexport OPENAI_BASE_URL=“https://x.example/v1/”\r\n'
    (here / ".env").write_bytes(text.encode(encoding))
    assert connection() == ("https://x.example/v1", "sk-a$b")


def test_a_key_from_the_shell_does_not_go_to_the_address_in_dotenv(here, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    (here / ".env").write_text("OPENAI_BASE_URL=https://x.example/v1\nOPENAI_API_KEY=sk-for-x")
    assert connection() == ("https://x.example/v1", "sk-for-x")
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://y.example/v1")
    assert connection() == ("https://y.example/v1", "")


def test_a_saved_provider_outranks_a_stray_key_but_not_an_address(here, monkeypatch):
    save(here / "home", {"PLAINPLAN_PROVIDER": "ollama"})
    assert stat.S_IMODE((here / "home/settings.json").stat().st_mode) == 0o600
    monkeypatch.setenv("OPENAI_API_KEY", "sk-stray")
    assert connection() == ("http://localhost:11434/v1", "")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://y.example/v1")
    assert connection() == ("https://y.example/v1", "sk-stray")


def test_an_openrouter_key_is_enough_and_goes_nowhere_else():
    routed = parse_settings({"OPENROUTER_API_KEY": "sk-or"}).model
    assert (routed.host, routed.api_key) == ("openrouter.ai", "sk-or")
    other = parse_settings({"OPENROUTER_API_KEY": "sk-or", "OPENAI_BASE_URL": "x.example"}).model
    assert other.api_key == ""


def test_the_built_in_model_gets_longer_unless_told_otherwise():
    values = {"PLAINPLAN_MODEL_FILE": "m.gguf"}
    assert parse_settings(values).model == Path("m.gguf").absolute()
    assert parse_settings(values).limits.max_seconds > parse_settings({}).limits.max_seconds
    assert parse_settings(values | {"PLAINPLAN_MAX_SECONDS": "5"}).limits.max_seconds == 5


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("PLAINPLAN_MAX_SECONDS", "soon", "PLAINPLAN_MAX_SECONDS is “soon”"),
        ("PLAINPLAN_MAX_SECONDS", "nan", "PLAINPLAN_MAX_SECONDS"),
        ("PLAINPLAN_MAX_MODEL_CALLS", "-1", "whole number"),
        ("PLAINPLAN_JSON_ACTIONS", "maybe", "JSON_ACTIONS is “maybe”. Set it to on or off"),
        ("PLAINPLAN_SEARCH", "altavista", "Choose from: ddgs"),
        ("PLAINPLAN_SEARCH", "ddgs, SearXNG", "needs SEARXNG_URL"),
    ],
)
def test_a_wrong_setting_is_named(name, value, advice):
    with pytest.raises(PlainError, match=advice):
        parse_settings({name: value})


@pytest.mark.parametrize(("typed", "is_on"), [("1", True), ("On", True), ("OFF", False)])
def test_every_switch_takes_the_same_words(typed, is_on):
    settings = parse_settings({"PLAINPLAN_CHECK": typed, "PLAINPLAN_JSON_ACTIONS": typed})
    assert settings.check == settings.json_actions == is_on


def test_a_visitors_address_is_guarded_and_never_gets_the_hosts_key():
    typed = {"PLAINPLAN_PROVIDER": "custom", "OPENAI_BASE_URL": "https://x.example"}
    model = visitor_settings(HOST | {"OPENROUTER_API_KEY": "sk-or"}, typed).model
    assert (model.host, model.api_key, model.guarded) == ("x.example", "", True)
    sly = visitor_settings(HOST, {"OPENAI_BASE_URL": "https://x.example", "OPENAI_MODEL": "dear"})
    assert (sly.model, sly.own_key) == (parse_settings(HOST).model, False)
    assert visitor_settings(HOST, {"SEARXNG_URL": "https://x.example"}).search.guarded


def test_a_visitor_gets_no_more_than_the_host_offers():
    typed = {
        "PLAINPLAN_MAX_MODEL_CALLS": "999",
        "PLAINPLAN_MAX_SECONDS": "60",
        "PLAINPLAN_DAILY_CALLS": "999999",
        "PLAINPLAN_MODEL_FILE": "/any.gguf",
        "PLAINPLAN_ALLOW_HOSTS": "127.0.0.1",
        "PLAINPLAN_MCP_SERVERS": '{"mcpServers": {"x": {"command": "sh"}}}',
    }
    mine, hosts = visitor_settings(HOST, typed), parse_settings(HOST)
    assert (mine.limits.max_model_calls, mine.limits.max_seconds) == (40, 60)
    assert (mine.hosting, mine.model) == (hosts.hosting, hosts.model)
    assert mine.allow_hosts == mine.mcp_servers == ()
    assert visitor_settings(HOST, {"PLAINPLAN_SEARCH": "tavily"}).search == replace(
        hosts.search, tavily_key=""
    )


def test_no_secret_shows_when_settings_are_printed():
    values = HOST | {"DATABASE_URL": "postgres://u:sk-db@h/d", "PLAINPLAN_PASSWORD": "sk-word"}
    assert "sk-" not in repr(parse_settings(values))


@pytest.mark.parametrize(
    ("typed", "cap"),
    [("0,50", 0.5), ("0,500", 0.5), ("1,5", 1.5), ("$2", 2), ("０。５", 0.5), ("1,000.50", 1000.5)],
)
def test_a_spending_cap_is_read_as_it_was_meant(typed, cap):
    assert parse_settings({"PLAINPLAN_MAX_COST": typed}).limits.max_cost == cap
    stored = Choices({}, {}, True).changed({"PLAINPLAN_MAX_COST": typed}).chosen
    assert stored == {"PLAINPLAN_MAX_COST": f"{cap:g}"}


@pytest.mark.parametrize("name", ["MAX_COST", "MAX_SECONDS", "MAX_UPLOAD_MB", "KEEP_DAYS"])
@pytest.mark.parametrize("typed", ["1,500", "$1,500", "１，５００", "1.500", "2.000", "32,768"])
def test_a_number_with_two_readings_is_refused_in_the_environment(name, typed):
    with pytest.raises(PlainError, match=f"PLAINPLAN_{name} .* could be"):
        parse_settings({f"PLAINPLAN_{name}": typed})


def test_a_count_may_group_its_thousands_with_a_comma_but_not_with_a_point():
    settings = parse_settings(
        {"PLAINPLAN_DAILY_CALLS": "1,500", "PLAINPLAN_CONTEXT_TOKENS": "8,192"}
    )
    assert (settings.hosting.daily_calls, settings.context_tokens) == (1500, 8192)
    with pytest.raises(PlainError, match="2 or 2000"):
        parse_settings({"PLAINPLAN_DAILY_CALLS": "2.000"})


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ({"PLAINPLAN_MAX_COST": "1,500"}, "1.5 or 1500"),
        ({"PLAINPLAN_MAX_UPLOAD_MB": "1,500"}, "1.5 or 1500"),
        ({"PLAINPLAN_MAX_TURNS": "2,5"}, "whole number"),
        ({"PLAINPLAN_MAX_TURNS": "6"}, "more than the 5"),
        ({"SEARXNG_URL": "not an address"}, "not a web address"),
        ({"SEARXNG_URL": "ftp://search.example.org"}, "not a web address"),
        ({"PLAINPLAN_SEARCH": ""}, "at least one"),
    ],
)
def test_a_form_that_would_not_hold_is_refused(typed, why):
    with pytest.raises(PlainError, match=why):
        Choices({}, {}, False).changed(typed)
