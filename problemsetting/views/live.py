"""Progress that redraws in place while a run lasts, and leaves nothing behind."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager

from problemsetting.engine.engine import Engine
from problemsetting.engine.tasks import alongside
from problemsetting.stages.progress import Progress
from problemsetting.stages.results import BuiltProblem
from problemsetting.views.grid import grid_lines
from problemsetting.views.style import Style

_SPINNER = "|/-\\"
_FRAME_SECONDS = 0.1
_SLOTS_SHOWN = 4


@asynccontextmanager
async def showing(style: Style, lines: Callable[[], Iterable[str]]) -> AsyncIterator[None]:
    """A run that ends before the first frame never pays for importing rich."""

    async def draw() -> None:
        await asyncio.sleep(2 * _FRAME_SECONDS)
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        console = Console(file=style.stream)
        with Live(console=console, auto_refresh=False, transient=True, vertical_overflow="crop") as live:
            while True:
                started = time.monotonic()
                shown = "\n".join(list(lines())[-(console.height - 1) :])
                live.update(Text.from_ansi(shown, no_wrap=True, overflow="crop"), refresh=True)
                # With very many tests a frame is dear, and the work comes first.
                await asyncio.sleep(max(_FRAME_SECONDS, 20 * (time.monotonic() - started)))

    async with alongside() as start:
        if style.interactive:
            start(draw())
        yield


def progress_lines(problems: Mapping[str, Progress], engine: Engine, style: Style) -> Iterator[str]:
    for name, progress in problems.items():
        if progress.tests and not progress.finished:
            total = len(progress.tests)
            answers = f"  answers {progress.answers}/{total}" if progress.answers else ""
            yield f"{style(name, 'bold')}  inputs {progress.inputs}/{total}{answers}"
            so_far = BuiltProblem(name, progress.tests, solutions=progress.solutions, points=progress.points)
            yield from grid_lines(so_far, style, style.width)
    yield from activity_lines(engine, style)


def activity_lines(engine: Engine, style: Style) -> Iterator[str]:
    spinner = style(_SPINNER[int(time.monotonic() / _FRAME_SECONDS) % len(_SPINNER)], "cyan")
    labels = [label for _, label in sorted(engine.running.items())] or ["waiting"]
    for label in labels[:_SLOTS_SHOWN]:
        yield f"{spinner} {style(label, 'dim')}"
    if len(labels) > _SLOTS_SHOWN:
        yield style(f"  and {len(labels) - _SLOTS_SHOWN} more", "dim")
