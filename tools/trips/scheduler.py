"""Sets the order and times of one day, as a mixed-integer program that HiGHS solves.

Each item has a start and an end within one of its windows; each pair has an order, and time for
the road between them. The objective moves the day as little as it can.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import combinations, pairwise, permutations
from typing import Any
from zoneinfo import ZoneInfo

from language.phrase import Phrase
from tools.trips import words
from tools.trips.hours import Window, allowed_windows, binding, narrowed, open_times
from tools.trips.legs import least_minutes, way_between
from tools.trips.party import pace_of
from tools.trips.trip import HOUR, MINUTE, ONE_DAY, Item, Trip, instant

UNKNOWN_WAY = 30  # minutes to or from a place that is not on the map
BOARDING = {"rail": 20, "air": 90, "road": 10}  # minutes at the station before it leaves
UNBROKEN = 180  # minutes; a longer drive may have a meal on the way
SHORTEST = 0.75  # of its length, to which a visit may be cut
NEVER = 6000  # minutes; longer than any day, so it lifts a constraint
# What a minute costs: of moving a settled sight, anything else, or the item that is being placed;
# of a shorter visit; of a longer road.
MOVED, NUDGED, UNWISHED, CUT, DETOUR = 1, 0.5, 0.2, 4, 3
# The hours of the day between which each may start.
STARTS = {"meal": ((6, 10), (11, 14), (17, 20.5)), "rest": ((12, 14.5),), "stay": ((18, 23.5),)}
_SOLVER = {"threads": 1, "time_limit": 5.0, "mip_heuristic_run_feasibility_jump": False}

_COLLIDE = Phrase(
    en="day {day}: with the time on the road, these cannot all hold: {demands}.",
    zh="第{day}天：算上路上的时间，这些要求无法同时满足：{demands}。",
)
_AT = Phrase(
    en='"{title}" at {start:%H:%M}–{end:%H:%M}', zh="“{title}”定在 {start:%H:%M}–{end:%H:%M}"
)
_WITHIN = Phrase(
    en='{length} for "{title}" within {times}', zh="“{title}”要在 {times} 内安排{length}"
)
_UP = Phrase(en="not setting out before {time:%H:%M}", zh="不早于 {time:%H:%M} 出门")


def is_timetabled(item: Item, trip: Trip) -> bool:
    """Whether it is a journey that leaves with or without the party."""
    is_own_car = not item.is_service and "departure" not in item.found
    return item.kind == "travel" and (trip.is_laid_out or not is_own_car)


class DaySchedule:
    """The items keep their order, but for `loose`, and for meals and rests that have no place."""

    def __init__(
        self, trip: Trip, index: int, loose: Item | None = None, cut: bool = False
    ) -> None:
        self._trip, self._index, self._loose, self._cut = trip, index, loose, cut
        self._day, self._pace = trip.days[index], pace_of(trip)
        self._night = trip.night_before(index)
        self._items = [*self._night, *self._day.items, *filter(None, [loose])]
        self._zero = instant(self._day.midnight, self._items[0].end_zone if self._items else None)
        self._windows = [self._windows_of(item) for item in self._items]

    def keep_evening_short(self) -> None:
        """Have the party at its hotel soon after it retires, unless it was to be later anyway."""
        by = datetime.combine(self._day.date, self._pace.retires) + 1.5 * HOUR
        for item, spans in zip(self._items, self._windows, strict=True):
            if item.kind == "stay":
                latest = max(by, item.start)
                spans[:] = [w._replace(last_entry=min(w.last_entry, latest)) for w in spans]

    def apply(self, ignores_hours: bool = False) -> bool:
        """Put the solved day in the trip, as new lists of new items; False if nothing fits."""
        if (timed := self._solve([len(self._items) - 1] * ignores_hours)) is None:
            return False
        if self._night:
            eve = self._trip.days[self._index - 1]
            eve.items = [*eve.items[:-1], timed.pop(0)]
        self._day.items = sorted(timed, key=lambda item: (item.starts_at, item.ends_at))
        return True

    def collision(self) -> Phrase | None:
        """Name demands that cannot all hold, though any one fewer could."""
        if not all(self._windows):
            return None  # a place that is shut has its own reason
        lifted: set[int] = set()
        for n in reversed(range(len(self._items))):
            if self._solve(lifted | {n}) is None:
                lifted.add(n)
        demands = [self._demand(n) for n in range(len(self._items)) if n not in lifted]
        listed = words.joined(demands, "; ", "；")
        return _COLLIDE.fill(day=self._index + 1, demands=listed) if demands else None

    def road_minutes(self) -> int:
        placed = (item for item in (*self._night, *self._day.items) if item.places)
        return sum(self._way(before, after) for before, after in pairwise(placed))

    def _demand(self, n: int) -> Phrase:
        item = self._items[n]
        if item in self._night and item.kind == "stay":
            return _UP.fill(time=self._earliest_end(item))
        if self._is_rigid(item):
            return _AT.fill(title=item.title, start=item.start, end=item.end)
        length = words.duration(item.end - item.start)
        times = open_times(self._windows[n], self._day)
        return _WITHIN.fill(title=item.title, length=length, times=times)

    def _is_rigid(self, item: Item) -> bool:
        return item.fixed or item in self._night or is_timetabled(item, self._trip)

    def _earliest_end(self, night: Item) -> datetime:
        if night.kind != "stay" or night.fixed:
            return night.end
        early = (item.start - 2 * HOUR for item in self._items[1:] if self._is_rigid(item))
        rises = datetime.combine(self._day.date, self._pace.rises)
        return max(night.start, min(night.end, rises, *early))

    def _windows_of(self, item: Item) -> list[Window]:
        day, length = self._day, item.end - item.start
        if self._is_rigid(item):
            is_bound = item.opening and item not in self._night
            if is_bound and not any(window.holds(item) for window in allowed_windows(item, day)):
                return []
            return [Window(item.start, item.start, max(item.start, item.end))]
        hour = (item.start - day.midnight) / HOUR
        if item.kind == "sight":
            hours = (8, self._pace.retires.hour) if binding(item) else (9, 18)
            first, last = (day.midnight + n * HOUR for n in hours)
            first = max(first, datetime.combine(day.date, self._pace.rises))
            if item is not self._loose:
                first, last = min(first, item.start), max(last, item.end)
            span = Window(first, last, last)
        else:
            usual = (span for span in STARTS.get(item.kind, ()) if span[0] <= hour <= span[1])
            near = (min(hour, max(6, hour - 3)), max(hour, min(23, hour + 3)))
            first, last = (day.midnight + n * HOUR for n in next(usual, near))
            span = Window(first, last, last + length + ONE_DAY / 2 * (item.kind == "travel"))
        there = next(narrowed([span], self._at_destination()), None)
        if item.kind in ("sight", "rest") or (item is self._loose and item.kind == "meal"):
            span = there or span._replace(closes=span.opens)
        elif item.kind == "meal" and there and there.holds(item):  # it is not pushed out again
            span = there
        return list(narrowed(allowed_windows(item, day), span))

    def _at_destination(self) -> Window:
        """From the party's arrival to its departure."""
        trip, day = self._trip, self._day
        first, last = day.midnight, day.midnight + 2 * ONE_DAY
        journeys = [item for item in trip.items if is_timetabled(item, trip)]
        arrives = datetime.combine(trip.days[0].date, trip.arrives) if trip.arrives else None
        # Where the user gave their own time of arrival, the first journey may be the way home.
        out = [item for item in journeys[:1] if not arrives or item.start < arrives]
        if self._index == 0:
            first = max([arrives or first, *(item.end for item in out if item is trip.items[0])])
        if day is trip.days[-1]:
            last = datetime.combine(day.date, trip.leaves) if trip.leaves else last
            home = [item for item in journeys[len(out) :] if item is trip.items[-1]]
            last = min([last, *(item.start for item in home)])
        return Window(first, last, last)

    def _minute(self, local: datetime, zone: str | None) -> float:
        return (instant(local, zone) - self._zero) / MINUTE

    def _way(self, before: Item, after: Item) -> int:
        """The minutes to allow by road from where one ends to where the other begins."""
        return self._between(before.place, after.origin or after.place)

    def _between(self, origin: str, goal: str) -> int:
        if origin == goal or not (origin and goal):
            return 0
        trip = self._trip
        town = trip.spots.get(trip.region) if trip.is_laid_out else None
        start, end = trip.spots.get(origin, town), trip.spots.get(goal, town)
        minutes = way_between(start, end, trip.roads).minutes if start and end else 0
        return minutes if {origin, goal} <= trip.spots.keys() else max(minutes, UNKNOWN_WAY)

    def _needed(self, origin: str, goal: str, by: Item | None, had: float | None) -> float:
        """A leg that `had` enough minutes to pass is not stretched; any other gets ample time."""
        start, end = (self._trip.spots.get(name) for name in (origin, goal))
        mode = by.mode if by else "road"
        least = least_minutes(start, end, mode, self._trip.roads) if start and end else 0
        ample = max(least, self._between(origin, goal) if mode == "road" else 0)
        return min(had, ample) if had is not None and had >= least else ample

    def _solve(self, lifted: Collection[int]) -> list[Item] | None:
        import highspy  # 7 MB, and only trips need it

        if not all(spans or n in lifted for n, spans in enumerate(self._windows)):
            return None
        solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        solver.silent()
        for option, value in _SOLVER.items():
            solver.setOptionValue(option, value)
        times = [self._add_item(solver, n, n in lifted) for n in range(len(self._items))]
        self._add_pairs(solver, times)
        solver.run()
        if times and solver.getInfo().primal_solution_status != 2:  # none that is feasible
            return None

        def local(variable: Any, zone: str | None) -> datetime:
            moment = self._zero + round(float(solver.val(variable))) * MINUTE
            return (moment.astimezone(ZoneInfo(zone)) if zone else moment).replace(tzinfo=None)

        return [
            item.model_copy(
                update={"start": local(start, item.start_zone), "end": local(end, item.end_zone)}
            )
            for item, (start, end) in zip(self._items, times, strict=True)
        ]

    def _add_item(self, solver: Any, n: int, is_lifted: bool) -> tuple[Any, Any]:
        item = self._items[n]
        was = self._minute(item.start, item.start_zone)
        until = self._minute(item.end, item.end_zone)
        length = until - was
        if item in self._night:
            earliest = was if is_lifted else self._minute(self._earliest_end(item), item.end_zone)
            earliest = min(earliest, until)
            return solver.addVariable(was, was), solver.addVariable(earliest, until, -NUDGED)
        if self._is_rigid(item) and not is_lifted:
            return solver.addVariable(was, was), solver.addVariable(until, until)
        spans = [[self._minute(edge, item.start_zone) for edge in w] for w in self._windows[n]]
        spans = [[-NEVER / 4, NEVER / 2, NEVER / 2]] if is_lifted else spans
        if item.kind == "stay" and not is_lifted:  # its end is the next day's to set
            start = solver.addVariable(spans[0][0], max(spans[0][0], min(spans[0][1], until)))
            end = solver.addVariable(until, until)
        else:
            shortest = longest = max(0, length)
            if item is self._loose and self._cut:
                shortest = min(longest, 5 * -(-length * SHORTEST // 5))
            if item.kind == "travel" and not self._is_rigid(item):
                hops = list(pairwise(item.places))
                had = length / max(1, len(hops))
                shortest = max(length, sum(self._needed(*hop, item, had) for hop in hops))
                longest = shortest if item.origin else NEVER
            gain = NUDGED if item.kind == "travel" else -CUT  # of each further minute
            start = solver.addVariable(min(s[0] for s in spans), max(s[1] for s in spans), -gain)
            end = solver.addVariable(-NEVER, max(s[2] for s in spans), gain)
            solver.addConstr(shortest <= end - start <= longest)
        if len(spans) > 1:
            picks = [solver.addBinary() for _ in spans]
            opens, last, closes = (
                solver.qsum(edge * pick for edge, pick in zip(edges, picks, strict=True))
                for edges in zip(*spans, strict=True)
            )
            solver.addConstrs(solver.qsum(picks) == 1, start >= opens, start <= last, end <= closes)
        weight = UNWISHED if item is self._loose else MOVED if item.kind == "sight" else NUDGED
        later, earlier = (solver.addVariable(0, NEVER, weight) for _ in range(2))
        solver.addConstr(start - later + earlier == was)
        return start, end

    def _add_pairs(self, solver: Any, times: Sequence[tuple[Any, Any]]) -> None:
        items, trip, count = self._items, self._trip, range(len(self._items))
        first: dict[tuple[int, int], Any] = {(n, n): 0 for n in count}  # 1 if the former is first
        for a, b in combinations(count, 2):
            pair = items[a], items[b]
            floats = any(item.kind in ("meal", "rest") and not item.place for item in pair)
            is_free = pair[1] is self._loose or (floats and "sight" in {item.kind for item in pair})
            first[a, b] = solver.addBinary() if is_free and pair[0] not in self._night else 1
            first[b, a] = 1 - first[a, b]
        trains = [n for n in count if is_timetabled(items[n], trip) and items[n] not in self._night]
        pauses = [n for n in count if items[n].kind != "travel" and not self._is_point(items[n])]
        is_timed = self._loose is not None and self._loose.fixed
        # A pause with no place comes before or after a short drive, never in the middle of it.
        drives_first = {
            n: solver.addBinary() for n in pauses if trip.is_laid_out and not items[n].places
        }
        for a, b in permutations(count, 2):
            if isinstance(first[a, b], int) and not first[a, b]:
                continue
            before, after, apart = items[a], items[b], NEVER * (1 - first[a, b])
            boards = trip.is_laid_out and b in trains and before.kind != "travel"
            early = BOARDING.get(after.mode, 0) * boards
            solver.addConstr(times[b][0] - times[a][1] + apart >= early)
            goal = after.origin or after.place
            if not (before.place and goal) or before.place == goal:
                continue
            # A journey that names only its destination is itself the way there.
            by = after if after.kind == "travel" and not after.origin else None
            within = {n: first[a, n] - first[b, n] for n in count if n not in (a, b)}
            paused = {n: (items[n].end - items[n].start) / MINUTE for n in pauses if n in within}
            had = None
            if not (trip.is_laid_out or (self._loose in (before, after) and not is_timed)):
                had = ((after.ends_at if by else after.starts_at) - before.ends_at) / MINUTE
                had -= sum(paused[n] for n in paused if before.start < items[n].start < after.start)
            needed = self._needed(before.place, goal, by, had)
            if needed:
                resting = sum(minutes * within[n] for n, minutes in paused.items())
                free = times[b][bool(by)] - times[a][1] - resting
                carried = NEVER * sum(within[n] for n in trains if n in within)
                solver.addConstr(free + carried + (len(trains) + 1) * apart >= needed + early)
            if UNKNOWN_WAY < needed <= UNBROKEN:
                stops = NEVER * sum(within[n] for n in within if items[n].places)
                for n, is_first in drives_first.items():
                    off = len(items) * (apart + NEVER * (1 - within[n])) + stops
                    to_pause, from_pause = times[n][0] - times[a][1], times[b][0] - times[n][1]
                    solver.addConstr(to_pause + off + NEVER * (1 - is_first) >= needed)
                    solver.addConstr(from_pause + off + NEVER * is_first >= needed)
        if self._loose and self._loose.places:
            self._add_detours(solver, first)

    def _add_detours(self, solver: Any, first: dict[tuple[int, int], Any]) -> None:
        """Charge for the road that the loose item adds, in whichever gap it lands."""
        items, loose = self._items, len(self._items) - 1
        placed = [n for n in range(loose) if items[n].places]
        for a, b in pairwise([None, *placed, None]):
            added = 0 if a is None else self._way(items[a], items[loose])
            added += 0 if b is None else self._way(items[loose], items[b])
            added -= 0 if a is None or b is None else self._way(items[a], items[b])
            lands = (1 if a is None else first[a, loose]) - (0 if b is None else first[b, loose])
            solver.addConstr(solver.addVariable(0, 1, DETOUR * max(0, added)) >= lands)

    def _is_point(self, item: Item) -> bool:
        spot = self._trip.spots.get(item.place)
        return spot is not None and not spot.is_area
