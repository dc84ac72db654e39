"""Words that the page, the command and the exports all put around an answer."""

from collections.abc import Sequence

from agent.records.claims import Claim
from agent.records.events import AnswerGiven, Gap
from agent.records.findings import Conflict, Finding
from language.markdown.escaping import literal_markdown
from language.phrase import Language, Phrase

COULD_NOT_FIND = Phrase(en="Could not find out", zh="未能查到")
EXCERPT = Phrase(en="what it says", zh="看原文")
SOURCES = Phrase(en="Sources", zh="来源")
FILES = Phrase(en="Files", zh="文件")
PLAN = Phrase(en="Plan", zh="计划")
FIRST_PLAN = Phrase(en="First plan", zh="最初的计划")
REVISION = Phrase(en="Revision {number}", zh="第 {number} 次修订")
BY_HAND = Phrase(en="Change by hand {number}", zh="第 {number} 次手动修改")
OUTDATED = Phrase(
    en="This text was written before a change by hand, and may no longer match the result.",
    zh="这段文字写于手动修改之前，可能与现在的结果不一致。",
)
ADDED = Phrase(en="Added", zh="新增")
CHANGED = Phrase(en="Changed", zh="修改")
DROPPED = Phrase(en="Dropped", zh="删除")
UNCHANGED = Phrase(en="No step was added, changed or dropped.", zh="没有新增、修改或删除步骤。")
PASSAGE = Phrase(en="From", zh="出自")
SAYS_INSTEAD = Phrase(en="What the source says, in", zh="来源的说法，出自")
NEAREST = Phrase(en="The nearest passage, from", zh="最接近的段落，出自")
NOT_STATED = Phrase(
    en="The passages that were read do not say this.", zh="读过的资料里没有这样说。"
)
MISSING = Phrase(en="Not found: {what}", zh="未找到：{what}")
WORKING = Phrase(en="Worked out: {what}", zh="算式：{what}")
SNIPPET = Phrase(en="search snippet only", zh="仅为搜索摘要")
ELSEWHERE = Phrase(
    en="The page that this sentence cites was not found to say it. Another page does.",
    zh="在这句话所引的网页里没有找到依据，依据来自另一个网页。",
)
GIVEN = Phrase(en="given by you, or by a tool", zh="由你或工具给出")
CORRECTED = Phrase(en="Corrected after checking ({count})", zh="核对后已更正（{count} 处）")
TALLY = Phrase(
    en="Matching a source: {supported} · Contradicted: {contradicted} · Not found: {unsupported}"
    " · No mark: {unchecked}",
    zh="与来源一致 {supported} 句 · 与来源不符 {contradicted} 句 · 未找到 {unsupported} 句"
    " · 未标记 {unchecked} 句",
)
BADGES = {
    "supported": Phrase(en="matches source", zh="与来源一致"),
    "unsupported": Phrase(en="not found in source", zh="来源中未找到"),
    "contradicted": Phrase(en="source says otherwise", zh="与来源不符"),
    "computed": Phrase(en="worked out", zh="推算所得"),
    "miscalculated": Phrase(en="does not add up", zh="计算有误"),
    "elsewhere": Phrase(en="matches another page", zh="与其他网页一致"),
}
STATUSES = {
    "pending": Phrase(en="Not started", zh="未开始"),
    "running": Phrase(en="Working", zh="进行中"),
    "waiting": Phrase(en="Waiting for you", zh="等你回复"),
    "done": Phrase(en="Done", zh="已完成"),
    "answered": Phrase(en="Answered", zh="已回答"),
    "partial": Phrase(en="Partly answered", zh="部分回答"),
    "failed": Phrase(en="Failed", zh="失败"),
    "skipped": Phrase(en="Skipped", zh="已跳过"),
    "stopped": Phrase(en="Stopped", zh="已停止"),
}
FOR_EACH = Phrase(en="for each item", zh="逐项")
AND_MORE = Phrase(en="{names} and {count} more", zh="{names} 等（另有 {count} 项）")
SUMMARY = Phrase(en="Summary", zh="摘要")
SECTION = Phrase(en="The section “{title}”", zh="“{title}”这一节")
SOME_DONE = Phrase(en="{done} of {count} done", zh="已完成 {done}/{count}")
NOT_FOUND = Phrase(en="not found", zh="未找到")
COULD_NOT_LOOK = Phrase(en="could not look", zh="没能查")
CHANGES = Phrase(en="What changed", zh="有什么变化")
BEFORE = Phrase(en="Before", zh="之前")
NOW = Phrase(en="Now", zh="现在")
NO_CHANGES = Phrase(en="No finding changed.", zh="查到的内容都没有变化。")
NOTHING_TO_COMPARE = Phrase(
    en="This plan notes no findings, so compare the two answers yourself.",
    zh="这份计划没有记录具体的数值，请自行对照前后两次回答。",
)
NOT_CHECKED = Phrase(en="could not be checked", zh="未能重新查")
UNDATED = Phrase(en="undated", zh="无日期")
SOURCES_DIFFER = Phrase(en="Sources differ", zh="来源说法不一")
PREFERRED = {
    "official": Phrase(
        en="Preferred: {value}, as its source is the official one.",
        zh="采用“{value}”，因为它来自官方来源。",
    ),
    "newer": Phrase(
        en="Preferred: {value}, as its source is the newest.",
        zh="采用“{value}”，因为它的来源最新。",
    ),
    "more": Phrase(
        en="Preferred: {value}, as more sources give it.",
        zh="采用“{value}”，因为给出它的来源更多。",
    ),
    "first": Phrase(
        en="Preferred: {value}, only as it was found first. Check it yourself.",
        zh="采用“{value}”，只是因为先查到它。请自行核实。",
    ),
}
LABELLED = Phrase(en="{label}: {text}", zh="{label}：{text}")


def badge_of(claim: Claim | Finding) -> str | None:
    """Return the key in BADGES of the mark that the claim is shown with, if any."""
    if isinstance(claim, Claim) and claim.elsewhere:
        return "elsewhere"
    if isinstance(claim, Claim) and claim.working and claim.verdict != "unsupported":
        return "computed"
    if isinstance(claim, Claim) and any(basis.figure for basis in claim.basis):
        return "miscalculated"
    if claim.verdict == "unchecked":
        return None
    return "contradicted" if claim.reason == "contradicted" else claim.verdict


def listed(names: Sequence[str], most: int | None = None) -> Phrase:
    """Return the names as a list. Those beyond the first `most` are only counted."""
    if most and len(names) > most:
        return AND_MORE.fill(names=listed(names[:most]), count=len(names) - most)
    return Phrase(en=", ".join(names), zh="、".join(names))


def subject_of(finding: Finding) -> str:
    return " · ".join(filter(None, [finding.item, finding.field]))


def preference(conflict: Conflict) -> Phrase:
    return PREFERRED[conflict.why].fill(value=conflict.rivals[0].finding.value)


def conflict_line(conflict: Conflict, language: Language) -> str:
    """Return the conflict as a line of Markdown."""
    sides = " / ".join(
        f"{literal_markdown(rival.finding.value)} [{rival.finding.source}] "
        f"({rival.published or UNDATED.say(language)})"
        for rival in conflict.rivals
    )
    subject = literal_markdown(subject_of(conflict.rivals[0].finding))
    preferred = literal_markdown(preference(conflict).say(language))
    return f"- {LABELLED.fill(label=subject, text=sides).say(language)} — {preferred}"


def gap_line(gap: Gap) -> Phrase:
    return LABELLED.fill(label=gap.what, text=gap.why) if gap.what else gap.why


def answer_with_gaps(result: AnswerGiven, language: Language, text: str | None = None) -> str:
    """The answer as Markdown, with what code adds so that a model cannot leave it out."""
    parts = [result.text if text is None else text]
    if result.conflicts:
        sides = (conflict_line(conflict, language) for conflict in result.conflicts)
        parts += [f"**{SOURCES_DIFFER.say(language)}**", "\n".join(sides)]
    if result.gaps:
        lines = (f"- {literal_markdown(gap_line(gap).say(language))}" for gap in result.gaps)
        parts += [f"**{COULD_NOT_FIND.say(language)}**", "\n".join(lines)]
    parts += [f"> {literal_markdown(note.say(language))}" for note in result.notes]
    return "\n\n".join(filter(None, parts))
