"""When a source is too old for the question that it is used for."""

import re

from agent.records.run import Run, Source
from language.phrase import Phrase

OLD_AFTER_MONTHS = 6

_ABOUT_NOW = re.compile(
    r"\b(now|today|tonight|tomorrow|current(ly)?|latest|newest|recent(ly)?|still|prices?|costs?"
    r"|fares?|how much|open(ing)?|timetable|schedule|(this|next) \w*(day|week|end|month|year))\b"
    r"|现在|今天|今晚|今日|明天|后天|目前|当前|最新|最近|今年|明年|[本这下]个?(周|月|星期)|周末"
    r"|价格|票价|门票|多少钱|开放|营业|时刻|班次",
    re.IGNORECASE,
)
MONTHS_OLD = Phrase(en="from {day}, {count} months old", zh="{day}，{count} 个月前的内容")
YEARS_OLD = Phrase(en="from {day}, {count} years old", zh="{day}，{count} 年前的内容")


def age_warning(run: Run, source: Source) -> Phrase | None:
    earlier = [exchange.goal for exchange in run.recalled.exchanges] if run.recalled else []
    if not source.published or not _ABOUT_NOW.search(" ".join([*earlier[-1:], run.goal])):
        return None
    months = int((run.start.at.date() - source.published).days / 30.4)
    if months < OLD_AFTER_MONTHS:
        return None
    phrase, count = (MONTHS_OLD, months) if months < 24 else (YEARS_OLD, months // 12)
    return phrase.fill(day=source.published, count=count)
