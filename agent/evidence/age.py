"""When a source is too old for the question that it is used for."""

from agent.records.run import Run, Source
from language.phrase import Phrase

OLD_AFTER_MONTHS = 6

MONTHS_OLD = Phrase(en="from {day}, {count} months old", zh="{day}，{count} 个月前的内容")
YEARS_OLD = Phrase(en="from {day}, {count} years old", zh="{day}，{count} 年前的内容")


def age_warning(run: Run, source: Source) -> Phrase | None:
    if not source.published or (run.brief and not run.brief.is_about_now):
        return None
    now, then = run.start.at.date(), source.published
    months = 12 * (now.year - then.year) + now.month - then.month - (now.day < then.day)
    if months < OLD_AFTER_MONTHS:
        return None
    phrase, count = (MONTHS_OLD, months) if months < 24 else (YEARS_OLD, months // 12)
    return phrase.fill(day=source.published, count=count)
