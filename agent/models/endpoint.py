"""Where a model is, worked out from settings as people really type them."""

import re
import unicodedata
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import SplitResult, unquote, urlsplit

from agent.models.providers import PROVIDERS, Provider
from language.phrase import Phrase, PlainError
from tools.web.addresses import is_nearby

UNKNOWN_PROVIDER = Phrase(
    en="That model provider is not known. Choose one of: {names}.",
    zh="不认识这个模型服务商，请从以下选项中选择：{names}。",
)
NO_ADDRESS = Phrase(
    en="A custom provider needs an address, such as https://example.com/v1.",
    zh="自定义服务商需要填写地址，例如 https://example.com/v1。",
)
BAD_ADDRESS = Phrase(
    en="The model's address is not valid. It should look like https://example.com/v1, "
    "with no name or password in it.",
    zh="模型地址无效。正确的格式类似 https://example.com/v1，且不含用户名和密码。",
)
NO_KEY = Phrase(
    en="{provider} needs an API key. You can get one at {page}",
    zh="{provider} 需要 API 密钥，可在这里获取：{page}",
)
BAD_KEY = Phrase(
    en="The API key holds a space or a character that no key has. Copy the key again, by itself.",
    zh="API 密钥中含有空格或不该有的字符，请重新复制，只复制密钥本身。",
)
NAME_DEPLOYMENT = Phrase(
    en="On Azure, give the name of your deployment as the model's name.",
    zh="使用 Azure 时，请把你的部署名称填写为模型名称。",
)

_AZURE = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
_WRAPPING = " \t\r\n\"'`“”‘’「」<>"
_INVISIBLE = str.maketrans("", "", "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
_OPERATION = re.compile(r"(/(chat/completions|completions|responses|models))?/*$")
_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?")


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    model: str  # empty for the first one that the server lists
    provider: str
    guarded: bool = False  # a visitor typed the address, so it must be a public one

    @property
    def preset(self) -> Provider:
        return PROVIDERS[self.provider]

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def is_nearby(self) -> bool:
        return is_nearby(urlsplit(self.base_url).hostname or "")


def endpoint_from(
    *,
    base_url: str = "",
    api_key: str = "",
    model: str = "",
    provider: str = "",
    guarded: bool = False,
) -> Endpoint:
    """Tidy the settings and fill the gaps. Raises PlainError for what cannot work."""
    name = "".join(c for c in _tidy(provider).lower() if c not in " ._-")
    if name and name not in PROVIDERS:
        raise PlainError(UNKNOWN_PROVIDER.fill(names=", ".join(PROVIDERS)))
    typed = _tidy(base_url) or PROVIDERS[name or "openai"].base_url
    if not typed:
        raise PlainError(NO_ADDRESS)
    address = _parse(typed)
    owner = _provider_at(address)
    if PROVIDERS[owner].needs_key or name in ("", "custom"):
        name = owner
    key = _key(api_key)
    if PROVIDERS[owner].needs_key and not key:
        raise PlainError(NO_KEY.fill(provider=PROVIDERS[name].label, page=PROVIDERS[name].key_page))
    model = _tidy(model) or PROVIDERS[name].default_model
    if (address.hostname or "").endswith(_AZURE):
        # Its portal shows an address for each deployment, in an older form of the protocol.
        model = model or unquote(address.path.partition("/deployments/")[2].partition("/")[0])
        if not model:
            raise PlainError(NAME_DEPLOYMENT)
        address = address._replace(path="/openai/v1")
    return Endpoint(_base_url(address, PROVIDERS[owner]), key, model, name, guarded)


def _tidy(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).translate(_INVISIBLE).strip(_WRAPPING)


def _key(typed: str) -> str:
    key = _tidy(re.sub(r"(?i)^(authorization:\s*)?bearer\s+", "", _tidy(typed)))
    if not all("!" <= character <= "~" for character in key):
        raise PlainError(BAD_KEY)
    return key


def _parse(typed: str) -> SplitResult:
    typed = typed.replace("。", ".")
    try:
        address = urlsplit(typed if "://" in typed else f"//{typed}")
        host, port = address.hostname or "", address.port
    except ValueError:
        raise PlainError(BAD_ADDRESS) from None
    scheme = address.scheme or ("http" if is_nearby(host) and port != 443 else "https")
    is_host = _HOST.fullmatch(host) or address.netloc.startswith("[")
    has_junk = "@" in address.netloc or " " in typed or not typed.isprintable()
    if scheme not in ("http", "https") or not is_host or has_junk:
        raise PlainError(BAD_ADDRESS)
    return address._replace(scheme=scheme, netloc=address.netloc.lower())


def _provider_at(address: SplitResult) -> str:
    for name, preset in PROVIDERS.items():
        home = urlsplit(preset.base_url)
        hosts = (home.hostname or "", *preset.other_hosts)
        if preset.needs_key and any(fnmatchcase(address.hostname or "", host) for host in hosts):
            return name
        if preset.known_by_port and address.port == home.port:
            return name
    return "custom"


def _base_url(address: SplitResult, owner: Provider) -> str:
    if owner.needs_key:
        return f"https://{address.hostname}{urlsplit(owner.base_url).path}"
    path = _OPERATION.sub("", address.path, count=1)
    if owner.local and path.startswith("/api"):  # its own protocol, beside the one we speak
        path = ""
    return f"{address.scheme}://{address.netloc}{path or '/v1'}"
