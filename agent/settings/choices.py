"""What a person chooses on the Settings page. A form is taken whole, or refused with its reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agent.settings.layers import Values, over_saved, tidy
from agent.settings.limits import Limits
from agent.settings.typed import SEARCH_NEEDS, Settings, parse_settings, visitor_settings
from language.phrase import Phrase, PlainError
from tools.search.failures import SearchError
from tools.search.searxng import endpoint
from tools.search.settings import SERVICE_NAMES

NO_SERVICE = Phrase(
    en="Choose at least one search service. Nothing was changed.",
    zh="请至少选择一个搜索服务。设置没有改动。",
)
NOT_AN_ADDRESS = Phrase(
    en="“{value}” is not a web address. Write it like https://search.example.org.",
    zh="“{value}”不是网址。请写成 https://search.example.org 这样的形式。",
)
ABOVE_THE_HOSTS = Phrase(
    en="{value} is more than the {limit} that this app allows. Choose {limit} or less.",
    zh="{value} 超过了本应用允许的 {limit}。请填写不大于 {limit} 的数。",
)


@dataclass(frozen=True)
class Choices:
    """`host` is what is set outside the page, and `chosen` what this person has set on it."""

    host: Values
    chosen: Values
    for_owner: bool

    def settings(self) -> Settings:
        if self.for_owner:
            return parse_settings(over_saved(self.host, self.chosen))
        return visitor_settings(self.host, self.chosen)

    def is_fixed(self, name: str) -> bool:
        """Whether the page cannot change it."""
        return self.for_owner and name in self.host

    def services(self) -> Sequence[str]:
        """Return the search services that this person may pick from."""
        is_listed = "PLAINPLAN_SEARCH" in self.host and not self.for_owner
        return parse_settings(self.host).search.order if is_listed else SERVICE_NAMES

    def changed(self, typed: Mapping[str, str]) -> "Choices":
        """An empty value removes a setting. Raises PlainError unless all of it would hold."""
        changes = tidy(typed)
        if "PLAINPLAN_SEARCH" in typed.keys() - changes.keys():
            raise PlainError(NO_SERVICE)
        if address := changes.get(SEARCH_NEEDS["searxng"]):
            _check_address(address)
        choices = Choices(self.host, tidy({**self.chosen, **typed}), self.for_owner)
        held, asked = choices.settings().limits, Limits.read(changes)
        for field, name in Limits.setting_names().items():
            if name in changes:
                value, limit = getattr(asked, field), getattr(held, field)
                if value > limit and not self.for_owner:
                    raise PlainError(ABOVE_THE_HOSTS.fill(value=_text(value), limit=_text(limit)))
                choices.chosen[name] = _text(value)
        return choices


def _text(number: float) -> str:
    return f"{number:.12g}"


def _check_address(typed: str) -> None:
    try:
        is_one = len(typed.split()) == 1 and endpoint(typed)
    except SearchError:
        is_one = False
    if not is_one:
        raise PlainError(NOT_AN_ADDRESS.fill(value=typed))
