"""Running coroutines together so that none is left behind and no error is wrapped or lost."""

import asyncio
from collections.abc import Collection, Coroutine
from typing import Any

Job = Coroutine[Any, Any, object]


async def first_of(*jobs: Job) -> None:
    """Run until one ends, then cancel the rest."""
    await _run(jobs, asyncio.FIRST_COMPLETED)


async def all_of(*jobs: Job) -> None:
    """Run until all end, or one raises."""
    if jobs:
        await _run(jobs, asyncio.FIRST_EXCEPTION)


async def cancel(tasks: Collection[asyncio.Task[Any]]) -> None:
    """Cancel and wait, even if cancelled again meanwhile; then raise the first error, if any."""
    for task in tasks:
        task.cancel()
    interrupted = False
    while not all(task.done() for task in tasks):
        try:
            await asyncio.wait(tasks)
        except asyncio.CancelledError:
            interrupted = True
    errors = [error for task in tasks if not task.cancelled() and (error := task.exception())]
    if errors:
        raise errors[0]
    if interrupted:
        raise asyncio.CancelledError


async def _run(jobs: Collection[Job], until: str) -> None:
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        await asyncio.wait(tasks, return_when=until)
    finally:
        await cancel(tasks)
