"""The loop: run, wait for a save, and start over. A newer save cancels the run in progress."""

import asyncio
import importlib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from problemsetting.diagnostics import BonError, diagnose
from problemsetting.engine.engine import Engine
from problemsetting.engine.tasks import cancel_all
from problemsetting.model.workspace import Workspace
from problemsetting.process.launcher import Launchers
from problemsetting.stages.context import Context
from problemsetting.stages.options import Options
from problemsetting.stages.pipeline import run_problems, run_stages
from problemsetting.stages.report import RunReport
from problemsetting.watch.changes import Changes, Memory
from problemsetting.watch.saves import Saves

# No save can be expected to mend these at the first run: the command line itself is wrong.
_MISTYPED = ("unknown-problem", "bad-filter")


@dataclass
class Round:
    """One run. `engine` is set while it lasts."""

    saved: list[str]
    report: RunReport = field(default_factory=RunReport)
    changes: dict[str, Changes] = field(default_factory=dict)
    engine: Engine | None = None
    finished: bool = False


class Watch:
    """With no `problems` it follows all of them. `notify` is called as each round starts and as it ends."""

    def __init__(
        self,
        workspace: Workspace,
        problems: Sequence[str],
        options: Options,
        jobs: int | None,
        notify: Callable[[Round], None],
    ) -> None:
        self._workspace, self._problems, self._options, self._jobs = workspace, problems, options, jobs
        self._notify = notify
        self._memories: defaultdict[str, Memory] = defaultdict(Memory)
        self._first = True

    def rerun(self) -> None:
        self._saves.happened.set()

    async def run(self) -> None:
        """Goes on until it is cancelled."""
        names = set()
        for typed in self._problems:
            with suppress(BonError):
                names.add(self._workspace.problem_name(typed))
        self._saves = Saves(self._workspace, names)
        with closing(self._saves), closing(Launchers()) as launchers:
            while True:
                running = asyncio.create_task(self._round(Round(await self._saves.settled()), launchers))
                saved = asyncio.create_task(self._saves.happened.wait())
                try:
                    await asyncio.wait([running, saved], return_when=asyncio.FIRST_COMPLETED)
                    if running.done():
                        running.result()
                        _import_readers()
                        await saved
                finally:
                    await cancel_all([running, saved])

    async def _round(self, this: Round, launchers: Launchers) -> None:
        """Each round has an engine of its own, so an idle watch holds no lock on the cache."""
        started, report = time.monotonic(), this.report
        sources: set[Path] = set()

        async def work(context: Context) -> None:
            memory = self._memories[context.problem.name]
            context.options = replace(context.options, first=memory.failed)
            context.index.own_writes = self._saves.own_writes
            try:
                await run_stages(context)
            finally:
                sources.update(context.sources)
            this.changes[context.problem.name] = memory.update(context.report, context.engine.store)

        self._saves.follow(())
        try:
            async with Engine(self._jobs, launchers=launchers) as this.engine:
                self._notify(this)
                names = self._problems or self._workspace.default_problems(self._workspace.root)
                await run_problems(this.engine, self._workspace, names, self._options, report, work)
                self._finish(this, started)  # before the engine tidies up, which the user need not wait for
        except (BonError, OSError) as error:
            diagnostic = diagnose(error)
            if isinstance(error, BrokenPipeError) or (self._first and diagnostic.code in _MISTYPED):
                raise
            report.problems.clear()
            report.general.append(diagnostic)
            self._finish(this, started)
        finally:
            self._saves.follow(sources)

    def _finish(self, this: Round, started: float) -> None:
        this.report.seconds, this.finished, this.engine = time.monotonic() - started, True, None
        self._first = False
        self._notify(this)


def _import_readers() -> None:
    """While idle, so that the first edit of a settings file is as quick as the rest."""
    for reader in ("settings_reader", "descriptor_reader"):
        importlib.import_module(f"problemsetting.model.{reader}")
