import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.models.endpoint import endpoint_from
from agent.models.providers import PROVIDERS
from language.phrase import PlainError


@pytest.mark.parametrize(
    ("typed", "base_url", "provider"),
    [
        ("", "https://api.openai.com/v1", "openai"),
        ("api.openai.com", "https://api.openai.com/v1", "openai"),
        ("http://API.openai.com/v1/chat/completions/", "https://api.openai.com/v1", "openai"),
        (' "https://openrouter.ai/"\r\n', "https://openrouter.ai/api/v1", "openrouter"),
        ("https：//api。deepseek。com", "https://api.deepseek.com/v1", "deepseek"),
        (
            "dashscope-intl.aliyuncs.com",
            "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
            "qwen",
        ),
        ("localhost:11434", "http://localhost:11434/v1", "ollama"),
        ("http://192.168.1.5:11434/api/chat", "http://192.168.1.5:11434/v1", "ollama"),
        ("[::1]:1234/v1/", "http://[::1]:1234/v1", "lmstudio"),
        ("example.com/v1/chat/completions?x=1", "https://example.com/v1", "custom"),
        ("https://example.com/api/paas/v4/", "https://example.com/api/paas/v4", "custom"),
        ("api.openai.com.example.com", "https://api.openai.com.example.com/v1", "custom"),
    ],
)
def test_an_address_works_however_it_is_typed(typed, base_url, provider):
    endpoint = endpoint_from(base_url=typed, api_key="k")
    assert (endpoint.base_url, endpoint.provider) == (base_url, provider)


@pytest.mark.parametrize(
    "typed", [" sk-1 \r\n", "'sk-1'", "“sk-1”", "Bearer sk-1", '"bearer  sk-1"', "\ufeffsk-1\u200b"]
)
def test_a_key_works_however_it_is_pasted(typed):
    endpoint = endpoint_from(api_key=typed)
    assert endpoint.api_key == "sk-1"
    assert "sk-1" not in repr(endpoint)


@pytest.mark.parametrize("name", [name for name in PROVIDERS if name != "custom"])
def test_a_preset_needs_at_most_a_key(name):
    preset = PROVIDERS[name]
    endpoint = endpoint_from(provider=preset.label, api_key="k" * preset.needs_key)
    assert (endpoint.provider, endpoint.base_url) == (name, preset.base_url)
    assert endpoint.model == preset.default_model


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({}, "OpenAI needs an API key"),
        ({"api_key": "密钥 secret"}, "Copy the key again"),
        ({"api_key": "secret\nX-Other: 1"}, "Copy the key again"),
        ({"provider": "custom"}, "needs an address"),
        ({"provider": "nobody"}, "Choose one of"),
        ({"base_url": "ftp://example.com"}, "not valid"),
        ({"base_url": "https://me:secret@example.com"}, "not valid"),
        ({"base_url": "localhost:99999"}, "not valid"),
        ({"base_url": "my model"}, "not valid"),
    ],
)
def test_what_cannot_work_is_explained_without_repeating_secrets(settings, advice, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this")
    with pytest.raises(PlainError, match=advice) as raised:
        endpoint_from(**settings)
    assert "secret" not in repr(raised.value.phrase)


@given(st.lists(st.sampled_from(["http://", "a", ".", ":", "/", "v1", "[", "]", "1", "中", "#"])))
def test_any_address_is_refused_plainly_or_settles(pieces):
    try:
        endpoint = endpoint_from(base_url="".join(pieces), api_key="k")
    except PlainError as error:
        assert "not valid" in error.phrase.en
    else:
        assert endpoint_from(base_url=endpoint.base_url, api_key="k") == endpoint
