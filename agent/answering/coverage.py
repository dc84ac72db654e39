"""How much of each file and page a model really saw. Code counts it, and the answer states it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from agent.answering.web_coverage import paged, unread_notes
from agent.records.events import Coverage, Gap, PassageRef, TurnTaken
from agent.records.run import Run
from agent.records.wording import listed
from language.phrase import Phrase
from tools.contract import Aim, Extent

NAMED_AT_MOST = 6

UNITS = {
    "pages": Phrase(en="pages", zh="页"),
    "slides": Phrase(en="slides", zh="张幻灯片"),
    "rows": Phrase(en="rows", zh="行"),
    "characters": Phrase(en="characters", zh="个字符"),
}
READ_ALL = Phrase(
    en="Read all {total:,} {unit} of {name}.", zh="已读完 {name} 的全部 {total:,} {unit}。"
)
READ_WHOLE = Phrase(en="Read all of {name}.", zh="已完整读取 {name}。")
COMPUTED = Phrase(
    en="Computed from all {total:,} rows of {name}.", zh="根据 {name} 的全部 {total:,} 行计算。"
)
READ_SPAN = Phrase(
    en="Read only {unit} {first:,} to {last:,} of {total:,} in {name}.",
    zh="{name} 共 {total:,} {unit}，只读了第 {first:,} 至 {last:,} {unit}。",
)
READ_SOME = Phrase(
    en="Read only {read:,} of the {total:,} {unit} of {name}.",
    zh="{name} 共 {total:,} {unit}，只读了其中 {read:,} {unit}。",
)
READ_BEST = Phrase(
    en="Read only the best matches in {name}, from {read:,} of its {total:,} {unit}.",
    zh="只读了 {name} 中最相关的段落，涉及 {total:,} {unit}中的 {read:,} {unit}。",
)
READ_BEST_OF_ALL = Phrase(
    en="Read only the best matches in {name}.", zh="只读了 {name} 中最相关的段落。"
)
FROM_EARLIER = Phrase(
    en="From passages of {name} that were read for an earlier question, not from all of it.",
    zh="依据的是之前提问时读过的 {name} 的部分段落，而不是全文。",
)
LIKE_THESE = Phrase(en="{count} more are not listed here.", zh="另有 {count} 个未在此列出。")
A_RESULT = Phrase(en="the result of a query", zh="一次查询的结果")


@dataclass
class Count:
    whole: Extent
    spans: set[tuple[int, int]] = field(default_factory=set)
    aims: set[Aim] = field(default_factory=set)

    @property
    def read(self) -> int:
        total = reached = 0
        for first, last in sorted(self.spans):
            total += max(0, min(last, self.whole.total) - max(first - 1, reached))
            reached = max(reached, last)
        return total

    @property
    def is_complete(self) -> bool:
        return self.read >= self.whole.total

    @property
    def is_file(self) -> bool:
        return not self.whole.of.startswith(("http://", "https://"))


class CoverageCounter:
    """`shown` is what the answer's own prompts held. None takes all that was fetched as seen."""

    def __init__(self, run: Run, shown: Collection[PassageRef] | None) -> None:
        self._run = run
        seen = {*(shown or ()), *_seen_in_steps(run)}
        spans = [span for result in run.results() for span in result.spans]
        # A page that a search touched was not read; and a query makes reading rows needless.
        gone_through = {s.extent.of for s in spans if s.extent.aim == "whole"}
        queried = {s.extent.of for s in spans if s.extent.aim == "query"}
        self._counts: dict[str, Count] = {}
        for span in spans:
            extent = span.extent
            if extent.aim == "best" and extent.unit != "characters" and extent.of in gone_through:
                continue
            if extent.aim != "query" and extent.of in queried:
                continue
            count = self._counts.setdefault(extent.of, Count(extent))
            count.aims.add(extent.aim)
            if extent.first <= extent.last and (shown is None or seen.issuperset(span.passages)):
                count.spans.add((extent.first, extent.last))

    def coverage(self) -> list[Coverage]:
        return [
            Coverage(source=name, read=count.read, total=count.whole.total, unit=count.whole.unit)
            for name, count in self._counts.items()
            if "result" not in count.aims
        ] + [count for count, _ in paged(self._run)]

    def gaps(self) -> list[Gap]:
        """Return what was to be read whole, and was not."""
        return [Gap(why=why) for why in _first_few([_in_part(c) for c in self._unfinished()])]

    def notes(self, cited: Iterable[int] = ()) -> list[Phrase]:
        cited = list(dict.fromkeys(cited))
        whole, notes, unfinished = [], [], self._unfinished()
        for name, count in self._counts.items():
            facts = {"name": name, "total": count.whole.total, "unit": UNITS[count.whole.unit]}
            if "result" in count.aims or count in unfinished:
                continue
            if "query" in count.aims:
                notes.append(COMPUTED.fill(**facts))
            elif count.aims == {"best"} and not (count.is_complete and _is_exact(count)):
                best = READ_BEST_OF_ALL if count.is_complete else READ_BEST
                notes.append(best.fill(**facts, read=count.read))
            elif not count.is_complete:
                notes.append(_in_part(count))
            elif count.whole.unit != "characters" and count.whole.total > 1:
                notes.append(READ_ALL.fill(**facts))
            elif count.is_file:
                whole.append(name)
        files = (self._run.sources[id_] for id_ in cited if self._run.sources[id_].kind == "file")
        names = {
            source.origin.removeprefix("file:") for source in files if "#query=" not in source.url
        }
        earlier = sorted(
            name for name in names if not any(n.startswith(name) for n in self._counts)
        )
        return [
            *[READ_WHOLE.fill(name=listed(whole, NAMED_AT_MOST))] * bool(whole),
            *_first_few([*notes, *unread_notes(self._run, cited)]),
            *[FROM_EARLIER.fill(name=listed(earlier, NAMED_AT_MOST))] * bool(earlier),
        ]

    def _unfinished(self) -> list[Count]:
        queried = [name for name, count in self._counts.items() if "query" in count.aims]
        return [
            count
            for name, count in self._counts.items()
            if count.aims & {"whole", "result"} and not count.is_complete
            if count.is_file or count.whole.unit != "characters"  # of a web page, a note is enough
            if not any(table.startswith(f"{name} (") for table in queried)
        ]


def _seen_in_steps(run: Run) -> Iterator[PassageRef]:
    for step in run.steps.values():
        yield from (ref for reading in step.readings if not reading.fault for ref in reading.read)
    yield from (ref for event in run.events if isinstance(event, TurnTaken) for ref in event.shown)


def _is_exact(count: Count) -> bool:
    return count.whole.unit in ("characters", "rows")


def _in_part(count: Count) -> Phrase:
    whole = count.whole
    name = A_RESULT if "result" in count.aims else whole.of
    facts = {"name": name, "total": whole.total, "unit": UNITS[whole.unit]}
    first, last = min(count.spans, default=(0, 0))[0], max(count.spans, default=(0, 0))[1]
    if count.read == last - first + 1 > 1 and whole.unit != "characters":
        return READ_SPAN.fill(**facts, first=first, last=last)
    return READ_SOME.fill(**facts, read=count.read)


def _first_few(phrases: list[Phrase]) -> list[Phrase]:
    more = len(phrases) - NAMED_AT_MOST
    return phrases[:NAMED_AT_MOST] + [LIKE_THESE.fill(count=more)] * (more > 0)
