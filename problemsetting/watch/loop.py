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
from problemsetting.stages.build import build
from problemsetting.stages.opening import OpenProblem
from problemsetting.stages.options import Options
from problemsetting.stages.progress import Progress
from problemsetting.stages.results import BuiltProblem, RunReport
from problemsetting.stages.running import run_problems
from problemsetting.watch.changes import Changes, Memory
from problemsetting.watch.saves import Saves

# No save can be expected to mend these at the first run: the command line itself is wrong.
_MISTYPED = ("unknown-problem", "bad-filter")


@dataclass
class Round:
    """One run. `engine` is set while it lasts."""

    saved: list[str]
    report: RunReport = field(default_factory=RunReport)
    progress: dict[str, Progress] = field(default_factory=dict)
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
        started, started_ns = time.monotonic(), time.time_ns()
        sources: set[Path] = set()

        async def work(opened: OpenProblem, options: Options) -> BuiltProblem:
            memory = self._memories[opened.problem.name]
            opened.index.log_writes_to(self._saves.own_writes)
            try:
                built = await build(opened, replace(options, first=memory.failed))
            finally:
                sources.update(opened.toolbox.sources)
            this.changes[built.name] = memory.update(built, opened.jury.engine.store)
            return built

        self._saves.follow(())
        try:
            async with Engine(
                self._jobs, launchers=launchers, fresh=self._options.fresh and self._first
            ) as this.engine:
                self._notify(this)
                names = self._problems or self._workspace.default_problems(self._workspace.root)
                report = await run_problems(this.engine, self._workspace, names, self._options, work, this.progress)
                self._finish(this, report, started)  # before the engine tidies up, which the user need not wait for
        except (BonError, OSError) as error:
            diagnostic = diagnose(error)
            if isinstance(error, BrokenPipeError) or (self._first and diagnostic.code in _MISTYPED):
                raise
            self._finish(this, RunReport(general=[diagnostic]), started)
        finally:
            self._saves.catch_up(sources, started_ns)

    def _finish(self, this: Round, report: RunReport, started: float) -> None:
        this.report = replace(report, seconds=time.monotonic() - started)
        this.finished, this.engine = True, None
        self._first = False
        self._notify(this)


def _import_readers() -> None:
    """While idle, so that the first edit of a settings file is as quick as the rest."""
    for reader in ("settings_reader", "descriptor_reader"):
        importlib.import_module(f"problemsetting.model.{reader}")
