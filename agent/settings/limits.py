"""The numbers that bound a run, and a host's app."""

import unicodedata
from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agent.models.profile import USUAL_EVIDENCE
from language.numerals import readings
from language.phrase import Phrase, PlainError
from tools.contract import Depth

BAD_NUMBER = Phrase(
    en="The setting {name} is “{value}”, which will not do. Set it to a positive {kind}.",
    zh="设置 {name} 的值“{value}”无效。请改为一个大于零的{kind}。",
)

TWO_READINGS = Phrase(
    en="The setting {name} is “{value}”, which could be {small} or {large}. Write the one that "
    "you mean.",
    zh="设置 {name} 的值“{value}”可能是 {small}，也可能是 {large}。请写明是哪一个。",
)

DEEP_FACTORS = {
    "max_plan_steps": 2,
    "max_run_steps": 3,
    "max_revisions": 2,
    "max_model_calls": 5,
    "max_seconds": 3,
}


def _plain_number(name: str, typed: str, is_count: bool) -> str:
    """Return the number as Python writes it. 0,50 is a half; 1,500 is clear only as a count."""
    text = unicodedata.normalize("NFKC", typed).replace("。", ".").strip("$ ")
    point, comma = readings(text.removeprefix("+"))
    if point and comma and point != comma and not (is_count and "," in text):
        small, large = sorted((point, comma), key=float)
        small = small.rstrip("0").rstrip(".")
        if small != text:  # 1.125 is how a saved setting writes that number
            raise PlainError(TWO_READINGS.fill(name=name, value=typed, small=small, large=large))
    return point or comma or text


class Numbers(BaseModel):
    """Each field is the setting of the same name, in capitals, after PLAINPLAN_."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @classmethod
    def setting_names(cls) -> dict[str, str]:
        return {field: f"PLAINPLAN_{field.upper()}" for field in cls.model_fields}

    @classmethod
    def read(cls, values: Mapping[str, str], **defaults: float) -> Self:
        names = cls.setting_names()
        given = {field: values[name] for field, name in names.items() if name in values}
        counts = {f for f, info in cls.model_fields.items() if info.annotation in (int, int | None)}
        plain = {f: _plain_number(names[f], typed, f in counts) for f, typed in given.items()}
        try:
            read = cls.model_validate(defaults | plain)
        except ValidationError as error:
            field = str(error.errors()[0]["loc"][0])
            whole = field in counts
            kind = Phrase(en="whole number", zh="整数") if whole else Phrase(en="number", zh="数字")
            phrase = BAD_NUMBER.fill(name=names[field], value=given[field], kind=kind)
            raise PlainError(phrase) from error
        read.model_fields_set.intersection_update(given)  # nobody chose the defaults
        return read


class Limits(Numbers):
    max_plan_steps: int = Field(12, gt=0)
    max_run_steps: int = Field(20, gt=0)
    max_revisions: int = Field(4, ge=0)
    max_turns: int = Field(5, gt=0)
    max_items: int = Field(100, gt=0)
    max_model_calls: int = Field(40, gt=0)
    max_seconds: float = Field(600, gt=0)
    model_seconds: float | None = Field(None, gt=0)  # None follows the model's profile
    max_cost: float | None = Field(None, gt=0)
    evidence_tokens: int = Field(USUAL_EVIDENCE, gt=0)  # unless it is set, the profile decides
    max_message_characters: int = Field(20_000, gt=0)
    max_upload_mb: float = Field(20, gt=0)
    max_page_mb: float = Field(5, gt=0)

    @property
    def upload_bytes(self) -> int:
        return int(self.max_upload_mb * 1_000_000)

    @property
    def page_bytes(self) -> int:
        return int(self.max_page_mb * 1_000_000)

    def room_for_steps(self, used: int = 0) -> int:
        """How many steps a plan may list when the run has already used so many."""
        return max(0, min(self.max_plan_steps, self.max_run_steps - used))

    def no_higher_than(self, ceiling: "Limits") -> "Limits":
        lowest = {
            field: min((v for v in (value, getattr(ceiling, field)) if v is not None), default=None)
            for field, value in self
        }
        limits = Limits.model_validate(lowest)
        limits.model_fields_set.intersection_update(
            self.model_fields_set | ceiling.model_fields_set
        )
        return limits

    def at(self, depth: Depth) -> "Limits":
        """A deep run has wider limits, but one that was set holds at any depth."""
        unset = DEEP_FACTORS.keys() - self.model_fields_set if depth == "deep" else set()
        return self.model_copy(update={f: getattr(self, f) * DEEP_FACTORS[f] for f in unset})

    def model_calls_for(self, items: int, parts: int = 0) -> int:
        """Each item of a for_each may take a loop's turns, two readings and a judge. Each part
        of a long document may take three calls, unless the limit was set."""
        parts = 0 if "max_model_calls" in self.model_fields_set else parts
        return self.max_model_calls + items * (self.max_turns + 3) + parts * 3


class ModelSizes(Numbers):
    context_tokens: int | None = Field(None, gt=0)


class Hosting(Numbers):
    """What protects the host of a shared app."""

    visitor_daily_calls: int = Field(150, ge=0)
    daily_calls: int = Field(1500, ge=0)
    max_runs_at_once: int = Field(50, gt=0)
    visitor_runs_at_once: int = Field(3, gt=0)
    visitor_files_mb: float = Field(100, gt=0)
    memory_mb: float = Field(690, gt=0)
    keep_days: float = Field(30, gt=0)


BUILTIN_DEFAULTS = {"max_seconds": 1800}
