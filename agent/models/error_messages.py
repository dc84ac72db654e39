"""Turns a fault into a sentence that says what to do, and decides whether waiting can help."""

import math
import re

from agent.models.contract import ErrorKind, ModelError
from agent.models.endpoint import Endpoint
from agent.models.provider_error import Cause, ProviderError
from language.phrase import Phrase

WRONG_KEY = Phrase(
    en="{who} did not accept the API key. Check the key in your settings, or make a new one.",
    zh="{who} 不接受这个 API 密钥。请检查设置中的密钥，或重新生成一个。",
)
NO_CREDIT = Phrase(
    en="Your account at {who} has no credit left. Add credit there, or choose another provider.",
    zh="你在 {who} 的账户余额不足。请充值，或换一个服务商。",
)
DAILY_LIMIT = Phrase(
    en="Today's allowance at {who}{quota} is used up. Try again tomorrow, or choose {other}.",
    zh="今天在 {who} 的额度{quota}已用完。请明天再试，或改用{other}。",
)
QUOTA = Phrase(en=" ({count} requests a day)", zh="（每天 {count} 次请求）")
ANOTHER_MODEL = Phrase(en="another model", zh="其他模型")
LASTING_MODEL = Phrase(en="{name}, whose free allowance is larger", zh="免费额度更多的 {name}")
UNKNOWN_MODEL = Phrase(
    en="{who} has no model named “{model}” that you can use. Choose another in your settings.",
    zh="{who} 没有可供你使用的模型“{model}”。请在设置中换一个模型。",
)
FORBIDDEN = Phrase(
    en="{who} denied access{detail}. Check that your key may use this model from your region.",
    zh="{who} 拒绝了访问{detail}。请确认你的密钥可以在所在地区使用这个模型。",
)
NOT_IN_PLAN = Phrase(
    en="Your plan at {who} does not include the model “{model}”. Choose another model, or turn "
    "on billing there.",
    zh="你在 {who} 的套餐不包含模型“{model}”。请换一个模型，或在那里开通付费。",
)
NEEDS_WORKSPACE = Phrase(
    en="This key belongs to no single workspace at {who}, so it cannot be used here. Make a key "
    "inside one workspace, and use that.",
    zh="这个密钥不属于 {who} 的某一个工作区（workspace），无法在这里使用。"
    "请在一个工作区内新建密钥并改用它。",
)
NO_DEPLOYMENT = Phrase(
    en="{who} has no deployment named “{model}”. On Azure, the model's name is the one that you "
    "gave your deployment, and the address ends in /openai/v1.",
    zh="{who} 上没有名为“{model}”的部署。使用 Azure 时，模型名称应填写你的部署名称，"
    "地址以 /openai/v1 结尾。",
)
FILTERED = Phrase(
    en="{who} refused the request{detail}: its content filter objected to your message, or to a "
    "page or file that was read. Reword your message, or choose another provider.",
    zh="{who} 拒绝了这次请求{detail}：你的消息或读到的网页、文件触发了它的内容审核。"
    "请换个说法，或换一个服务商。",
)
MINUTE_LIMIT = Phrase(
    en="This is more text than your plan at {who} allows in a minute. Send less, or choose "
    "another plan or model.",
    zh="内容超出了你在 {who} 的套餐每分钟允许的用量。请缩短内容，或换一个套餐或模型。",
)
WRONG_ADDRESS = Phrase(
    en="What answers at {host} is not a chat model service. Check the address in your settings.",
    zh="{host} 返回的不是对话模型的回复。请检查设置中的模型地址。",
)
NO_LIST = Phrase(
    en="{host} gave no list of models. Check the address; if it is right, give the model's name "
    "on the Settings page or in OPENAI_MODEL.",
    zh="{host} 没有提供模型列表。请检查地址；"
    "如果地址无误，请在设置页或 OPENAI_MODEL 中填写模型名称。",
)
TIMED_OUT = Phrase(
    en="{trouble}. Try again later. If the model is only slow, raise the wait for it on the "
    "Settings page or in PLAINPLAN_MODEL_SECONDS.",
    zh="{trouble}。请稍后再试。如果模型只是比较慢，"
    "请在设置页或 PLAINPLAN_MODEL_SECONDS 中延长等待时间。",
)
UNREACHABLE = Phrase(
    en="Could not connect to the model at {host}. Check the address and your network, "
    "and that the service is running.",
    zh="无法连接到 {host} 上的模型。请检查地址和网络，并确认服务正在运行。",
)
OVERFLOW = Phrase(
    en="This is more text than the model can read at once. Send less, or choose a larger model.",
    zh="内容超出了模型一次能读的长度。请缩短内容，或换一个容量更大的模型。",
)
REFUSED = Phrase(
    en="{who} refused the request{detail}. Reword your message, or choose another model.",
    zh="{who} 拒绝了这次请求{detail}。请换个说法，或换一个模型。",
)
GAVE_UP = Phrase(
    en="{trouble}{detail}. Try again later, or choose another model.",
    zh="{trouble}{detail}。请稍后再试，或换一个模型。",
)
WAITING = Phrase(en="{trouble}. Trying again in {seconds} s.", zh="{trouble}，{seconds} 秒后重试。")
DETAIL = Phrase(en=" ({words})", zh="（{words}）")
BUSY = Phrase(en="{who} is getting too many requests", zh="{who} 收到的请求太多")
TROUBLES: dict[Cause, Phrase] = {
    "refused": Phrase(en="{who} reported an error", zh="{who} 出错了"),
    "unreachable": Phrase(en="{who} could not be reached", zh="连接不上 {who}"),
    "stalled": Phrase(en="{who} stopped responding", zh="{who} 没有响应"),
    "dropped": Phrase(en="The reply from {who} broke off", zh="{who} 的回复中断了"),
    "garbled": Phrase(en="The reply from {who} could not be read", zh="{who} 的回复无法识别"),
}

_OVER_A_MINUTE = r"too large.*tokens per min.*Limit (\d{3,9}), Requested ~?(\d{3,9})"
_CONTEXT_LENGTH = (
    r"(?:(?:context|prompt) (?:length|size|window)(?: is| of)?(?: only)? \(?"
    r"|input length should be \[\d+, ?|tokens > |tokens allowed \(|configured limit of )"
    r"(\d[\d,]{2,10})|(\d{3,9}) maximum context"
)
_THROTTLE = r"^429 .*(allocated quota exceeded|error-code#token-limit)"
THROTTLED = "throttled"  # our code for a limit that passes within a minute

# The refusals that neither waiting nor a plainer request can mend, by how providers word them.
# The first that matches holds.
_LASTING = {
    NO_CREDIT: r"^402 |insufficient.(quota|balance|credit|fund)|credit balance|arrearage|余额不足"
    r"|free allocated quota|FreeTierOnly",
    NEEDS_WORKSPACE: r"anthropic-workspace-id",
    NO_DEPLOYMENT: r"DeploymentNotFound",
    WRONG_KEY: r"^401 |api.?key.{0,20}(not valid|invalid|expired)"
    r"|(invalid|incorrect|valid).{1,3}api.?key",
    NOT_IN_PLAN: r"^429 .*free_tier\w*, limit: 0\b",
    DAILY_LIMIT: r"^429 .*per.?day",
    UNKNOWN_MODEL: r"model.not.(found|exist)|(unknown|invalid|no such|not a valid).model"
    r"|decommissioned|model\b.{0,100}(does not exist|not found)|no models loaded|模型不存在",
    FORBIDDEN: r"^403 ",
    MINUTE_LIMIT: _OVER_A_MINUTE,
    OVERFLOW: r"^413 |^(?!429 ).*(context.(length|size|window)|range of input length"
    r"|(prompt|input) is too long|input token count|maximum prompt length|too large for model"
    r"|reduce the length)",
    FILTERED: r"^400 .*(content exists risk|content.(filter|management policy)"
    r"|data.?inspection.?failed)",
}
# All other advice is about a setting.
_KINDS: dict[Phrase, ErrorKind] = {
    **dict.fromkeys([OVERFLOW, MINUTE_LIMIT], "overflow"),
    **dict.fromkeys([FILTERED, TIMED_OUT, GAVE_UP, REFUSED], "service"),
}


def recode(fault: ProviderError, endpoint: Endpoint) -> None:
    """Qwen gives a limit that passes within a minute the code that OpenAI gives an empty purse."""
    is_code = fault.status == 429 and fault.code == endpoint.preset.throttle_code
    if is_code or fault.mentions(_THROTTLE):
        fault.code = THROTTLED


def lasting_reason(fault: ProviderError) -> Phrase | None:
    return next((advice for advice, words in _LASTING.items() if fault.mentions(words)), None)


def may_pass(fault: ProviderError) -> bool:
    """Whether the same request could work a little later."""
    if fault.cause != "refused" or fault.code == "tool_use_failed":
        return True
    return (fault.status in (408, 409, 429) or fault.status >= 500) and not lasting_reason(fault)


def minute_limit_in(fault: ProviderError) -> tuple[int, int] | None:
    """Return the tokens that the plan allows a minute, and those of the request that passed it."""
    found = fault.mentions(_OVER_A_MINUTE)
    return (int(found[1]), int(found[2])) if found else None


def context_length_in(fault: ProviderError) -> int | None:
    found = fault.mentions(_CONTEXT_LENGTH)
    return int((found[1] or found[2]).replace(",", "")) if found else None


def waiting(fault: ProviderError, endpoint: Endpoint, seconds: float) -> Phrase:
    return WAITING.fill(trouble=_trouble(fault, endpoint), seconds=max(1, math.ceil(seconds)))


def no_list(fault: ProviderError, endpoint: Endpoint) -> ModelError | None:
    """Advice, where a request for the list of models failed because the server keeps none."""
    has_none = fault.cause == "garbled" or fault.status in (404, 405, 501)
    return ModelError("setting", NO_LIST.fill(host=endpoint.host)) if has_none else None


def error_for(fault: ProviderError, endpoint: Endpoint, has_answered: bool) -> ModelError:
    """An address that `has_answered` is known to be right, so it is not blamed."""
    advice = lasting_reason(fault) or _advice_for(fault, endpoint, has_answered)
    filled = advice.fill(
        who=_who(endpoint),
        host=endpoint.host,
        model=_without_key(endpoint.model, endpoint),
        trouble=_trouble(fault, endpoint),
        detail=_detail(fault, endpoint),
        quota=QUOTA.fill(count=fault.daily_requests) if fault.daily_requests else "",
        other=_other_model(endpoint),
    )
    return ModelError(_KINDS.get(advice, "setting"), filled)


def _advice_for(fault: ProviderError, endpoint: Endpoint, has_answered: bool) -> Phrase:
    if fault.status == 404 and "/deployments/" in endpoint.base_url:
        return NO_DEPLOYMENT
    if fault.mentions("^404 .*(model|endpoints)"):
        return UNKNOWN_MODEL
    if fault.status in (404, 405) or 300 <= fault.status < 400:
        return WRONG_ADDRESS
    if fault.cause in ("unreachable", "garbled") and not has_answered:
        return UNREACHABLE if fault.cause == "unreachable" else WRONG_ADDRESS
    if fault.cause == "stalled":
        return TIMED_OUT
    return GAVE_UP if may_pass(fault) else REFUSED


def _other_model(endpoint: Endpoint) -> Phrase:
    lasting = endpoint.preset.lasting_model
    is_another = lasting not in ("", endpoint.model)
    return LASTING_MODEL.fill(name=lasting) if is_another else ANOTHER_MODEL


def _who(endpoint: Endpoint) -> str:
    return endpoint.preset.label if endpoint.preset.base_url else endpoint.host


def _trouble(fault: ProviderError, endpoint: Endpoint) -> Phrase:
    return (BUSY if fault.status == 429 else TROUBLES[fault.cause]).fill(who=_who(endpoint))


def _detail(fault: ProviderError, endpoint: Endpoint) -> Phrase | str:
    words = " ".join(_without_key(fault.message, endpoint).split()).rstrip(".")
    if not words or words.startswith("<"):
        words = f"HTTP {fault.status}" if fault.status else ""
    words = words if len(words) <= 240 else f"{words[:240]}…"
    return DETAIL.fill(words=words.encode(errors="replace").decode()) if words else ""


def _without_key(text: str, endpoint: Endpoint) -> str:
    """Providers repeat a key whole, or with its middle starred out."""
    key = endpoint.api_key
    if len(key) >= 16:
        text = re.sub(rf"[\w*.-]*({re.escape(key)}|{re.escape(key[:12])})[\w*-]*", "[key]", text)
    elif key:
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(key)}(?![A-Za-z0-9])", "[key]", text)
    return re.sub(r"(?<!\S)\S+\*{4,}\w+", "[key]", text)
