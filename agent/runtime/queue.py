"""So many runs at once; the rest wait, taking turns by person."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Ticket:
    owner: str
    round: int  # a person's second run is a round behind everyone's first
    tell: Callable[[int], None]
    place: int = 0
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class RunQueue:
    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._tickets: list[_Ticket] = []
        self._round = 0

    @asynccontextmanager
    async def turn(self, owner: str, tell: Callable[[int], None]) -> AsyncIterator[bool]:
        """`tell` hears each new place in the queue. Gives whether there was a wait."""
        rounds = (ticket.round + 1 for ticket in self._tickets if ticket.owner == owner)
        ticket = _Ticket(owner, max([self._round, *rounds]), tell)
        self._tickets.append(ticket)
        try:
            self._admit()
            await ticket.admitted.wait()
            yield ticket.place > 0
        finally:
            self._tickets.remove(ticket)
            self._admit()

    def _admit(self) -> None:
        waiting = [ticket for ticket in self._tickets if not ticket.admitted.is_set()]
        free = self._slots - (len(self._tickets) - len(waiting))
        for place, ticket in enumerate(sorted(waiting, key=lambda t: t.round), 1 - free):
            if place <= 0:
                self._round = max(self._round, ticket.round)
                ticket.admitted.set()
            elif place != ticket.place:
                ticket.place = place
                ticket.tell(place)
