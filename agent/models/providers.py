"""The model providers that Plainplan knows, and how each one differs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Quirk(Enum):
    """A way that a model departs from the plain protocol. Presets name some; the rest are met."""

    TOOLS_NEED_REASONING_OFF = auto()
    NO_TOOLS = auto()
    NO_PICTURES = auto()
    SEES = auto()  # it has taken a picture, so one that it refuses is itself at fault
    NO_SCHEMA = auto()
    NO_JSON_MODE = auto()
    NO_SYSTEM_ROLE = auto()
    NO_TEMPERATURE = auto()
    NO_STREAM = auto()
    NO_STREAM_OPTIONS = auto()
    NEWER_LIMIT_NAME = auto()  # max_completion_tokens in place of max_tokens
    THINKS = auto()  # needs room for thinking on top of the reply
    SHORT_OUTPUT = auto()  # refuses that much room
    THINKS_HARD = auto()  # unless it is told that little thinking will do
    THINKS_LONG = auto()  # needs more room still
    LITTLE_THINKING = auto()
    NO_THINKING = auto()


@dataclass(frozen=True)
class Provider:
    label: str
    base_url: str = ""
    default_model: str = ""
    lasting_model: str = ""  # the one with the largest free allowance
    key_page: str = ""
    other_hosts: tuple[str, ...] = ()  # the same service in other regions; * stands for any name
    known_by_port: bool = False  # its port is its own, on whichever computer it runs
    local: bool = False  # free of charge, and slow
    price_list: str = ""  # its name in genai-prices
    may_state_cost: bool = False  # in each reply
    quirks: tuple[Quirk, ...] = ()
    headers: Mapping[str, str] = field(default_factory=dict)  # {key} stands for the key
    cuts_prompts: bool = False  # past its context, without saying so
    throttle_code: str | None = None  # means "slow down" here, whatever it means elsewhere

    @property
    def needs_key(self) -> bool:
        return bool(self.key_page)


PROVIDERS: dict[str, Provider] = {
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        default_model="gpt-6-luna",
        key_page="https://platform.openai.com/api-keys",
        price_list="openai",
        quirks=(Quirk.THINKS, Quirk.NEWER_LIMIT_NAME, Quirk.NO_TEMPERATURE),
    ),
    "openrouter": Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        default_model="openai/gpt-6-luna",
        key_page="https://openrouter.ai/settings/keys",
        price_list="openrouter",
        may_state_cost=True,
        quirks=(Quirk.THINKS,),
    ),
    "deepseek": Provider(
        "DeepSeek",
        "https://api.deepseek.com/v1",
        default_model="deepseek-flash",
        key_page="https://platform.deepseek.com/api_keys",
        price_list="deepseek",
        quirks=(Quirk.THINKS, Quirk.THINKS_HARD, Quirk.NO_SCHEMA),
    ),
    "qwen": Provider(
        "Qwen",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        default_model="qwen-plus",
        key_page="https://bailian.console.aliyun.com/",
        other_hosts=(
            "dashscope-intl.aliyuncs.com",
            "dashscope-us.aliyuncs.com",
            "*.dashscope.aliyuncs.com",
            "*.maas.aliyuncs.com",
        ),
        throttle_code="insufficient_quota",
    ),
    "gemini": Provider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        default_model="gemini-flash-lite-latest",  # the free tier gives Flash 20 requests a day
        lasting_model="gemini-flash-lite-latest",
        key_page="https://aistudio.google.com/apikey",
        price_list="google",
        quirks=(Quirk.THINKS, Quirk.NO_TEMPERATURE),
    ),
    "anthropic": Provider(
        "Anthropic",
        "https://api.anthropic.com/v1",
        default_model="claude-haiku-5-5",
        key_page="https://console.anthropic.com/settings/keys",
        price_list="anthropic",
        quirks=(Quirk.THINKS, Quirk.NO_TEMPERATURE, Quirk.NO_SCHEMA, Quirk.NO_JSON_MODE),
        headers={"x-api-key": "{key}", "anthropic-version": "2023-06-01"},  # to list models
    ),
    "groq": Provider(
        "Groq",
        "https://api.groq.com/openai/v1",
        default_model="openai/gpt-oss-120b",
        key_page="https://console.groq.com/keys",
        price_list="groq",
    ),
    "mistral": Provider(
        "Mistral",
        "https://api.mistral.ai/v1",
        default_model="mistral-small-latest",
        key_page="https://console.mistral.ai/api-keys",
        price_list="mistral",
    ),
    "ollama": Provider(
        "Ollama",
        "http://localhost:11434/v1",
        known_by_port=True,
        local=True,
        cuts_prompts=True,
    ),
    "lmstudio": Provider(
        "LM Studio",
        "http://localhost:1234/v1",
        known_by_port=True,
        local=True,
        quirks=(Quirk.NO_JSON_MODE,),
    ),
    "llamacpp": Provider("llama.cpp", "http://localhost:8080/v1", local=True),
    "custom": Provider("Custom", may_state_cost=True),
}
